"""The Python API, as its page describes it."""

import gc
import re
import shutil
import threading

import pytest

import engine
from tests.support.fake_cloud import Cloud, FakeProvider
from tests.support.tools import ROOT


def test_the_example_in_the_docs(tmp_path, monkeypatch, capsys):
    shutil.copytree(
        ROOT / "examples/kapsule", tmp_path / "examples/kapsule", ignore=shutil.ignore_patterns(".terraform")
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ENGINE_SANDBOX_DELAY", "0")
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/python-api.md").read_text(), re.S)[1], {})
    printed = capsys.readouterr().out
    made = len(re.findall("^made ", printed, re.M))
    assert made == len(re.findall("^create ", printed, re.M)) > 3
    assert f"{made} added; {made} in the state" in printed
    assert printed.endswith("Incompatible options\n")
    assert not engine.Project("examples/kapsule", sandbox=True).state().objects


def test_every_public_name_is_there():
    assert all(getattr(engine, name) for name in engine.__all__)
    assert not hasattr(engine, "Struct")


def test_variables_and_outputs_are_plain_values(folder):
    folder.write('variable "v" { type = map(list(number)) }\noutput "o" { value = var.v }')
    with engine.Project(folder.path, variables={"v": {"a": [1, "2.5"]}}) as project:
        project.apply(project.plan())
        assert project.outputs() == {"o": {"a": [1, 2.5]}}


def test_an_error_carries_its_place(folder):
    with pytest.raises(engine.EngineError) as failure:
        engine.Project(folder.write("locals {\n  a = var.nope\n}").path).validate()
    assert [str(each.span) for each in failure.value.diagnostics] == ["main.tf:2"]


def test_rounds_end_even_if_nothing_is_applied(folder):
    folder.write(
        'resource "terraform_data" "a" {}\nresource "terraform_data" "b" { count = length(terraform_data.a.id) }'
    )
    with engine.Project(folder.path) as project, pytest.raises(engine.EngineError, match="deferred"):
        list(project.rounds())


def test_a_listener_that_raises_loses_no_call_in_progress(folder):
    raised = threading.Event()

    class Slow(FakeProvider):
        def apply(self, *arguments):
            assert raised.wait(30)
            return super().apply(*arguments)

    def listener(events):
        if any(isinstance(each, engine.Started) for each in events):
            raised.set()
            raise KeyError

    cloud = Cloud()
    with cloud.project(
        folder.write('resource "fake_thing" "a" { count = 30 }').path, Slow, listener=listener
    ) as project:
        with pytest.raises(KeyError):
            project.apply(project.plan())
        assert 0 < len(project.state().objects) == len(cloud.objects) <= 10
        assert not project.state().pending


def test_the_programs_garbage_thresholds_are_restored(tmp_path):
    (tmp_path / "main.tf").write_text('resource "terraform_data" "a" {}')
    usual, seen = gc.get_threshold(), set()
    with engine.Project(tmp_path, listener=lambda events: seen.add(gc.get_threshold())) as project:
        project.apply(project.plan())
    assert gc.get_threshold() == usual
    assert seen - {usual}
