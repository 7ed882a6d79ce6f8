"""Run the benchmarks, and write their record.

usage: main.py RCEC WORK RECORD [GROUP ...]

Each group is a module here with `measure(rcec, work)`. The groups that are not named keep the
results that the record already has.
"""

import dataclasses
import importlib
import json
import shutil
import subprocess
import sys
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

GROUPS = ["run", "loop", "audits", "diff", "check", "bootstrap", "compare", "report", "growth"]


def describe_machine(rcec: Path) -> list[dict[str, Any]]:
    doctor = subprocess.run([rcec, "doctor", "--json"], check=True, capture_output=True)
    machines: list[dict[str, Any]] = json.loads(doctor.stdout)["machines"]
    return machines


def measure_group(group: str, rcec: Path, work: Path) -> list[dict[str, Any]]:
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    rows = [
        {"group": group, **dataclasses.asdict(result)}
        for result in importlib.import_module(group).measure(rcec, work)
    ]
    for row in rows:
        if row["interval"] is None:
            del row["interval"]
        state = {True: "met", False: "MISSED", None: "?" if row["target"] else "-"}[row["met"]]
        print(f"{state:6} {group:8} {row['name']}: {row['value']:.4g} {row['unit']}", flush=True)
    return rows


def main(arguments: list[str]) -> int:
    groups = arguments[3:] or GROUPS
    if len(arguments) < 3 or not set(groups) <= set(GROUPS):
        print(f"{__doc__}\nThe groups are: {' '.join(GROUPS)}", file=sys.stderr)
        return 2
    rcec, work, path = (Path(argument).resolve() for argument in arguments[:3])
    record: dict[str, Any] = json.loads(path.read_text()) if path.exists() else {"results": []}
    record |= {
        "format": 1,
        "kind": "bench",
        "machines": describe_machine(rcec),
        "started": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    for group in groups:
        rows = [row for row in record["results"] if row["group"] != group]
        rows += measure_group(group, rcec, work / group)
        record["results"] = sorted(rows, key=lambda row: GROUPS.index(row["group"]))
        path.write_text(json.dumps(record, indent=1, sort_keys=True) + "\n")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
