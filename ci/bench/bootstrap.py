"""rcec bootstrap: what the harness adds to the stages' own time, on tcc."""

import json
import os
import re
import resource
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from interval import summarize_samples
from result import Result
from timing import run

ROOT = Path(__file__).resolve().parents[2]
RECIPE = ROOT / "configs/bootstrap/tcc.json"
ROUNDS = 3


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def bare_stage(steps: list[str], values: dict[str, str], source: Path, folder: Path) -> float:
    """The wall time of the steps alone, without the copy in which they run."""
    shutil.copytree(source, folder)
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C", "TZ": "UTC"}
    start = time.perf_counter()
    for step in steps:
        script = re.sub(r"\$(\$|[A-Z]+)", lambda name: (values | {"$": "$"})[name[1]], step)
        subprocess.run(["sh", "-ec", script], cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def bare_chain(recipe: dict[str, Any], parent: str) -> float:
    source = RECIPE.parent / recipe["source"]["path"]
    command = shlex.join(recipe["parents"][parent]["command"])
    # On the file system that rcec builds on.
    with tempfile.TemporaryDirectory() as scratch:
        stages = [Path(scratch, str(number)) for number in (1, 2, 3)]
        return bare_stage(recipe["first"], {"PARENT": command}, source, stages[0]) + sum(
            bare_stage(recipe["next"], {"STAGE": str(before)}, source, stage)
            for before, stage in zip(stages, stages[1:])
        )


def measure(rcec: Path, _work: Path) -> list[Result]:
    subprocess.run(["make", "--no-print-directory", "-C", ROOT, "tcc-source"], check=True)
    recipe = json.loads(RECIPE.read_text())
    parents = [name for name, parent in recipe["parents"].items() if parent.get("default", True)]

    wall, cpu = [], []
    for _ in range(ROUNDS):
        before = children_cpu_seconds()
        bare = sum(bare_chain(recipe, name) for name in parents)
        bare_cpu = children_cpu_seconds() - before
        held = run([rcec, "bootstrap", RECIPE, "-j1"], Path(tempfile.gettempdir()), status=0, limit=600)
        wall.append(100 * (held.seconds / bare - 1))
        cpu.append(100 * (held.cpu_seconds / bare_cpu - 1))

    def added(name: str, shares: list[float], method: str) -> Result:
        return summarize_samples(name, shares, "%", "under 10", method)

    return [
        added("What the harness adds to a bootstrap's stages", wall,
              f"Wall time of `rcec bootstrap -j1` on tcc from {len(parents)} parents, in turn with the same "
              f"steps run bare, which take {bare:.1f} s without their copies."),
        added("The same in a bootstrap's CPU time", cpu, "Those runs."),
    ]
