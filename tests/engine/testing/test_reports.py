"""Choosing test files, and the three reports."""

import json
from xml.etree import ElementTree

import pytest

from tests.support.folder import ENGINE
from tests.support.tools import reference

SECRET = "hunter2-hunter2"


def asserting(name, condition, message="no", extra=""):
    return f'run "{name}" {{\n{extra}\nassert {{\ncondition = {condition}\nerror_message = "{message}"\n}}\n}}\n'


@pytest.fixture
def suite(folder):
    folder.write('variable "size" { default = 1 }\nresource "terraform_data" "a" { input = var.size }\n')
    folder.write(asserting("passes", "var.size == 1"), "tests/good.tftest.hcl")
    runs = asserting("fails", "var.size > 1", "Too <small>.") + asserting("errs", "var.size.absent")
    return folder.write(runs + 'run "skipped" {}\n', "tests/bad.tftest.hcl")


def test_the_text_names_each_run_and_shows_a_failures_values(suite):
    done = suite.run("test", status=1)
    assert done.stdout.splitlines() == [
        "tests/bad.tftest.hcl... in progress",
        '  run "fails"... fail',
        '  run "errs"... fail',
        '  run "skipped"... skip',
        "tests/bad.tftest.hcl... tearing down",
        "tests/bad.tftest.hcl... fail",
        "tests/good.tftest.hcl... in progress",
        '  run "passes"... pass',
        "tests/good.tftest.hcl... tearing down",
        "tests/good.tftest.hcl... pass",
        "",
        "Failure! 1 passed, 2 failed, 1 skipped.",
    ]
    for words in "tests/bad.tftest.hcl line 4", "var.size is 1", "Too <small>.":
        assert words in done.stderr


def test_a_filter_chooses_files_and_spares_a_broken_one(suite):
    suite.write("run {", "tests/broken.tftest.hcl")
    assert "Success! 1 passed, 0 failed." in suite.run("test", "-filter=./tests/good.tftest.hcl").stdout
    both = suite.run("test", "-filter=tests/good.tftest.hcl", "-filter=tests/bad.tftest.hcl", status=1)
    assert "1 passed, 2 failed" in both.stdout
    misspelt = " ".join(suite.run("test", "-filter=tests/god.tftest.hcl").stdout.split())
    assert 'Did you mean "tests/good.tftest.hcl"?' in misspelt and "0 passed" in misspelt


def test_another_test_directory_and_a_tofu_twin(suite):
    suite.write('run "plain" {}', "unit/a.tftest.hcl").write('run "twin" {}', "unit/a.tofutest.hcl")
    printed = suite.run("test", "-test-directory=unit").stdout
    assert 'run "twin"... pass' in printed and "1 passed, 0 failed." in printed


def test_verbose_shows_a_plan_or_a_state(suite):
    suite.write('run "plans" { command = plan }\nrun "applies" {}\n', "a.tftest.hcl")
    planned, _, applied = suite.run("test", "-verbose", "-filter=a.tftest.hcl").stdout.partition('run "applies"')
    assert "terraform_data.a will be created" in planned and "# terraform_data.a:" in applied


def test_the_stream_and_the_junit_report_are_terraforms(suite):
    def reports(tool):
        stream = suite.run("test", "-json", "-junit-xml=report.xml", tool=tool, status=1).stdout
        events = []
        for each in map(json.loads, stream.splitlines()):
            body = each[each["type"]] if each["type"].startswith("test_") else {}
            if body.get("progress") != "running":
                place = each.get("@testfile"), each.get("@testrun")
                events.append((each["type"], each["@level"], *place, {n: v for n, v in body.items() if n != "elapsed"}))
        elements = [
            (each.tag, {name: value for name, value in each.items() if name not in ("time", "timestamp", "message")})
            for each in ElementTree.parse(suite.path / "report.xml").iter()
        ]
        return events, elements

    assert reports(ENGINE) == reports(reference("terraform"))


def test_the_junit_report_says_why_a_run_failed(suite):
    suite.run("test", "-junit-xml=reports/tests.xml", status=1)
    report = ElementTree.parse(suite.path / "reports/tests.xml")
    assert report.find(".//testcase[@name='fails']/failure").get("message") == "Too <small>."
    assert "line 11" in report.find(".//testcase[@name='errs']/error").text
    assert report.find(".//testcase[@name='skipped']/skipped") is not None
    assert list(report.find(".//testcase[@name='passes']")) == []


@pytest.mark.parametrize("flags", [["-verbose"], ["-json"]], ids=["text", "json"])
@pytest.mark.parametrize("source", ["flag", "file"])
def test_no_report_shows_a_secret(folder, flags, source):
    folder.write("""
        variable "password" { sensitive = true }
        variable "crash" { default = false }
        resource "terraform_data" "copy" { input = var.password }
        resource "terraform_data" "loud" {
          count = var.crash ? 1 : 0
          provisioner "local-exec" { command = "echo ${terraform_data.copy.output}; false" }
        }
        output "copy" { value = nonsensitive(sensitive(terraform_data.copy.output)) }
    """)
    runs = [
        f'variables {{ password = "{SECRET}" }}\n' * (source == "file"),
        asserting("planned", 'var.password == ""', "It is ${var.password}.", "command = plan"),
        asserting("copied", 'output.copy == ""', "It is ${output.copy}."),
        asserting("whole", "terraform_data.copy == null"),
        'run "crashes" {\nvariables { crash = true }\n}\n',
    ]
    folder.write("".join(runs), "a.tftest.hcl")
    given = [f"-var=password={SECRET}"] * (source == "flag")
    done = folder.run("test", *flags, *given, "-junit-xml=report.xml", status=1)
    report = (folder.path / "report.xml").read_text()
    assert report.count("<failure") == 3 and report.count("<error") == 1
    assert SECRET not in done.stdout + done.stderr + report
