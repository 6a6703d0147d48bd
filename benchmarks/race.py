"""Times the engine beside Terraform and OpenTofu on generated configurations, or on a folder of your own.

    python -m benchmarks.race [OPTIONS] (WORKLOAD:SIZE | FOLDER) ...

Every tool gets its own copy of the configuration and its default settings. Figures are whole-process seconds (the
median of --runs) and the peak memory of the largest process. "speed-up" is the faster reference's time over the
engine's. "cold plan" is the first plan after init, with empty caches. A step counts only if its result is right:
each is checked by its summary line. Linux charges a child with its parent's memory, so no figure is below this
process's own peak: put the cases with large files last.
"""

import argparse
import os
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks import backends, breadth, workloads
from benchmarks.cases import Case, Step, Workload

PEERS_SCRIPTS = Path(__file__).resolve().parent.parent / "tests" / "peers"
WORKLOADS: dict[str, Workload] = {each.__name__: each for each in (*workloads.WORKLOADS, *breadth.WORKLOADS)}
WORKLOADS |= {kind: partial(backends.fleet_in, kind) for kind in ("s3", "gcs", "pg", "http")}
# They would make Python compile its modules again, and write each line alone, on every run.
UNUSUAL_SETTINGS = ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")


class Figure(NamedTuple):
    seconds: float
    mebibytes: float


def timed(tool: list[str], step: Step, folder: Path, options: argparse.Namespace) -> Figure | None:
    """None if the step ran past the limit."""
    environment = {name: value for name, value in os.environ.items() if name not in UNUSUAL_SETTINGS}
    environment |= {"XDG_CACHE_HOME": str(folder / ".cache"), "TF_INPUT": "0"}
    command = tool + shlex.split(step.arguments)
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            process_group=0,
        )
        # The whole group, so that no plugin is left to slow the next run.
        timer = threading.Timer(options.limit, os.killpg, (process.pid, signal.SIGKILL))
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        if seconds >= options.limit:
            return None
        output.seek(0)
        text = re.sub(r"\x1b\[[0-9;]*m", "", output.read().decode(errors="replace"))
    if process.returncode or step.expected not in text:
        sys.exit(f"{text[-800:]}\n{tool[0]} {step.arguments[:80]}: wrong result, expected '{step.expected}'")
    return Figure(usage.ru_utime + usage.ru_stime if options.cpu else seconds, usage.ru_maxrss / 1024)


def write(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def run_once(tool: list[str], case: Case, options: argparse.Namespace) -> dict[str, Figure]:
    """A tool that runs past the limit ends there."""
    figures = {}
    with tempfile.TemporaryDirectory(prefix="race-") as name:
        for step in Step("", "init", files=case.files), *case.steps:
            write(Path(name), step.files)
            figure = timed(tool, step, Path(name), options)
            if figure is None:
                break
            figures[step.name] = figure
    return figures


def case_named(label: str, options: argparse.Namespace) -> Case:
    if os.path.isdir(label):
        case = breadth.folder(Path(label))
    else:
        workload, size = label.split(":")
        case = WORKLOADS[workload](int(size), Random(options.seed))
    names = [step.name for step in case.steps]
    return case._replace(steps=case.steps[: names.index(options.until) + 1]) if options.until in names else case


def race(label: str, tools: Mapping[str, list[str]], options: argparse.Namespace) -> dict[str, float]:
    """Print one case's lines, and give its speed-ups."""
    runs: dict[str, list[dict[str, Figure]]] = {name: [] for name in tools}
    for _ in range(options.runs):
        for name, tool in tools.items():
            runs[name].append(run_once(tool, case_named(label, options), options))
    ratios = {}
    for step in filter(None, (each.name for each in case_named(label, options).steps)):
        line, seconds = f"{label:16}{step:18}", {}
        for name in tools:
            if samples := [run[step] for run in runs[name] if step in run]:
                seconds[name] = statistics.median(each.seconds for each in samples)
                line += f"{seconds[name]:11.3f} s{max(each.mebibytes for each in samples):5.0f} MiB"
            else:
                line += f"{'unfinished':>22}"
        ours = seconds.pop("engine", float("inf"))
        if seconds:
            ratios[f"{label} {step}"] = ratio = min(seconds.values()) / ours
            line += f"{ratio:9.2f}x"
        print(line, flush=True)
    return ratios


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+", metavar="WORKLOAD:SIZE", help=", ".join(WORKLOADS))
    parser.add_argument("--engine", default=str(Path(sys.executable).parent / "engine"), help="the command to time")
    parser.add_argument("--references", default="terraform,tofu", help="comma-separated; empty for none")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--limit", type=float, default=300, help="seconds for one step")
    parser.add_argument("--until", help="the last step to run")
    parser.add_argument("--cpu", action="store_true", help="count CPU seconds, which a busy machine disturbs less")
    parser.add_argument("--goal", type=float, help="exit 1 if a speed-up is lower")
    return parser.parse_args()


def main() -> None:
    options = read_options()
    if not (os.environ.get("PEERS_OFFLINE") and os.environ.get("PEERS")):
        large = ["--large"] if any(case.startswith("aws") for case in options.cases) else []
        os.environ["PEERS"] = subprocess.check_output([PEERS_SCRIPTS / "install", *large], text=True).strip()
        os.execv(PEERS_SCRIPTS / "offline", ["offline", sys.executable, *sys.orig_argv[1:]])

    tools = {name: [f"{os.environ['PEERS']}/bin/{name}"] for name in options.references.split(",") if name}
    program, *arguments = shlex.split(options.engine)
    tools["engine"] = [os.path.abspath(shutil.which(program) or program), *arguments]
    print(f"{'':34}" + "".join(f"{name:>22}" for name in tools) + "  speed-up")
    with backends.SERVERS:
        ratios = {step: ratio for label in options.cases for step, ratio in race(label, tools, options).items()}
    if ratios:
        worst = min(ratios, key=ratios.__getitem__)
        print(f"lowest speed-up {ratios[worst]:.2f}x ({worst}), median {statistics.median(ratios.values()):.2f}x")
        if options.goal and ratios[worst] < options.goal:
            sys.exit(1)


if __name__ == "__main__":
    main()
