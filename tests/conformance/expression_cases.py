"""`*.expr`: expressions, each applied as an output."""

import tempfile

from tests.conformance.cases import expressions_in, read_recording, references_of
from tests.conformance.comparison import ABSENT, distinct, fits, mismatch
from tests.conformance.tools import reference
from tests.conformance.workspace import Workspace


def record(case, results_of=None):
    """(steps, notes). A step's `seen` lists the answers that the references gave."""
    expressions = expressions_in(case)
    runs = [(results_of or _results_of)(reference(name), expressions) for name in references_of(case)]
    steps = [{"run": text, "seen": distinct([run[text] for run in runs])} for text in expressions]
    notes = [f"references differ: {step['run']}" for step in steps if len(step["seen"]) > 1]
    notes += [f"refused: {step['run']}" for step in steps if step["seen"] == ["refused"]]
    errors = sum(step["seen"] == ["error"] for step in steps)
    return steps, [*notes, f"{len(steps)} expressions, {errors} of them errors"]


def check(case, engine, results_of=None):
    """A verdict for each expression: None, or how it differs."""
    steps = read_recording(case)
    if [step["run"] for step in steps] != expressions_in(case):
        return ["the recording is out of date"]
    results_of = results_of or _results_of
    # An engine that refused everything would otherwise pass the cases that expect just that.
    if not isinstance(results_of(engine, ["1 + 1"])["1 + 1"], dict):
        return ["cannot evaluate 1 + 1"] * len(steps)
    results = results_of(engine, [step["run"] for step in steps])
    return [_verdict(step["run"], step["seen"], results[step["run"]]) for step in steps]


def in_halves(run_batch, expressions):
    """`run_batch` gives a list of results, or a word for why it failed. It is halved until the bad ones are alone."""
    results = run_batch(expressions) if expressions else []
    if isinstance(results, list):
        return results
    if len(expressions) == 1:
        return [results]
    half = len(expressions) // 2
    return in_halves(run_batch, expressions[:half]) + in_halves(run_batch, expressions[half:])


def failure_word(status):
    return "refused" if status == 1 else str(status)


def _verdict(text, accepted, got):
    return None if any(fits(got, wanted) for wanted in accepted) else mismatch(text, accepted[0], got)


def _results_of(tool, expressions):
    """{expression: {type, value}, or "error" (which can() catches), or "refused" (which it does not)}."""
    verdicts = dict(zip(expressions, _applied(tool, expressions, "can(%s\n)"), strict=True))
    valid = [text for text, verdict in verdicts.items() if verdict == {"type": "bool", "value": True}]
    results = {text: "error" if isinstance(verdict, dict) else verdict for text, verdict in verdicts.items()}
    for text, found in zip(valid, _applied(tool, valid, "[%s\n]"), strict=True):
        results[text] = {"type": found["type"][1][0], "value": found["value"][0]} if isinstance(found, dict) else found
    return results


def _applied(tool, expressions, wrap):
    def run_batch(batch):
        with tempfile.TemporaryDirectory(prefix="conform-") as folder:
            workspace = Workspace(folder)
            outputs = (f'output "e{i}" {{\n  value = {wrap % text}\n}}\n' for i, text in enumerate(batch))
            (workspace.folder / "main.tf").write_text("".join(outputs), "utf-8")
            seen = workspace.step(tool, "apply")
        if seen["exit"] != 0:
            return failure_word(seen["exit"])
        return [seen.get(f"output e{i}", ABSENT) for i in range(len(batch))]

    return in_halves(run_batch, expressions)
