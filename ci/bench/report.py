"""rcec report: its time, and the size of its pages, for a run of 10,000 cells."""

import json
import subprocess
import time
from pathlib import Path
from typing import Any

from interval import summarize_samples
from result import Result

CELLS = 10_000
RUNS = 5
MB = 1_000_000


def widened(record: dict[str, Any]) -> dict[str, Any]:
    """The run with its configurations repeated under new names."""
    copies = range(-(-CELLS // len(record["cells"])))
    configurations = [
        entry | {"name": f"{entry['name']}-{i}"} for i in copies for entry in record["configurations"]
    ]
    cells = [
        cell | {"configuration": f"{cell['configuration']}-{i}"}
        for i in copies
        for cell in record["cells"]
    ]
    return record | {"configurations": configurations, "cells": cells}


def seconds(command: list[str | Path], status: int = 0) -> list[float]:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, check=False)
        times.append(time.perf_counter() - start)
        if done.returncode != status:
            raise RuntimeError(f"{command} ended with {done.returncode}: {done.stderr.decode()}")
    return times


def measure(rcec: Path, work: Path) -> list[Result]:
    command: list[str | Path] = [rcec, "run", "--only", "gcc*", "--json", "--out", work / "seed"]
    seed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    path, out = work / "large.json", work / "report"
    path.write_text(json.dumps(widened(seed), indent=1, sort_keys=True))
    whole = seconds([rcec, "report", path, "--out", out])
    # A record of a newer format is refused as soon as it is parsed.
    newer = work / "newer.json"
    newer.write_text(path.read_text().replace('"format": 1,', '"format": 99,'))
    parsing = seconds([rcec, "report", newer], status=2)
    page, summary = ((out / name).stat().st_size / MB for name in ("report.html", "report.md"))
    subject = (
        f"A traced E1 run of gcc, repeated under new names to {CELLS:,} cells "
        f"({path.stat().st_size / MB:.0f} MB of JSON)"
    )
    return [
        summarize_samples("Report of 10,000 cells, in every format", whole, "s", "under 1", f"{subject}; wall time."),
        summarize_samples("Of that, parsing the record", parsing, "s", "",
                          "The same record, marked with a newer format, so that it is refused once parsed."),
        Result("Its page", page, "MB", "under 5", page < 5, "The size of report.html."),
        Result("Its Markdown", summary, "MB", "under 1 MiB", summary * MB < 2**20,
               "The size of report.md, against the limit of a job summary."),
    ]
