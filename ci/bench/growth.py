"""Every command on a usual job and on ten times that: its time, and how time and memory grow."""

import json
import random
import shutil
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path

from interval import summarize_samples
from result import Result
from timing import MB, WeighedUsage, run, weigh

GROWTH = 10
MOST_GROWTH = 15
ROUNDS = 3
PROGRAMS = 25
RECIPE = Path(__file__).resolve().parents[2] / "configs/bootstrap/tiny.json"

# A command with its job, and what it took.
Timings = Iterator[tuple[str, WeighedUsage]]
Job = Callable[[Path, Path, int], Timings]


def write_assembler(work: Path, configurations: int) -> None:
    """A toolchain whose builds are so short that the harness is most of a run."""
    for index in range(PROGRAMS):
        folder = work / f"corpora/assembly/p{index}"
        folder.mkdir(parents=True)
        (folder / "p.s").write_text("".join(f"f{n}: nop\n" for n in range(10 + index)))
    row = {
        "corpus": "assembly",
        "seconds": 0.01,
        "command": ["as", "-g", "$FLAGS", "p.s", "-o", "p.o"],
        "outputs": ["p.o"],
        "remap": {"flags": ["--debug-prefix-map=$BUILD=."]},
    }
    rows = [row | {"name": f"as-{index}"} for index in range(configurations)]
    (work / "configs").mkdir()
    (work / "configs/as.json").write_text(json.dumps({"tool": "as", "configurations": rows}))


def write_files(top: Path, count: int, edited: bool = False) -> None:
    """Short texts, 1,000 to a folder. If they are edited, one in 100 has another line."""
    noise = random.Random(count)
    for index in range(count):
        path = top / f"d{index // 1000}/f{index}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{noise.random()}\n{edited and index % 100 == 0}\n")


def runs(rcec: Path, work: Path, scale: int) -> Timings:
    def timed(*words: str) -> WeighedUsage:
        return weigh([rcec, *words], work, status=0, limit=1200, folder=work)

    write_assembler(work, 2 * scale)
    timed("declare", "corpora/assembly")
    cells = 2 * scale * PROGRAMS * 4
    data = ["--configs=configs", "--corpora=corpora"]
    yield f"doctor, {2 * scale} configurations", timed("doctor", "--configs=configs")
    yield f"run, {cells // 2:,} traced cells", timed("run", *data, "--repeat=1", "--shard=1/2", "--out=one")
    timed("run", *data, "--repeat=1", "--shard=2/2", "--out=two")
    yield f"merge, {cells:,} cells", timed("merge", "one", "two", "--out=whole")
    yield f"bundle, {cells:,} cells", timed("bundle", "whole")
    yield f"report, {cells:,} cells", timed("report", "whole", "--out=report")
    yield f"compare, twice {cells:,} cells", timed("compare", "whole", "whole.tar.zst")


def trees(rcec: Path, work: Path, scale: int) -> Timings:
    count = 10_000 * scale
    write_files(work / "a", count)
    write_files(work / "b", count, edited=True)
    yield f"diff, {count:,} files", weigh([rcec, "diff", work / "a", work / "b"], work)
    yield f"declare, {count:,} files", weigh([rcec, "declare", work / "b"], work, status=0)
    script = f"mkdir out; cd out; {{ seq 2 {count // 10}; uname -n; }} | split -l 1 -a 4"
    yield (
        f"check, {count:,} files and {count // 10:,} artifacts",
        weigh([rcec, "check", "--artifacts=out", "--", "sh", "-c", script], work, limit=1200,
              folder=work / "a"),
    )


def bootstraps(rcec: Path, work: Path, scale: int) -> Timings:
    count = 1000 * scale
    source = work / "tiny"
    shutil.copytree(RECIPE.with_suffix(""), source)
    write_files(source, count)
    names = sorted(str(path.relative_to(source)) for path in source.rglob("*") if path.is_file())
    sums = "".join(f"{sha256((source / name).read_bytes()).hexdigest()}  {name}\n" for name in names)
    recipe = json.loads(RECIPE.read_text())
    recipe["source"]["sha256"] = sha256(sums.encode()).hexdigest()
    (work / "recipe.json").write_text(json.dumps(recipe))
    yield (
        f"bootstrap, tiny among {count:,} files",
        weigh([rcec, "bootstrap", work / "recipe.json"], work, status=0),
    )


def images(rcec: Path, work: Path, scale: int) -> Timings:
    size = 500 * MB * scale
    for side in "ab":
        with open(work / side, "wb") as image:
            for offset in range(0, size, 10 * MB):
                image.seek(offset)
                image.write(f"block {offset} of image {side}".encode())
            image.truncate(size)
    usage = weigh([rcec, "diff", work / "a", work / "b"], work)
    yield f"diff, sparse files of {size // MB:,} MB", usage


def at_scale(job: Job, rcec: Path, work: Path, scale: int) -> list[tuple[str, WeighedUsage]]:
    work.mkdir()
    timings = list(job(rcec, work, scale))
    shutil.rmtree(work)
    return timings


def describe(name: str, usage: WeighedUsage) -> str:
    return (
        f"{name.partition(', ')[2]}: {usage.seconds:,.2f} s, {usage.cpu_seconds:,.2f} s of CPU, "
        f"{usage.peak_bytes / MB:,.0f} MB"
    )


def growth(job: Job, rcec: Path, work: Path) -> Iterator[Result]:
    rounds = [
        list(zip(*(at_scale(job, rcec, work / "job", scale) for scale in (1, GROWTH)))) for _ in range(ROUNDS)
    ]
    for samples in zip(*rounds):
        ratios = (
            max(after.cpu_seconds / before.cpu_seconds, after.peak_bytes / before.peak_bytes)
            for (_, before), (_, after) in samples
        )
        usual, large = samples[0]
        yield summarize_samples(large[0], ratios, "x", f"at most {MOST_GROWTH}", f"{describe(*usual)}; {describe(*large)}.")


def measure(rcec: Path, work: Path) -> list[Result]:
    start = [1000 * run([rcec, "inputs"], work, status=0).seconds for _ in range(11)]
    return [
        *(result for job in (runs, trees, bootstraps, images) for result in growth(job, rcec, work)),
        summarize_samples("inputs", start, "ms", "", "It takes no input."),
    ]
