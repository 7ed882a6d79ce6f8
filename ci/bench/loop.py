"""rcec run beside a serial shell loop that makes the same builds."""

import json
import statistics
import subprocess
import time
from pathlib import Path

from interval import summarize_samples
from result import Result
from timing import Command

HERE = Path(__file__).resolve().parent
ROUNDS = 3
ROWS = [
    "gcc-O2-g c c gcc -O2 -g",
    "gcc-O2 c c gcc -O2",
    "clang-O2-g c c clang -O2 -g",
    "g++-O2-g c++ cpp g++ -O2 -g",
    "clang++-O2-g c++ cpp clang++ -O2 -g",
]


def timed(command: Command) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return time.perf_counter() - start, done.stdout


def one_round(rcec: Path, rows: list[str], out: Path) -> tuple[float, float]:
    """The seconds of the loop and of rcec, which must agree on every cell."""
    theirs, lines = timed([HERE / "serial-loop", HERE.parent.parent / "corpora", *rows])
    only = [f"--only={row.split()[0]}" for row in rows]
    ours, record = timed([rcec, "run", "--no-trace", "--repeat=1", "--json", *only, "--out", out])
    cells = [
        " ".join(cell[key] for key in ("configuration", "program", "pair", "verdict"))
        for cell in json.loads(record)["cells"]
    ]
    if sorted(cells) != sorted(lines.splitlines()):
        raise RuntimeError(f"the loop's verdicts are not those of {out}:\n{lines}")
    return theirs, ours


def against_loop(rcec: Path, rows: list[str], work: Path, size: str) -> Result:
    rounds = [one_round(rcec, rows, work / f"{size}-{n}") for n in range(ROUNDS)]
    theirs, ours = (statistics.median(side) for side in zip(*rounds))
    return summarize_samples(
        f"run's speed-up over a serial shell loop, {size}",
        (loop_seconds / rcec_seconds for loop_seconds, rcec_seconds in rounds),
        "x",
        "",
        f"{', '.join(row.split()[0] for row in rows)} with --no-trace --repeat=1, {ours:.1f} s, against "
        f"ci/bench/serial-loop, {theirs:.1f} s; wall time, with equal verdicts.",
    )


def measure(rcec: Path, work: Path) -> list[Result]:
    return [against_loop(rcec, ROWS[:1], work, "small"), against_loop(rcec, ROWS, work, "large")]
