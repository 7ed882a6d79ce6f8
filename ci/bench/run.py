"""rcec run: what the harness, the repeats and the search for causes add to the compilers' own time."""

import json
import subprocess
from pathlib import Path
from typing import Any

from interval import summarize_samples
from result import Result

ROUNDS = 3


def measure_times(rcec: Path, out: Path, *options: str) -> dict[str, Any]:
    command = [str(rcec), "run", "e1", "--label", "reference", "--json", "--out", str(out), *options]
    record = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    times: dict[str, Any] = record["times"]
    times["core_seconds"] = times["wall_seconds"] * record["machines"][0]["cores"]
    times["cpu_seconds"] = times["build_cpu_seconds"] + times["harness_cpu_seconds"]
    return times


def measure(rcec: Path, work: Path) -> list[Result]:
    rounds = [measure_times(rcec, work / f"no-trace-{n}", "--no-trace") for n in range(ROUNDS)]
    whole = measure_times(rcec, work / "e1")
    return [
        summarize_samples(
            "E1's verdicts, over the compilers' own time",
            (100 * (times["core_seconds"] / times["build_cpu_seconds"] - 1) for times in rounds), "%", "at most 10",
            f"Wall time of the whole matrix with --no-trace, {rounds[0]['wall_seconds']:.0f} s, against the CPU time "
            f"of its {rounds[0]['builds']} builds divided by the cores.", headline=True),
        summarize_samples(
            "The harness's share of that CPU time",
            (100 * times["harness_cpu_seconds"] / times["cpu_seconds"] for times in rounds), "%", "under 3",
            "rcec, its supervisors and its sandboxes, against the total of those runs."),
        summarize_samples(
            "What the default repeats add",
            (100 * times["repeats"]["cpu_seconds"] / (times["cpu_seconds"] - times["repeats"]["cpu_seconds"])
             for times in rounds), "%", "at most 10",
            f"The CPU time of {rounds[0]['repeats']['builds']} repeats and their supervisors, against the rest."),
        summarize_samples(
            "E1 with its causes, against its verdicts alone",
            (whole["cpu_seconds"] / times["cpu_seconds"] for times in rounds), "x", "at most 2",
            f"The CPU time of one default run, of {whole['wall_seconds']:.0f} s and {whole['builds']} builds, "
            "against that of each of those runs."),
        Result("The harness's share in that default run", 100 * whole["harness_cpu_seconds"] / whole["cpu_seconds"],
               "%", "under 3", whole["harness_cpu_seconds"] < 0.03 * whole["cpu_seconds"],
               "One run. The builds that find causes and try remedies count as builds here."),
    ]
