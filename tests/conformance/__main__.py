"""Hold an engine against what Terraform and OpenTofu do. README.md describes the commands and the case files."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.conformance import console_cases, expression_cases, scenario_cases
from tests.conformance.cases import HERE, REFERENCES, cases_in, title, write_recording
from tests.conformance.comparison import exit_first, fits, mismatch
from tests.conformance.tools import program, reference
from tests.conformance.workspace import Workspace, first_error
from tests.support.folder import ENGINE

KINDS = {".expr": expression_cases, ".console": console_cases, ".scenario": scenario_cases}


def record(case, _):
    steps, notes = KINDS[case.suffix].record(case)
    if steps is None:
        case.with_suffix(".jsonl").unlink(missing_ok=True)
    else:
        write_recording(case, steps)
    for note in notes:
        print(f"{title(case)}: {note}", flush=True)
    return ["not recorded" if steps is None else None]


def check(case, options):
    if not options.handover:
        verdicts = KINDS[case.suffix].check(case, options.engine)
    elif case.suffix == ".scenario" and scenario_cases.suits_handover(case, options.handover):
        verdicts = scenario_cases.check(case, options.engine, reference(options.handover))
    else:
        return []
    _show(title(case), verdicts, options)
    return verdicts


def versus(folder, options):
    plans = []
    for tool in reference("terraform"), options.engine:
        shutil.rmtree(folder / ".terraform", ignore_errors=True)
        (folder / ".terraform.lock.hcl").unlink(missing_ok=True)
        workspace = Workspace(folder)
        workspace.call(tool, "init")
        plans.append(workspace.step(tool, "plan"))
        if plans[0]["exit"] != 0:
            print(f"SKIP {folder.name}: Terraform cannot plan it: {first_error(workspace.transcript)}")
            return []
    wanted, got = plans
    wrong = [key for key in exit_first(wanted.keys() | got.keys()) if not fits(got.get(key), wanted.get(key))]
    _show(folder.name, [mismatch(key, wanted.get(key), got.get(key)) for key in wrong], options)
    if options.verbose and got["exit"] != 0:
        print(workspace.transcript)
    return [wrong[0] if wrong else None]


def _show(name, verdicts, options):
    for verdict in list(dict.fromkeys(filter(None, verdicts)))[: None if options.verbose else 3]:
        print(f"FAIL {name}:", verdict if options.verbose else verdict.partition("\n\n")[0], flush=True)


def _engine(command):
    first, *rest = shlex.split(command)
    return program(os.path.abspath(shutil.which(first) or first), *rest)


def main():
    actions = {"check": check, "record": record, "versus": versus}
    parser = argparse.ArgumentParser(prog="python -m tests.conformance", description=__doc__)
    parser.add_argument("verb", choices=actions)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--engine", type=_engine, default=program(ENGINE))
    parser.add_argument("--handover", choices=REFERENCES, help="take turns with this reference on one state")
    parser.add_argument("--verbose", action="store_true")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_intermixed_args()
    if options.verb != "check" and not options.paths:
        parser.error(f"{options.verb} needs a path")

    if not os.environ.get("PEERS_OFFLINE"):
        subprocess.run([HERE.parent / "peers/install"], check=True, stdout=subprocess.DEVNULL)
        os.execv(HERE.parent / "peers/offline", ["offline", sys.executable, *sys.orig_argv[1:]])

    paths = options.paths or [HERE]
    cases = paths if options.verb == "versus" else [case for path in paths for case in cases_in(path)]
    with ThreadPoolExecutor(options.jobs) as pool:
        results = pool.map(lambda case: actions[options.verb](case, options), cases)
        verdicts = [verdict for result in results for verdict in result]
    failed = sum(verdict is not None for verdict in verdicts)
    print(f"{len(verdicts) - failed} passed, {failed} failed")
    sys.exit(1 if failed or not verdicts else 0)


if __name__ == "__main__":
    main()
