"""A create is killed at each of its requests, before and after that takes effect. The next apply must carry on."""

import os
import signal
import subprocess
import sys

import pytest

from tests.providers.contract import google_cases, yandex_cases
from tests.providers.contract.subject import Subject

CASES = {case.type: case for case in (*google_cases.CASES, *yandex_cases.CASES)}
# Counts a request's arrival and its answer as a moment each, and dies at the one given.
KILLED_APPLY = """
import itertools, os, signal, sys
from engine.project import Project
from providers.sandbox import Sandbox

moments, answer = itertools.count(), Sandbox.answer

def moment():
    if next(moments) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)

def doomed(*request):
    moment()
    reply = answer(*request)
    moment()
    return reply

Sandbox.answer = doomed
with Project(sandbox=True) as project:
    project.apply(project.plan())
"""
# The first three are before the create is sent, before its reply is read, and after its id is recorded.
MOMENTS = int(os.environ.get("ENGINE_RECOVERY_MOMENTS", "3"))


@pytest.mark.parametrize("name", CASES)
def test_a_killed_create_is_neither_lost_nor_repeated(rehearsal, name):
    subject = Subject(rehearsal, CASES[name])
    for moment in range(MOMENTS):
        status = subprocess.run([sys.executable, "-c", KILLED_APPLY, str(moment)], cwd=rehearsal.path).returncode
        if status == 0 and moment >= 3:
            break
        assert status == -signal.SIGKILL
        assert len(rehearsal.cloud.objects()) == min(moment, 1)
        subject.converge(None if moment else "create", moment)
        rehearsal.apply(mode="destroy")


@pytest.mark.parametrize("name", CASES)
def test_an_older_object_of_the_same_name_is_not_adopted(rehearsal, name):
    subject = Subject(rehearsal, CASES[name])
    subject.edit({"name": "taken"})
    rehearsal.apply()
    rehearsal.forget(subject.address)
    with rehearsal.cloud.world() as world:
        (theirs,) = world.store.find(name)
        theirs.body |= {key: "2020-01-01T00:00:00Z" for key in ("createTime", "createdAt") if key in theirs.body}
        world.store.put(theirs)
    subprocess.run([sys.executable, "-c", KILLED_APPLY, "0"], cwd=rehearsal.path)
    assert "already exists" in rehearsal.refusal(rehearsal.apply)
    assert rehearsal.stored() == {}
