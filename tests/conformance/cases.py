"""Finding case files and their recordings."""

import json
import re
from pathlib import Path

HERE = Path(__file__).resolve().parent
REFERENCES = ("terraform", "tofu")


def cases_in(path, suffixes=(".expr", ".console", ".scenario")):
    return [file for file in (sorted(path.rglob("*")) if path.is_dir() else [path]) if file.suffix in suffixes]


def title(case):
    return f"{case.parent.name}/{case.name}"


def references_of(case):
    only = re.search(r"^(?:# )?only: (\w+)$", case.read_text("utf-8"), flags=re.M)
    return (only[1],) if only else REFERENCES


def expressions_in(case):
    found = re.finditer(r"^\{\{\{\n(.*?)\n\}\}\}$|^([^#\n][^\n]*)$", case.read_text("utf-8"), flags=re.M | re.S)
    return list(dict.fromkeys(match[1] or match[2] for match in found))


def read_recording(case):
    return [json.loads(line) for line in case.with_suffix(".jsonl").read_text("utf-8").split("\n") if line]


def write_recording(case, steps):
    case.with_suffix(".jsonl").write_text("".join(json.dumps(step) + "\n" for step in steps), "utf-8")
