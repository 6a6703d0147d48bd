"""What people and scripts expect of any command-line tool."""

import json
import os
import pty
import re
import subprocess

import pytest

from engine.cli import table
from engine.cli.completion import completions
from engine.cli.usage import help_for
from engine.events import Progress, Started
from engine.views.run_text import TextView
from engine.views.terminal import Terminal
from language.address_parsing import parse_instance
from tests.support.folder import ENGINE
from tests.support.tools import program

ONE = 'resource "terraform_data" "a" { input = "é" }\noutput "o" { value = terraform_data.a.output }\n'


def on_terminal(folder, *arguments, typed=""):
    """All that a command prints when its three streams are a terminal."""
    environment = {name: text for name, text in folder.environment.items() if name not in ("NO_COLOR", "TF_INPUT")}
    outer, inner = pty.openpty()
    streams = {"stdin": inner, "stdout": inner, "stderr": inner}
    with subprocess.Popen([ENGINE, *arguments], cwd=folder.path, env=environment | {"TERM": "xterm"}, **streams):
        os.close(inner)
        os.write(outer, typed.encode())
        chunks = []
        with pytest.raises(OSError, match="Input/output error"):
            while True:
                chunks.append(os.read(outer, 65536))
    os.close(outer)
    return b"".join(chunks).decode()


@pytest.mark.parametrize("name", table.SUMMARIES)
def test_help_has_an_example_of_its_command(name):
    assert re.search(rf"engine (-\S+ )*{name}\b", help_for(name).partition("Example:")[2])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("plna", 'Did you mean "plan"?'),
        ("state lst", 'Did you mean "list"?'),
        ("apply -auto-aprove", 'Did you mean "-auto-approve"?'),
        ("plan -parallelism=0", "a whole number from 1 up"),
        ("plan -lock-timeout=5", "a duration"),
        ("plan -destroy -refresh-only", "can't be used together"),
        ("plan -target=a.b[x]", "A shell removes quotes"),
        ("plan -out", "needs a value"),
        ("plan extra", "one argument too many"),
        ("-chdir=absent plan", 'Cannot work in "absent"'),
        ("apply", "Add -auto-approve"),
        ("show absent", "absent"),
        ("show -html", "shows a saved plan"),
        ("login", "is not supported"),
    ],
)
def test_mistakes_are_named(folder, arguments, message):
    assert message in folder.write(ONE).run(*arguments.split(), status=1).stderr
    assert not (folder.path / "terraform.tfstate").exists()


def test_exit_statuses_and_both_spellings_of_flags(folder):
    folder.write(ONE).run(status=127)
    folder.run("plan", "--detailed-exitcode", status=2)
    del folder.environment["TF_INPUT"]
    assert "Apply cancelled." in folder.run("apply", stdin="y\n", status=1).stdout
    assert 'o = "é"' in folder.run("apply", stdin="yes\r\n").stdout
    assert "No changes." in folder.run("plan", "-detailed-exitcode").stdout


def test_a_saved_plan_is_not_applied_with_a_target_that_it_lacks(folder):
    folder.write(ONE).run("plan", "-out=plan")
    assert "as it was made" in folder.run("apply", "-target=terraform_data.b", "plan", status=1).stderr
    assert "1 added" in folder.run("apply", "plan").stdout


def test_colour_questions_and_live_progress_on_a_terminal(folder):
    folder.write("""
        variable "name" { description = "What to call it." }
        resource "terraform_data" "slow" {
          input = var.name
          provisioner "local-exec" { command = "sleep 2.5" }
        }""")
    text = on_terminal(folder, "apply", typed="typed\nyes\n")
    assert "What to call it." in text
    assert '\x1b[32m+\x1b[0m input  = "typed"' in text
    assert re.search(r"terraform_data.slow +creating +\ds", re.sub(r"\x1b\[[0-9;]*m", "", text))
    assert "\x1b[" not in on_terminal(folder, "show", "-no-color")
    del folder.environment["NO_COLOR"]
    assert "\x1b[" not in folder.run("plan", "-var=name=other").stdout


def test_a_pipe_gets_a_line_for_each_new_status(capsys):
    view, address = TextView(Terminal()), parse_instance("a.b")
    for event in Started(address, "create"), *(Progress(address, each) for each in ("queued", "queued", "booting")):
        view([event])
    assert re.findall(r"a.b: Still creating... \[\w+ elapsed, (.*)]", capsys.readouterr().out) == ["queued", "booting"]


def test_a_closed_pipe_does_not_stop_an_apply(folder):
    folder.write('resource "terraform_data" "a" { count = 300 }')
    reader, writer = os.pipe()
    os.close(reader)
    command = [ENGINE, "apply", "-auto-approve"]
    done = subprocess.run(command, cwd=folder.path, env=folder.environment, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
    assert len(folder.run("state", "list").stdout.split()) == 300


def test_closed_streams_and_bytes_that_are_not_text(folder):
    folder.write(ONE).run("-c", '"$0" apply -auto-approve <&- >&- 2>&-', ENGINE, tool="sh")
    assert folder.run("output", "-raw", "o").stdout == "é"
    assert "not UTF-8" in folder.run("plan", "-var=v=\udcff", status=1).stderr


def test_ending_at_the_question_releases_the_lock(folder):
    del folder.write(ONE).environment["TF_INPUT"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([ENGINE, "apply"], cwd=folder.path, env=folder.environment, **pipes) as process:
        assert any(b"Only 'yes'" in line for line in process.stdout)
        assert list(folder.path.glob("*.lock.info"))
        process.terminate()
        assert process.wait() == 1
    assert not list(folder.path.glob("*.lock.info"))


def test_locale_and_accents_change_nothing(folder):
    folder.write('variable "v" {}\noutput "o" { value = upper(var.v) }', "café 1/main.tf")
    folder.environment |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert 'o = "É"' in folder.run("-chdir=café 1", "apply", "-auto-approve", "-var=v=é").stdout


def test_log_goes_to_a_private_file(folder):
    folder.environment |= {"TF_LOG": "json", "TF_LOG_PATH": "run.log"}
    assert folder.write(ONE).run("apply", "-auto-approve").stderr == ""
    log = folder.path / "run.log"
    assert "terraform_data.a: Creating..." in [json.loads(line)["@message"] for line in log.read_text().splitlines()]
    assert log.stat().st_mode & 0o777 == 0o600


def test_errors_in_json(folder):
    folder.write("locals {\n  é = var.absent\n}\n")
    report = folder.json("validate", "-json", status=1)
    [diagnostic] = report["diagnostics"]
    assert (report["valid"], report["error_count"]) == (False, 1)
    assert diagnostic["range"]["start"] == {"line": 2, "column": 7, "byte": 16}
    done = folder.run("plan", "-json", status=1)
    assert (json.loads(done.stdout.splitlines()[-1])["diagnostic"], done.stderr) == (diagnostic, "")


def test_console(folder):
    folder.write(ONE).run("apply", "-auto-approve")
    assert folder.run("console", stdin="1\nupper(\nterraform_data.a.output\n)\n").stdout == '"É"\n'
    shown = folder.run("console", stdin="type(tolist([{ a = tolist([1]) }]))").stdout
    assert shown == "list(\n    object({\n        a: list(number),\n    }),\n)\n"
    assert "var.absent" in folder.run("console", stdin="var.absent", status=1).stderr


def test_mermaid_leaves_out_implied_edges(folder):
    folder.write("""
        resource "terraform_data" "a" {}
        locals { a = terraform_data.a.id }
        resource "terraform_data" "b" { input = local.a }
        resource "terraform_data" "c" { input = [local.a, terraform_data.b.id] }""")
    nodes = "".join(f'  n{number}["terraform_data.{name}"]\n' for number, name in enumerate("abc"))
    assert folder.run("graph", "-type=mermaid").stdout == f"flowchart RL\n{nodes}  n1 --> n0\n  n2 --> n1\n"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("engine -sandbox pl", ["plan"]),
        ("engine state r", ["replace-provider", "rm", "rollback"]),
        ("engine apply --auto", ["--auto-approve"]),
        ("engine state mv a.b -d", ["-dry-run"]),
        ("engine -c", ["-chdir"]),
        ("engine apply ", []),
    ],
)
def test_completions(line, expected):
    assert completions(line) == expected


@pytest.mark.parametrize(
    ("shell", "script"),
    [
        (
            "bash",
            'eval "$(engine completion bash)"; COMP_LINE="engine des" COMP_POINT=10 _engine engine; echo $COMPREPLY',
        ),
        ("fish", "engine completion fish | source; complete -C 'engine des'"),
        (
            "zsh",
            'compdef() {}; compadd() { print ${(P)2} }; eval "$(engine completion zsh)";'
            "words=(engine des); CURRENT=2; _engine",
        ),
    ],
)
def test_completion_scripts(folder, shell, script):
    folder.environment |= {"PATH": os.path.dirname(ENGINE) + os.pathsep + os.environ["PATH"], "HOME": str(folder.path)}
    assert folder.run("-c", script, tool=program(shell)).stdout == "destroy\n"


def test_warnings_go_with_prose_but_never_into_what_a_program_reads(folder):
    planned = folder.write(ONE).run("plan", "-target=terraform_data.none")
    assert ("Warning: Only part" in planned.stdout, planned.stderr) == (True, "")
    printed = folder.run("output")
    assert ("Warning: No outputs" in printed.stderr, printed.stdout) == (True, "")
