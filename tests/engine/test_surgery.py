"""Edits to the state lose nothing."""

import pytest

from engine import surgery
from language.address_parsing import parse_instance, parse_provider_source, parse_target
from language.addresses import BUILTIN_PROVIDER, InstanceAddress, ProviderAddress
from language.diagnostics import EngineError
from state.snapshot import Intent, Snapshot, StoredObject

STORED = StoredObject(ProviderAddress(BUILTIN_PROVIDER), b"{}")
HELD = ["t.a", "t.n[0]", "t.n[1]", "module.m[0].t.a", "module.m[0].module.in.t.a", "module.s.t.a"]


def snapshot():
    return Snapshot(objects={parse_instance(text): STORED for text in HELD})


def move(state, old, new):
    surgery.move(state, parse_target(old), state, parse_target(new))


@pytest.mark.parametrize(
    ("old", "new", "arrived"),
    [
        ("t.a", "t.a[0]", {"t.a[0]"}),
        ("t.a", "t.n[2]", {"t.n[2]"}),
        ("t.n", "module.z.t.n", {"module.z.t.n[0]", "module.z.t.n[1]"}),
        ("t.n[1]", "t.z", {"t.z"}),
        ("module.m[0]", "module.z", {"module.z.t.a", "module.z.module.in.t.a"}),
        ("module.s", "module.s.module.in", {"module.s.module.in.t.a"}),
    ],
)
def test_moves(old, new, arrived):
    state = snapshot()
    move(state, old, new)
    assert set(map(str, state.objects)) - set(HELD) == arrived
    assert len(state.objects) == len(HELD)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("t.a", "t.a"),
        ("t.a", "t.n[1]"),
        ("t.n", "t.a"),
        ("t.n", "t.z[0]"),
        ("t.a", "data.t.z"),
        ("t.a", "module.z"),
        ("module.s", "module.m[0]"),
        ("module.m", "module.z"),
        ("t.absent", "t.z"),
    ],
)
def test_a_refused_move_changes_nothing(old, new):
    state = snapshot()
    with pytest.raises(EngineError):
        move(state, old, new)
    assert state == snapshot()


def test_deposed_objects_and_interrupted_creates_go_with_their_instance():
    state, old, new = snapshot(), parse_instance("t.a"), parse_instance("t.z")
    state.objects[InstanceAddress((), old.resource, None, "0a1b")] = STORED
    state.pending[old] = Intent(old, STORED, "request", 0.0)
    move(state, "t.a", "t.z")
    assert InstanceAddress((), new.resource, None, "0a1b") in state.objects
    assert [intent.address for intent in state.pending.values()] == list(state.pending) == [new]

    fork = parse_provider_source("acme/t")
    assert len(surgery.replace_provider(state, BUILTIN_PROVIDER, fork)) == len(HELD)
    assert state.pending[new].planned.provider.source == fork

    assert surgery.remove(state, [parse_target("t.z")]) == [new]
    assert (len(state.objects), state.pending) == (len(HELD) - 1, {})


def test_moving_into_another_state_file_keeps_what_it_has(folder):
    folder.write('resource "terraform_data" "a" { count = 3 }').run("apply", "-auto-approve")
    for index in 0, 1:
        folder.run(
            "state", "mv", "-state-out=other.tfstate", f"terraform_data.a[{index}]", f"terraform_data.b[{index}]"
        )
    folder.run("state", "mv", "-state-out=./terraform.tfstate", "terraform_data.a[2]", "terraform_data.c")
    assert folder.run("state", "list", "-state=other.tfstate").stdout == "terraform_data.b[0]\nterraform_data.b[1]\n"
    assert folder.run("state", "list").stdout == "terraform_data.c\n"
    assert "# terraform_data.b[1]:" in folder.run("show", "other.tfstate").stdout
