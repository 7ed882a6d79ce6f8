"""rcec run e2 and e3: their wall time, and the harness's share of their CPU time."""

import json
import subprocess
from pathlib import Path
from typing import Any

from interval import summarize_samples
from result import Result

ROUNDS = 3


def measure_times(rcec: Path, out: Path, experiment: str) -> dict[str, Any]:
    command = [str(rcec), "run", experiment, "--json", "--out", str(out)]
    times: dict[str, Any] = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["times"]
    return times


def measure(rcec: Path, work: Path) -> list[Result]:
    results = []
    for experiment in ("e2", "e3"):
        rounds = [measure_times(rcec, work / f"{experiment}-{n}", experiment) for n in range(ROUNDS)]
        name = experiment.upper()
        results += [
            summarize_samples(f"The whole of {name}", (times["wall_seconds"] for times in rounds), "s", "",
                              f"Wall time of {rounds[0]['builds']} builds and other commands."),
            summarize_samples(f"The harness's CPU time in {name}, against those commands'",
                              (100 * times["harness_cpu_seconds"] / times["build_cpu_seconds"] for times in rounds),
                              "%", "", "Those runs."),
        ]
    return results
