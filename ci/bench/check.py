"""rcec check: its builds and its time beside reprotest, and what holding the inputs costs."""

import json
import os
import random
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from interval import judge_interval, summarize_samples
from result import Result

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "harness/tests/cases"
REPROTEST_LIMIT_S = 45
ROUNDS = 9
RESAMPLES = 1000
# The labels have one word for all noise, and reprotest has its own words for some inputs.
LABELS = {
    "pid": "nondeterministic", "random": "nondeterministic", "threads": "nondeterministic",
    "time": "clock", "locales": "locale",
    "domain_host": "hostname", "user_group": "user", "fileordering": "file-order", "num_cpus": "cpu-count",
}


@dataclass(frozen=True)
class Answer:
    causes: frozenset[str] | None  # None if there was no verdict
    seconds: float
    builds: int = 0
    in_bytes: bool = False


def labelled(names: list[str]) -> frozenset[str]:
    return frozenset(LABELS.get(name, name.replace("_", "-")) for name in names)


def ask_rcec(rcec: Path, project: Path, by_chance: bool, environment: dict[str, str], tolerated: list[str]) -> Answer:
    command = [str(rcec), "check", "--json", f"--repeat={20 if by_chance else 1}", "--artifacts", "out"]
    start = time.monotonic()
    done = subprocess.run([*command, "--", "sh", "build.sh"], cwd=project, env=environment, capture_output=True)
    seconds = time.monotonic() - start
    record = json.loads(done.stdout)
    confirmed = [c for c in record["causes"] if c["status"] == "confirmed" and c["input"] not in tolerated]
    causes = labelled([cause["input"] for cause in confirmed]) if done.returncode < 2 else None
    in_bytes = any(cause.get("proof", {}).get("value_in_bytes") for cause in confirmed)
    return Answer(causes, seconds, record["builds"], in_bytes)


def ask_reprotest(project: Path, environment: dict[str, str]) -> Answer:
    rustup = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    extra = {"TMPDIR": str(project.parent), "RUSTUP_HOME": rustup}
    command = ["reprotest", "--auto-build", "--no-diffoscope", "-c", "sh build.sh", ".", "out/*"]
    start = time.monotonic()
    with subprocess.Popen(
        command, cwd=project, env=environment | extra, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL, text=True, errors="replace", start_new_session=True,
    ) as child:
        try:
            output = child.communicate(timeout=REPROTEST_LIMIT_S)[0]
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGINT)  # lets it unmount what it mounted
            time.sleep(3)
            os.killpg(child.pid, signal.SIGKILL)
            output = ""
    seconds = time.monotonic() - start
    if "Observed unreproducibility" in output:
        names = output.split("Observed unreproducibility", 1)[1].splitlines()[1].split()
        return Answer(labelled(names), seconds)
    if "Not reproducible, even when" in output:
        return Answer(frozenset({"nondeterministic"}), seconds)
    return Answer(frozenset() if "Reproducible, even when" in output else None, seconds)


def compute_speedup(answers: list[tuple[Answer, Answer]]) -> float:
    return sum(theirs.seconds for _, theirs in answers) / sum(ours.seconds for ours, _ in answers)


def measure_cases(rcec: Path, work: Path) -> list[Result]:
    rows: list[tuple[frozenset[str], bool, Answer, Answer]] = []
    for path in sorted(CASES.glob("*/expect.json")):
        label = json.loads(path.read_text())
        if all(shutil.which(tool) for tool in label["needs"]):
            project = Path(shutil.copytree(path.parent / "src", work / path.parent.name / "src"))
            by_chance = label.get("by_chance", False)
            subprocess.run(["sh", "-ec", label.get("setup", ":")], cwd=project, check=True, capture_output=True)
            environment = os.environ | {"SOURCE_DATE_EPOCH": "1735689600"} | label.get("environment", {})
            if label.get("needs_unset_epoch"):
                del environment["SOURCE_DATE_EPOCH"]
            ours = ask_rcec(rcec, project, by_chance, environment, label.get("tolerated", []))
            rows.append((frozenset(label["causes"]), by_chance, ours, ask_reprotest(project, environment)))
    ours_right = sum(ours.causes == wanted for wanted, _, ours, _ in rows)
    theirs_right = sum(theirs.causes == wanted for wanted, _, _, theirs in rows)
    both = [(ours, theirs) for wanted, _, ours, theirs in rows if ours.causes == theirs.causes == wanted]
    speed = compute_speedup(both)
    generator = random.Random(1)
    resampled = sorted(compute_speedup(generator.choices(both, k=len(both))) for _ in range(RESAMPLES))
    interval = (resampled[RESAMPLES // 40], resampled[-1 - RESAMPLES // 40])
    single = [ours for wanted, by_chance, ours, _ in rows if len(wanted) == 1 and not by_chance]
    mean = statistics.mean(answer.builds for answer in single)
    most = max(answer.builds for answer in single if answer.in_bytes)
    cases = f"The {len(rows)} model-labelled projects of harness/tests/cases"
    return [
        Result("Projects with exactly the right causes", ours_right, f"of {len(rows)}", "all",
               ours_right == len(rows), f"{cases}; those that differ by chance with --repeat 20."),
        Result("The same for reprotest", theirs_right, f"of {len(rows)}", "", None,
               f"reprotest --auto-build --no-diffoscope, with {REPROTEST_LIMIT_S} s for each."),
        Result("check against reprotest", speed, "times faster", "at least 3", judge_interval(interval, "at least 3"),
               f"The summed wall time over the {len(both)} projects that both get right. The interval is that of "
               f"{RESAMPLES} resamples of those projects.", headline=True, interval=interval),
        Result("Builds for one cause, on average", mean, "builds", "at most 10", mean <= 10,
               f"The {len(single)} projects with one cause that does not come by chance."),
        Result("Builds for one cause whose value is in the bytes, at most", most, "builds", "at most 8",
               most <= 8, "Those of them in which rcec finds the input's value in the output."),
    ]


def bare_seconds(project: Path, script: str) -> float:
    copy = shutil.copytree(project, project.with_name("bare"))
    start = time.monotonic()
    subprocess.run(["sh", "-c", script], cwd=copy, check=True, stdout=subprocess.DEVNULL)
    seconds = time.monotonic() - start
    shutil.rmtree(copy)
    return seconds


def held_seconds(rcec: Path, project: Path, artifact: str, script: str) -> float:
    """The mean of two held builds, copying and hashing included."""
    replay = [str(rcec), "check", "--replay", "held/held", "-j1", "--json", "--artifacts", artifact]
    start = time.monotonic()
    done = subprocess.run([*replay, "--", "sh", "-c", script], cwd=project, capture_output=True)
    seconds = time.monotonic() - start
    if "replayed" not in json.loads(done.stdout):
        raise RuntimeError(f"the held build failed: {done.stdout!r}")
    return seconds / 2


def held_percent(rcec: Path, project: Path, artifact: str, script: str) -> tuple[list[float], str]:
    """How much slower a held build is in each round, and the method in words.

    A machine's speed drifts, so held builds are set against the bare ones before and after them.
    """
    bare = [bare_seconds(project, script)]
    percents: list[float] = []
    for _ in range(ROUNDS):
        held = held_seconds(rcec, project, artifact, script)
        bare.append(bare_seconds(project, script))
        percents.append(100 * (held / statistics.mean(bare[-2:]) - 1))
    return percents, f"{statistics.median(bare):.1f} s when bare. Two held builds between two bare ones."


def measure_holding(rcec: Path, work: Path) -> list[Result]:
    project = work / "project"
    for name in ("harness", "report-gen", "ci", "docs/schema"):
        shutil.copytree(ROOT / name, project / name, ignore=shutil.ignore_patterns("tests"))
    shutil.copy(ROOT / "Makefile", project)
    compiling, method = held_percent(rcec, project, "build/rcec", "MAKEFLAGS= make -j$(nproc) CFLAGS=-g")
    spawning, _ = held_percent(rcec, project, "out", "for i in $(seq 1000); do sed -n 1p Makefile; done >out")
    return [
        summarize_samples("A held build against a bare one", compiling, "% slower", "at most 10",
                          f"rcec's own build, unoptimised, on all cores, {method}"),
        summarize_samples("The same for a script of very short commands", spawning, "% slower", "",
                          "1,000 runs of sed, the worst case: each program that starts is stopped about ten times."),
    ]


def measure(rcec: Path, _work: Path) -> list[Result]:
    # Outside the checkout, whose ignore rules and history are no part of these projects.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        return measure_holding(rcec, Path(folder)) + measure_cases(rcec, Path(folder))
