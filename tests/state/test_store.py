import os
import shutil
from pathlib import Path

import pytest

from language.diagnostics import EngineError
from state import format4, history, transfer
from state.errors import Superseded
from state.locks import LockHeld
from tests.support.states import at, holding, ids, intent, interrupted, local_store, thing

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def path(tmp_path):
    local_store(tmp_path).write(holding(a="1"))
    local_store(tmp_path).write(holding(a="1", b="2"))
    return tmp_path / "terraform.tfstate"


def test_files_are_private_and_the_backup_is_the_previous_state(tmp_path, path):
    path.chmod(0o644)
    before, store = path.read_bytes(), local_store(tmp_path)
    with store.lock("apply"):
        store.write(holding(c="3"))
    assert (tmp_path / "terraform.tfstate.backup").read_bytes() == before
    assert {each.stat().st_mode & 0o777 for each in tmp_path.rglob("*") if each.is_file()} == {0o600}
    assert sorted(os.listdir(tmp_path)) == [f"terraform.tfstate{end}" for end in ("", ".backup", ".history")]


def test_the_lock_excludes_others_across_writes_and_the_file_stays_the_same_one(tmp_path, path):
    store, inode = local_store(tmp_path), path.stat().st_ino
    with store.lock("apply"):
        for number in range(3):
            store.write(holding(a=str(number)))
            # With plain POSIX locks, this would release it.
            path.read_bytes()
            with pytest.raises(LockHeld, match="OperationTypeApply"), local_store(tmp_path).lock("plan"):
                pass
    assert path.stat().st_ino == inode
    with local_store(tmp_path).lock("plan"):
        pass


def test_without_hard_links_the_lock_still_holds(tmp_path, path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    store = local_store(tmp_path)
    with store.lock("apply"):
        store.write(holding(c="3"))
        store.write(holding(d="4"))
        with pytest.raises(LockHeld), local_store(tmp_path).lock("plan"):
            pass
    assert ids(local_store(tmp_path).read()) == {"d": "4"}


def test_a_lock_leaves_no_state_behind(tmp_path):
    store = local_store(tmp_path)
    with store.lock("plan"):
        assert (store.read().objects, store.exists) == ({}, False)
    assert os.listdir(tmp_path) == []


def test_a_link_to_the_state_stays_a_link(tmp_path, path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/terraform.tfstate").symlink_to(path)
    store = local_store(tmp_path / "other")
    with store.lock("apply"):
        store.write(holding(c="3"))
    assert ids(local_store(tmp_path).read()) == {"c": "3"}


def test_an_unlocked_write_never_overwrites_anothers(tmp_path, path):
    slow = local_store(tmp_path)
    slow.read()
    local_store(tmp_path).write(holding(c="3"))
    with pytest.raises(Superseded):
        slow.write(holding(d="4"))
    assert ids(local_store(tmp_path).read()) == {"c": "3"}


@pytest.mark.parametrize("text", [b"", b" \n", b'{"version": 4, "resou', b"{}", b'{"version": 4}'])
def test_a_damaged_state_is_kept_until_it_is_rolled_back(tmp_path, path, text):
    interrupted(local_store(tmp_path), {at("c"): thing("3")})
    path.write_bytes(text)
    store = local_store(tmp_path)
    with store.lock("apply"):
        for attempt in store.read, lambda: store.write(holding()), lambda: store.begin(holding()):
            with pytest.raises(EngineError, match="state rollback"):
                attempt()
        assert path.read_bytes() == text
        transfer.roll_back(store, store.history.load(2))
    found = local_store(tmp_path).read()
    assert ids(found) == {"a": "1", "b": "2", "c": "3"}
    assert found.serial > 2
    assert [each.read_bytes() for each in tmp_path.glob("*.history/damaged-*")] == [text] * bool(text)


def test_a_backup_alone_is_enough_to_doubt_an_empty_file(tmp_path, path):
    shutil.rmtree(tmp_path / "terraform.tfstate.history")
    path.write_bytes(b"")
    with pytest.raises(EngineError, match="backup"):
        local_store(tmp_path).read()
    (tmp_path / "terraform.tfstate.backup").unlink()
    assert local_store(tmp_path).read().objects == {}


def test_a_deleted_state_is_a_fresh_start_with_a_warning(tmp_path, path):
    path.unlink()
    warnings = []
    store = local_store(tmp_path, warn=warnings.append)
    with store.lock("apply"):
        assert store.read().objects == {}
        store.write(holding(c="3"))
    assert "snapshot 2" in warnings[0].detail
    assert [each.serial for each in store.history.entries()] == [1, 2, 3]


def test_not_even_a_forced_push_replaces_a_newer_format(tmp_path, path):
    path.write_bytes(b'{"version": 5}')
    with pytest.raises(EngineError, match="format 5"):
        transfer.push(local_store(tmp_path), holding(), force=True)
    assert path.read_bytes() == b'{"version": 5}'


def test_history_is_bounded_and_includes_what_other_tools_wrote(tmp_path, path):
    for number in range(history.LIMIT):
        local_store(tmp_path).write(holding(a=str(number)))
    theirs = format4.decode(path.read_bytes())
    theirs.serial, theirs.objects = 50, holding(t="9").objects
    path.write_bytes(format4.encode(theirs))
    store = local_store(tmp_path)
    store.write(holding())
    entries = store.history.entries()
    assert len(os.listdir(tmp_path / "terraform.tfstate.history")) == history.LIMIT
    assert [(each.serial, each.operation) for each in entries[-3:]] == [(22, "write"), (50, ""), (51, "write")]
    assert ids(store.history.load(50)) == {"t": "9"}


@pytest.mark.parametrize(
    ("lineage", "serial", "message"), [("other", 9, "unrelated"), (None, 1, "newer"), (None, 2, "other contents")]
)
def test_push_refuses_what_would_lose_work(tmp_path, path, lineage, serial, message):
    store, pushed = local_store(tmp_path), holding(c="3")
    pushed.lineage, pushed.serial = lineage or store.read().lineage, serial
    with pytest.raises(EngineError, match=message):
        transfer.push(store, pushed, force=False)
    transfer.push(store, pushed.copy(), force=True)
    found = local_store(tmp_path).read()
    assert (ids(found), found.lineage, found.serial) == ({"c": "3"}, pushed.lineage, max(serial, 3))


def test_version_1_of_each_format_still_opens(tmp_path):
    for name in "", ".journal", ".history/00000001-1-0":
        target = tmp_path / f"terraform.tfstate{name}"
        target.parent.mkdir(exist_ok=True)
        shutil.copy(SAMPLES / f"version-1{name.partition('/')[0] or '.json'}", target)
    store = local_store(tmp_path)
    found = store.read()
    assert ids(found) == {"a": "1", "c": "3"}
    assert found.objects[at("a")].prevent_destroy
    assert found.pending == {at("d"): intent("d"), at("p"): intent("p")}
    assert ids(store.history.load(1)) == {"a": "1", "b": "2"}
