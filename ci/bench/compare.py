"""Measure what the toolchain fingerprint adds to a run, and how `rcec compare` scales."""

import hashlib
import json
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from interval import summarize_samples
from result import Result
from timing import run

CONFIGURATIONS = ["gcc-O2-g", "gcc-O2", "clang-O2-g"]
ROUNDS = 9
NIGHTS = 30
COPIES = 8  # of each configuration, which makes a record with as many rows as E1 has


def run_cpu_seconds(rcec: Path, out: Path, options: list[str]) -> float:
    shutil.rmtree(out, ignore_errors=True)
    only = [f"--only={name}" for name in CONFIGURATIONS]
    return run([rcec, "run", "--repeat=1", *only, *options, "--out", out], out.parent, status=0).cpu_seconds


def bare_and_whole(rcec: Path, work: Path) -> tuple[float, float]:
    """Both run at once, since a machine's speed drifts by more than the fingerprint costs."""
    with ThreadPoolExecutor() as pool:
        bare = pool.submit(run_cpu_seconds, rcec, work / "bare", ["--no-fingerprint"])
        whole = pool.submit(run_cpu_seconds, rcec, work / "run", [])
    return bare.result(), whole.result()


def fingerprint_cost(rcec: Path, work: Path) -> Result:
    """Leaves a run with fingerprints in work/run."""
    rounds = [bare_and_whole(rcec, work) for _ in range(ROUNDS)]
    return summarize_samples(
        "fingerprint's share of a run",
        (100 * (whole - bare) / whole for bare, whole in rounds),
        "%",
        "under 5",
        f"CPU time of `rcec run` for {', '.join(CONFIGURATIONS)}, with and without "
        f"--no-fingerprint at once; a run takes {rounds[0][1]:.1f} s.",
    )


def write_nights(record_file: Path, work: Path) -> list[Path]:
    """Records in which every output and one folder of the toolchain change every night."""
    record = json.loads(record_file.read_text())
    for key, name in (("configurations", "name"), ("cells", "configuration")):
        record[key] = [
            entry | {name: f"{entry[name]}-{copy}"}
            for copy in range(COPIES)
            for entry in record[key]
        ]
    files = next(iter(record["toolchain_files"].values()))
    nights = [work / f"night-{night}.json" for night in range(NIGHTS)]
    for path in nights:
        digest = hashlib.sha256(path.name.encode()).hexdigest()
        files.update(dict.fromkeys(files, digest))
        for cell in record["cells"]:
            if "fingerprint" in cell:
                cell["fingerprint"]["sha256"] = digest
                for output in cell["outputs"]:
                    output["a"]["sha256"] = output["b"]["sha256"] = digest
        path.write_text(json.dumps(record, indent=1))
    return nights


def compare_cost(rcec: Path, nights: list[Path], work: Path) -> list[Result]:
    def cpu_seconds(count: int) -> float:
        return run([rcec, "compare", *nights[:count]], work).cpu_seconds

    rounds = [(cpu_seconds(NIGHTS // 10), cpu_seconds(NIGHTS)) for _ in range(ROUNDS)]
    method = f"CPU time; records of {nights[0].stat().st_size / 1e6:.1f} MB in which every row differs every night."
    return [
        summarize_samples(f"compare of {NIGHTS} runs", (many for _, many in rounds), "s", "", method),
        summarize_samples(
            "compare's growth for 10 times the runs", (many / few for few, many in rounds), "x", "at most 15", method
        ),
    ]


def measure(rcec: Path, work: Path) -> list[Result]:
    with tempfile.TemporaryDirectory(dir=work) as name:
        folder = Path(name)
        cost = fingerprint_cost(rcec, folder)
        return [cost, *compare_cost(rcec, write_nights(folder / "run/run.json", folder), folder)]
