import pytest

UGLY, TIDY = "a=1\nlong=2\n", "a    = 1\nlong = 2\n"


def test_standard_input_is_formatted_or_checked(folder):
    assert folder.run("fmt", "-", stdin=UGLY).stdout == TIDY
    assert folder.run("fmt", "-check", "-", stdin=UGLY, status=3).stdout == ""
    assert folder.run("fmt", "-check", "-", stdin=TIDY).stdout == ""


@pytest.mark.parametrize(("flag", "status"), [("-check", 3), ("-write=false", 0)])
def test_the_difference_is_shown_and_nothing_written(folder, flag, status):
    folder.write("a=1")
    assert folder.run("fmt", "-diff", flag, status=status).stdout.splitlines() == [
        *["main.tf", "--- old/main.tf", "+++ new/main.tf", "@@ -1 +1 @@"],
        *["-a=1", "\\ No newline at end of file", "+a = 1", "\\ No newline at end of file"],
    ]
    assert (folder.path / "main.tf").read_text() == "a=1"


def test_a_broken_file_is_left_alone_while_the_others_are_formatted(folder):
    folder.write("a=[\n", "a.tf").write(UGLY, "b/c.tofu").write(UGLY, ".terraform/d.tf").write(UGLY, "e.txt")
    done = folder.run("fmt", "-recursive", status=2)
    assert done.stdout == "b/c.tofu\n"
    assert "on a.tf line 2" in done.stderr
    texts = [(folder.path / name).read_text() for name in ("a.tf", "b/c.tofu", ".terraform/d.tf", "e.txt")]
    assert texts == ["a=[\n", TIDY, UGLY, UGLY]


def test_a_rewritten_file_keeps_its_mode_and_its_link(folder):
    real = folder.write(UGLY, "shared/secret.tfvars").path / "shared/secret.tfvars"
    real.chmod(0o600)
    (folder.path / "link.tfvars").symlink_to(real)
    folder.run("fmt", "link.tfvars")
    assert (real.read_text(), real.stat().st_mode & 0o777) == (TIDY, 0o600)
    assert (folder.path / "link.tfvars").is_symlink()
    assert [each.name for each in real.parent.iterdir()] == ["secret.tfvars"]


@pytest.mark.parametrize("target", ["absent.tf", "main.tf.json"])
def test_a_target_that_cannot_be_formatted_is_named(folder, target):
    assert target in folder.write("{}", "main.tf.json").run("fmt", target, status=2).stderr


@pytest.mark.parametrize("text", ['b "a$b" {}\n', "a = x[true]\n", 'a = "${\n  # why\nx}"\n'])
def test_text_that_the_references_would_damage_is_kept(folder, text):
    assert folder.run("fmt", "-", stdin=text).stdout == text
