"""`prevent_destroy` outlives its block."""

import pytest

PROTECTED = """
resource "terraform_data" "db" {
  for_each = toset(%s)
  lifecycle { %s }
}
"""


@pytest.fixture
def applied(folder):
    folder.write(PROTECTED % ('["a", "b"]', "prevent_destroy = true")).run("apply", "-auto-approve")
    return folder


@pytest.mark.parametrize(
    "text", ["locals {}", PROTECTED % ('["a"]', "prevent_destroy = true"), PROTECTED % ('["a"]', "")]
)
def test_deleting_the_block_or_a_key_is_refused_with_the_ways_out(applied, text):
    refusal = applied.write(text).run("apply", "-auto-approve", status=1).stderr
    for words in ('terraform_data.db["b"]', "prevent_destroy = false", "removed block", "-allow-destroy="):
        assert words in refusal
    applied.run("destroy", "-auto-approve", status=1)
    assert len(applied.run("state", "list").stdout.split()) == 2


def test_applying_it_as_false_lifts_it(applied):
    applied.write(PROTECTED % ('["a", "b"]', "prevent_destroy = false")).run("apply", "-auto-approve")
    assert "2 destroyed" in applied.write("locals {}").run("apply", "-auto-approve").stdout


def test_a_removed_block_lifts_it(applied):
    applied.write("removed {\n from = terraform_data.db\n lifecycle { destroy = true }\n}")
    assert "2 destroyed" in applied.run("apply", "-auto-approve").stdout


def test_allow_destroy_lifts_it_for_just_what_it_names(applied):
    applied.write("locals {}").run("plan", '-allow-destroy=terraform_data.db["a"]', status=1)
    assert "2 destroyed" in applied.run("apply", "-auto-approve", "-allow-destroy=terraform_data.db").stdout


def test_it_is_remembered_when_it_is_added_to_an_existing_object_and_when_that_moves(folder):
    folder.write(PROTECTED % ('["a"]', "")).run("apply", "-auto-approve")
    folder.write(PROTECTED % ('["a"]', "prevent_destroy = true")).run("apply", "-auto-approve")
    folder.run("state", "mv", "terraform_data.db", "terraform_data.other")
    assert 'terraform_data.other["a"]' in folder.run("plan", status=1).stderr
