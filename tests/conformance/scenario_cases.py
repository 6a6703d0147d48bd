"""`*.scenario`: a configuration over time."""

import re
import tempfile

from tests.conformance.cases import read_recording, references_of
from tests.conformance.comparison import ABSENT, ANY, distinct, exit_first, fits, mismatch, settle
from tests.conformance.tools import reference
from tests.conformance.workspace import Workspace, first_error


def record(case):
    """(steps, notes). A step's `seen` maps each key to the values that the references gave for it."""
    runs = []
    for name in references_of(case):
        first, second = (list(_play(case, [reference(name)])) for _ in range(2))
        pairs = zip(first, second, strict=True)
        runs.append([(line, settle(seen, again), text) for (line, seen, text), (_, again, _) in pairs])
    steps, notes = [], []
    for results in zip(*runs, strict=True):
        lines, observations, transcripts = zip(*results, strict=True)
        statuses = {ANY if seen == ANY else seen.get("exit") for seen in observations}
        if len(statuses) > 1 or isinstance(next(iter(statuses)), str):
            complaint = f"NOT RECORDED: '{lines[0]}' is unstable, or the references disagree"
            return None, [complaint, *(text[-500:] for text in transcripts)]
        keys = sorted(set().union(*observations))
        seen = {key: distinct([observation.get(key, ABSENT) for observation in observations]) for key in keys}
        steps.append({"run": lines[0], "seen": seen})
        if statuses == {1}:
            notes.append(f"'{lines[0]}' fails: {first_error(transcripts[0])}")
    return steps, notes


def check(case, engine, partner=None):
    """One verdict: None, or the first step that fits neither reference. A partner takes turns with the engine."""
    for tools in [[engine, partner], [partner, engine]] if partner else [[engine]]:
        played = zip(read_recording(case), _play(case, tools), strict=True)
        for number, (step, (line, seen, transcript)) in enumerate(played, 1):
            for key in exit_first(step["seen"].keys() | seen.keys()):
                got, accepted = seen.get(key, ABSENT), step["seen"].get(key, [ABSENT])
                if not _is_accepted(key, got, accepted):
                    return [f"{mismatch(f'step {number}, {line}: {key}', accepted[0], got)}\n\n{transcript}"]
    return [None]


def suits_handover(case, name):
    """Saved plans are the one thing that the tools don't share."""
    text = case.read_text("utf-8")
    return name in references_of(case) and text.count("-- run --") > 1 and "apply saved.plan" not in text


def uses_plugins(case):
    names = "archive|cloudinit|external|http|local|null|random|time|tls"
    return bool(re.search(rf'"(hashicorp/)?({names})(_\w+)?" *["{{\n}}]', case.read_text("utf-8")))


def _is_accepted(key, got, accepted):
    if key == "error at":
        return ABSENT in accepted or ANY in accepted or any(set(got) & set(places) for places in accepted)
    return any(fits(got, wanted) for wanted in accepted)


def _play(case, tools):
    """Run a scenario, the tools taking its run sections in turn. Yields (command, observations, transcript)."""
    sections = re.split(r"^-- (.+) --\n", case.read_text("utf-8"), flags=re.M)[1:]
    with tempfile.TemporaryDirectory(prefix="conform-") as folder:
        workspace, turn = Workspace(folder), 0
        for title, body in zip(sections[::2], sections[1::2], strict=True):
            if title.startswith("rm "):
                (workspace.folder / title[3:]).unlink()
            elif title != "run":
                (workspace.folder / title).parent.mkdir(parents=True, exist_ok=True)
                (workspace.folder / title).write_text(body, "utf-8")
            else:
                if len(tools) > 1:
                    (workspace.folder / ".terraform.lock.hcl").unlink(missing_ok=True)
                yield from _run_section(workspace, tools[turn % len(tools)], body)
                turn += 1


def _run_section(workspace, tool, body):
    workspace.call(tool, "init")
    for line in filter(str.strip, body.splitlines()):
        try:
            seen = workspace.with_aliases(workspace.step(tool, line))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            seen = {"exit": f"unreadable output: {error!r}"}
        yield line, seen, workspace.transcript
