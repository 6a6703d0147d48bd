"""Files as editors on other systems save them."""

import json
import shutil

import pytest

from tests.support.folder import ENGINE, Folder

FILES = {
    "main.tf": 'terraform {\n  backend "local" {}\n}\nvariable "a" {}\nvariable "b" {}\n'
    'resource "terraform_data" "x" { input = [var.a, var.b, local.c, "é"] }\n',
    "more.tf.json": '{\n  "locals": {"c": "é"}\n}\n',
    "terraform.tfvars": 'a = "é"\n',
    "b.auto.tfvars.json": '{\n  "b": "é"\n}\n',
    "backend.hcl": 'path = "mon état"\n',
    "targets": "# é\nterraform_data.x\n",
    "cli.tfrc": "# é\ndisable_checkpoint = true\n",
    ".terraform.lock.hcl": "# é\n",
}
STATE = "mon état"


def init_and_plan(folder):
    folder.environment["TF_CLI_CONFIG_FILE"] = "cli.tfrc"
    done = folder.run("init", "-backend-config=backend.hcl", status=None)
    return done if done.returncode else folder.run("plan", "-target-file=targets", "-detailed-exitcode", status=None)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("clean"))
    for name, text in FILES.items():
        folder.write(text, name)
    assert init_and_plan(folder).returncode == 2
    folder.run("apply", "-auto-approve")
    return folder.path


@pytest.fixture
def applied(clean, tmp_path):
    return Folder(shutil.copytree(clean, tmp_path / "dépôt 1"))


def test_marks_and_line_endings_change_nothing(applied):
    for path in (applied.path / name for name in (*FILES, STATE)):
        path.write_bytes(path.read_text("utf-8").rstrip().replace("\n", "\r\n").encode("utf-8-sig"))
    done = init_and_plan(applied)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(("name", "encoding"), [*((name, "latin-1") for name in (*FILES, STATE)), (STATE, "utf-16")])
def test_another_encoding_is_named(applied, name, encoding):
    path = applied.path / name
    path.write_bytes(saved := path.read_text("utf-8").encode(encoding))
    done = init_and_plan(applied)
    assert done.returncode == 1 and "not UTF-8" in done.stderr and name in done.stderr
    assert path.read_bytes() == saved


@pytest.mark.parametrize("variable", ["GOOGLE_CREDENTIALS", "GOOGLE_APPLICATION_CREDENTIALS"])
def test_a_key_file_in_another_encoding_is_not_quoted(folder, variable):
    key = json.dumps({"type": "service_account", "private_key": "open-sesame", "client_email": "é"}, ensure_ascii=False)
    (folder.path / "key.json").write_bytes(key.encode("latin-1"))
    folder.environment[variable] = "key.json"
    folder.write('terraform {\nbackend "gcs" {\nbucket = "b"\nstorage_custom_endpoint = "http://127.0.0.1:9"\n}\n}\n')
    refusal = folder.run("init", status=1).stderr
    assert "UTF-8" in refusal and "open-sesame" not in refusal


def test_a_name_in_another_encoding_is_refused(folder):
    folder.write("", "caf\udce9.tf").write("", "caf\udce9/main.tf")
    assert "caf?.tf is spelled in another encoding" in folder.run("plan", "-out=plan", status=1).stderr
    assert "caf? is spelled in another encoding" in Folder(folder.path / "caf\udce9").run("plan", status=1).stderr


@pytest.mark.parametrize("command", ["apply -auto-approve", "console"])
def test_input_in_another_encoding_is_refused(folder, command):
    del folder.environment["TF_INPUT"]
    folder.write('variable "v" {}\noutput "o" { value = var.v }')
    assert (
        "not UTF-8" in folder.run("-c", rf"""printf '"\351"\n' | "$0" {command}""", ENGINE, tool="sh", status=1).stderr
    )
