import errno
import json
import os
import random
from contextlib import suppress

import pytest

from language.diagnostics import EngineError
from state import format4
from state.snapshot import StoredOutput
from tests.support.states import at, holding, ids, intent, interrupted, local_store, thing, unfolded


def foreign_write(folder, lineage=None, **identifiers):
    """Write the state as Terraform would, knowing nothing of the journal."""
    path, snapshot = folder / "terraform.tfstate", holding(**identifiers)
    before = format4.decode(path.read_bytes()) if path.exists() else snapshot
    snapshot.lineage, snapshot.serial = lineage or before.lineage, before.serial + 1
    path.write_bytes(format4.encode(snapshot))


@pytest.fixture
def store(tmp_path):
    local_store(tmp_path).write(holding(a="1", b="2"))
    return local_store(tmp_path)


def test_a_read_sees_a_killed_run_and_writes_nothing(tmp_path, store):
    interrupted(store, {at("a"): None, at("c"): thing("3")}, [intent("d")])
    before = (tmp_path / "terraform.tfstate").read_bytes()
    found = local_store(tmp_path).read()
    assert (ids(found), list(found.pending), found.serial) == ({"b": "2", "c": "3"}, [at("d")], 2)
    assert (tmp_path / "terraform.tfstate").read_bytes() == before
    assert (tmp_path / "terraform.tfstate.journal").stat().st_mode & 0o777 == 0o600


def test_a_first_run_that_is_killed_has_only_its_journal(tmp_path):
    interrupted(local_store(tmp_path), {at("a"): thing("1")})
    store = local_store(tmp_path)
    lineage = store.read().lineage
    store.begin(store.read()).close()
    found = format4.decode((tmp_path / "terraform.tfstate").read_bytes())
    assert (ids(found), found.lineage) == ({"a": "1"}, lineage)
    assert not (tmp_path / "terraform.tfstate.journal").exists()


def test_a_journal_cut_anywhere_gives_whole_commits(tmp_path, store):
    journal = unfolded(store)
    for name in "xyz":
        journal.record({at(name): thing(name), at(name * 2): thing(name * 2)})
        journal.commit()
    path = tmp_path / "terraform.tfstate.journal"
    whole = path.read_bytes().rstrip(b"\0")
    for size in [*range(0, len(whole), 13), len(whole) - 1, len(whole)]:
        path.write_bytes(whole[:size] + bytes(40))
        assert len(local_store(tmp_path).read().objects) == 2 + 2 * whole[: size + 1].count(b"\n")


def test_damage_in_the_middle_and_newer_journals_are_refused(tmp_path, store):
    journal = unfolded(store)
    for name in "xyz":
        journal.record({at(name): thing(name)})
        journal.commit()
    path = tmp_path / "terraform.tfstate.journal"
    whole = path.read_bytes()
    for text, message in (whole.replace(b'"y"', b'"Y"'), "record 2"), (b"2" + whole[1:], "format 2"):
        path.write_bytes(text)
        with pytest.raises(EngineError, match=message):
            local_store(tmp_path).write(holding())
        assert path.read_bytes() == text


def test_an_apply_that_changes_nothing_writes_nothing(tmp_path, store):
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with store.lock("apply"):
        journal = store.begin(store.read())
        journal.intend(intent("c"))
        journal.record({at("a"): thing("1")})
        journal.abandon(at("c"))
        journal.commit()
        journal.close()
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_what_the_plan_refreshed_is_stored(tmp_path, store):
    start = holding(b="2", moved="1")
    start.outputs["o"] = StoredOutput("text")
    store.begin(start).close()
    found = local_store(tmp_path).read()
    assert (ids(found), found.outputs) == ({"b": "2", "moved": "1"}, start.outputs)


def test_a_commit_keeps_a_small_state_current_for_other_tools(tmp_path, store):
    journal = store.begin(store.read())
    journal.record({at("c"): thing("3")})
    journal.commit()
    assert len(json.loads((tmp_path / "terraform.tfstate").read_text())["resources"]) == 3


@pytest.mark.parametrize(
    ("journaled", "written", "expected"),
    [
        pytest.param({"c": "3"}, {"a": "1", "t": "9"}, {"a": "1", "t": "9", "c": "3"}, id="made"),
        pytest.param({"c": "3"}, {"c": "4"}, {"c": "4", "c~": "3"}, id="made-by-both"),
        pytest.param({"c": "3"}, {"other": "3"}, {"other": "3"}, id="imported-elsewhere"),
        pytest.param({"a": None}, {"a": "1"}, {"a": "1"}, id="deleted-and-made-again-with-the-same-id"),
        pytest.param({"a": None, "moved": "1"}, {"b": "2"}, {"b": "2"}, id="moved-then-forgotten"),
        pytest.param({"a": "5"}, {"a": "1"}, {"a": "5", "a~": "1"}, id="replaced"),
    ],
)
def test_a_write_by_another_tool_is_merged(tmp_path, store, journaled, written, expected):
    interrupted(store, {at(name): each and thing(each) for name, each in journaled.items()})
    foreign_write(tmp_path, **written)
    warnings = []
    assert ids(local_store(tmp_path, warn=warnings.append).read()) == expected
    assert bool(warnings) == (expected != written)


def test_an_update_never_brings_back_what_another_tool_destroyed(tmp_path, store):
    interrupted(store, {at("a"): thing("1", "updated")})
    foreign_write(tmp_path)
    assert ids(local_store(tmp_path).read()) == {}


def test_what_was_folded_is_not_replayed_over_a_later_destroy(tmp_path, store):
    journal = store.begin(store.read())
    journal.record({at("c"): thing("3")})
    journal.commit()
    foreign_write(tmp_path)
    assert ids(local_store(tmp_path).read()) == {}


def test_a_first_state_by_another_tool_takes_in_the_journal(tmp_path):
    interrupted(local_store(tmp_path), {at("a"): thing("1")})
    foreign_write(tmp_path, "theirs", t="9")
    found = local_store(tmp_path).read()
    assert (ids(found), found.lineage) == ({"a": "1", "t": "9"}, "theirs")


def test_pending_intents_outlive_a_write_by_another_tool(tmp_path, store):
    journal = store.begin(store.read())
    journal.intend(intent("c"))
    journal.close()
    foreign_write(tmp_path, a="1")
    assert local_store(tmp_path).read().pending == {at("c"): intent("c")}


def test_a_journal_is_not_replayed_on_another_lineage_or_on_nothing(tmp_path, store):
    interrupted(store, {at("c"): thing("3")})
    foreign_write(tmp_path, "unrelated", t="9")
    with pytest.raises(EngineError, match="belongs to another state"):
        local_store(tmp_path).read()
    (tmp_path / "terraform.tfstate").unlink()
    with pytest.raises(EngineError, match="The state is missing"):
        local_store(tmp_path).read()


class FullDisk:
    """Once `full`, no file can grow."""

    def __init__(self, monkeypatch):
        self.full, real = False, os.pwrite

        def pwrite(descriptor, data, offset):
            room = os.fstat(descriptor).st_size - offset if self.full else len(data)
            if room <= 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(descriptor, data[:room], offset)

        monkeypatch.setattr(os, "pwrite", pwrite)


def test_results_in_flight_still_fit_on_a_full_disk(tmp_path, store, monkeypatch):
    disk = FullDisk(monkeypatch)
    with store.lock("apply"):
        journal = store.begin(store.read())
        journal.intend(intent("c"))
        journal.intend(intent("d"))
        journal.commit()
        disk.full = True
        journal.record({at("c"): thing("3", "x" * 5000)})
        with suppress(EngineError):
            journal.commit()
        journal.record({at("d"): thing("4")})
        with pytest.raises(EngineError, match=r"(?s)No space left.*results of this run are safe"):
            journal.close()
    found = local_store(tmp_path).read()
    assert (ids(found), found.pending) == ({"a": "1", "b": "2", "c": "3", "d": "4"}, {})


def test_what_fits_nowhere_is_printed(store, monkeypatch):
    disk = FullDisk(monkeypatch)
    journal = store.begin(store.read())
    disk.full = True
    journal.record({at("c"): thing("the-only-copy")})
    with pytest.raises(EngineError, match="the-only-copy"):
        journal.close()


def run_and_die(folder, seed, fatal_call, report):
    """In a child process: an apply that dies just before, or half way through, its nth change to the disk."""
    calls, generator = iter(range(10**6)), random.Random(seed)

    def fatal(name, real):
        def call(*arguments):
            if next(calls) == fatal_call:
                if name == "pwrite":
                    real(arguments[0], arguments[1][: len(arguments[1]) // 2], arguments[2])
                os._exit(9)
            return real(*arguments)

        return call

    for name in "pwrite", "replace", "link", "unlink", "ftruncate":
        setattr(os, name, fatal(name, getattr(os, name)))
    store = local_store(folder)
    with store.lock("apply"):
        journal = store.begin(store.read())
        journal._can_afford_fold = lambda: generator.random() < 0.5
        for step in range(3):
            name = f"r{seed}x{step}"
            journal.record({at(name): thing(name), at("last"): thing(f"last-{name}")})
            journal.commit()
            os.write(report, f"{name} ".encode())
        journal.close()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_death_at_every_write_loses_nothing_and_leaves_a_valid_file(tmp_path):
    for fatal_call in range(1000):
        folder, reported, finished = tmp_path / str(fatal_call), set(), False
        # The second run dies too, perhaps while it recovers the first.
        for seed in fatal_call % 4, 4:
            reader, writer = os.pipe()
            if not (child := os.fork()):
                try:
                    run_and_die(folder, seed, fatal_call, writer)
                    os._exit(0)
                finally:
                    os._exit(1)
            os.close(writer)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            with open(reader) as pipe:
                reported.update(pipe.read().split())
            assert status in (0, 9)
            found = ids(local_store(folder).read())
            assert reported <= found.keys()
            assert not any(name.endswith("~") for name in found)
            if found:
                assert found["last"] == "last-" + max(name for name in found if name != "last")
                assert json.loads((folder / "terraform.tfstate").read_text())["version"] == 4
            finished = status == 0
        if finished:
            break
    assert fatal_call > 20
