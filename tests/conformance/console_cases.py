"""`*.console`: expressions as `console` shows them, so with every digit, and with their unknown and sensitive parts."""

import re
import tempfile
from functools import partial

from tests.conformance import expression_cases
from tests.conformance.expression_cases import failure_word, in_halves
from tests.conformance.workspace import Workspace

# Nothing is ever applied, so `local.unknown` is an unknown value of unknown type.
MODULE = """
resource "terraform_data" "u" {}
locals {
  unknown = terraform_data.u.output
  all = {
%s
  }
}
"""
# Beside the value: what is under its marks, whether it is certain not to be null, and whether it is sensitive.
VIEWS = "[for v in [%s\n] : [v, try(nonsensitive(jsonencode(v)), 0), nonsensitive(v == null), issensitive(v)]][0]"


def results_of(tool, expressions):
    """{expression: {shown, type}, or "error" (which can() catches), or "refused" (which it does not)}."""
    verdicts = dict(zip(expressions, _printed(tool, expressions, "can(%s\n)", "local.all"), strict=True))
    results = {text: "error" if verdict == "false" else verdict for text, verdict in verdicts.items()}
    valid = [text for text, verdict in verdicts.items() if verdict in ("true", "(known after apply)")]
    shown = _printed(tool, valid, VIEWS, "local.all")
    types = _printed(tool, valid, "(%s\n)", "type(local.all)")
    for text, views, type_ in zip(valid, shown, types, strict=True):
        results[text] = {"shown": views, "type": re.sub(r" |,(?= *[])}])|,$", "", type_)}
    return results


record = partial(expression_cases.record, results_of=results_of)
check = partial(expression_cases.check, results_of=results_of)


def _printed(tool, expressions, wrap, question):
    def run_batch(batch):
        with tempfile.TemporaryDirectory(prefix="conform-") as folder:
            workspace = Workspace(folder)
            entries = "\n".join(f"e{i:06} = {wrap % text}" for i, text in enumerate(batch))
            (workspace.folder / "main.tf").write_text(MODULE % entries, "utf-8")
            seen, printed = workspace.call(tool, "console", "-no-color", stdin=question + "\n")
        answers = re.split(r'\n +"?e\d{6}(?:" =|:) ', printed.rstrip().rpartition("\n")[0])[1:]
        if seen["exit"] != 0 or len(answers) != len(batch):
            return failure_word(seen["exit"] or 1)
        return [re.sub(r"\n +", " ", answer) for answer in answers]

    return in_halves(run_batch, expressions)
