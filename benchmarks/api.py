"""Times the Python API, in this process, on a workload that needs no `init`.

Run it as `python -m benchmarks.api WORKLOAD:SIZE ...`.
"""

import sys
import tempfile
import time
from pathlib import Path
from random import Random

import engine
from benchmarks.race import WORKLOADS, write

STEPS = (
    ("plan", "normal", False),
    ("apply", "normal", True),
    ("no-op plan", "normal", False),
    ("destroy", "destroy", True),
)


def time_steps(label: str) -> None:
    workload, size = label.split(":")
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), WORKLOADS[workload](int(size), Random(1)).files)
        for step, mode, applies in STEPS:
            began = time.perf_counter()
            with engine.Project(folder) as project:
                plan = project.plan(engine.PlanOptions(mode=mode))
                assert plan.has_changes == (step != "no-op plan")
                if applies:
                    project.apply(plan)
            print(f"{label:16}{step:18}{time.perf_counter() - began:8.3f} s", flush=True)


if __name__ == "__main__":
    for each in sys.argv[1:]:
        time_steps(each)
