"""rcec diff: against diffoscope and openssl, its memory, and how its time grows."""

import gzip
import io
import json
import random
import shutil
import statistics
import subprocess
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from interval import summarize_samples
from result import Result
from timing import MB, Command, run, weigh

RIVAL_LIMIT_SECONDS = 30
GROWTH = 8
ROUNDS = 11

# The kind of the true root of each pair, and the last name in its place where that is fixed.
TRUE_ROOTS: dict[str, tuple[str, str | None]] = {
    "beam": ("path", None),
    "deb": ("path", ".debug_line_str"),
    "elf_cxx": ("path", ".debug_line_str"),
    "elf_large": ("code", ".text"),
    "elf_rust": ("path", ".debug_str"),
    "elf_small": ("path", ".debug_line_str"),
    "static_library": ("path", ".debug_line_str"),
    "tar_gz": ("timestamp", "(mtime)"),
    "wasm": ("path", ".debug_str"),
    "zip_order": ("order", "(order)"),
}

Members = Callable[[int], Iterator[bytes]]


def diff_command(rcec: Path, pair: Path) -> Command:
    return [rcec, "diff", pair / "a", pair / "b"]


def is_explained(rcec: Path, pair: Path) -> bool:
    """Whether the true root comes first, in at most 25 lines."""
    command = diff_command(rcec, pair)
    text = subprocess.run(command, capture_output=True, check=False).stdout
    record = subprocess.run([*command, "--json"], capture_output=True, check=False).stdout
    root = json.loads(record)["roots"][0]
    kind, name = TRUE_ROOTS[pair.name]
    return root["kind"] == kind and name in (None, root["path"][-1]) and text.count(b"\n") <= 25


def against_diffoscope(rcec: Path, pairs: list[Path], work: Path) -> list[Result]:
    results = []
    ratios_by_pair = []
    for pair in pairs:
        ours = [run(diff_command(rcec, pair), work).seconds for _ in range(ROUNDS)]
        rival: Command = ["diffoscope", pair / "a", pair / "b"]
        runs = [run(rival, work, limit=RIVAL_LIMIT_SECONDS)]
        if runs[0].seconds < 2:
            runs += [run(rival, work) for _ in range(2)]
        how = "a lower bound, as diffoscope was stopped at" if runs[0].timed_out else "against"
        ratios_by_pair.append([runs[n % len(runs)].seconds / seconds for n, seconds in enumerate(ours)])
        results.append(
            summarize_samples(
                f"diff speed-up over diffoscope: {pair.name}",
                ratios_by_pair[-1],
                "x",
                "at least 10",
                f"Wall time, {statistics.median(ours) * 1000:.1f} ms; {how} "
                f"{statistics.median(usage.seconds for usage in runs):.2f} s, which {len(runs)} of the rounds measured.",
            )
        )
    overall = summarize_samples(
        "diff speed-up over diffoscope",
        (statistics.geometric_mean(ratios) for ratios in zip(*ratios_by_pair)),
        "x",
        "at least 100" if len(pairs) == len(TRUE_ROOTS) else "",
        f"Geometric mean over {len(pairs)} of the {len(TRUE_ROOTS)} pairs of ci/bench/make-pairs.",
        headline=True,
    )
    return [overall, *results]


def against_openssl(rcec: Path, pair: Path, work: Path) -> list[Result]:
    hashing: Command = ["openssl", "dgst", "-sha256", pair / "a", pair / "b"]
    turns = [(run(diff_command(rcec, pair), work), run(hashing, work, 0)) for _ in range(ROUNDS)]
    wall = (ours.seconds / theirs.seconds for ours, theirs in turns)
    cpu = (ours.cpu_seconds / theirs.cpu_seconds for ours, theirs in turns)
    name = f"diff time over that of hashing, {(pair / 'a').stat().st_size / MB:.0f} MB pair"
    method = "time against `openssl dgst -sha256 A B`, in alternating runs."
    return [
        summarize_samples(name, wall, "x", "at most 1.2", f"Wall {method}"),
        summarize_samples(f"{name}, CPU", cpu, "x", "", f"CPU {method}"),
    ]


def memory(rcec: Path, pair: Path, work: Path, name: str) -> Result:
    usage = weigh(diff_command(rcec, pair), work)
    beyond = (usage.peak_bytes - sum((pair / side).stat().st_size for side in "ab")) / MB
    return Result(
        f"diff memory beyond the mapped files, {name}",
        beyond,
        "MB",
        "under 100",
        beyond < 100,
        f"peak resident size less the size of both files; the run took {usage.seconds:.1f} s",
    )


def write_tar_pair(pair: Path, members: Members, gzipped: bool = False) -> Path:
    """Write the members of side 0 and side 1, with another mtime on each side."""
    pair.mkdir()
    for side, name in enumerate("ab"):
        # Level 0, so that the files are as large as their contents, and quick to write.
        with (
            gzip.open(pair / name, "wb", 0) if gzipped else open(pair / name, "wb") as file,
            tarfile.open(fileobj=file, mode="w", format=tarfile.GNU_FORMAT) as archive,
        ):
            for index, body in enumerate(members(side)):
                member = tarfile.TarInfo(f"folder-{index % 100}/member-{index}")
                member.size, member.mtime = len(body), 1_700_000_000 + side
                archive.addfile(member, io.BytesIO(body))
    return pair


def edited_noise(count: int, size: int) -> Members:
    """Random members. On side 1, a few bytes are inserted every 100 kB."""

    def members(side: int) -> Iterator[bytes]:
        noise = random.Random(1)
        for _ in range(count):
            yield (b"\1\2\3" * side).join(noise.randbytes(100_000) for _ in range(size // 100_000))

    return members


def short_texts(count: int) -> Members:
    return lambda side: (b"member %d\nside %d\n" % (index, side) for index in range(count))


def growth(
    rcec: Path, work: Path, name: str, unit: int, members: Callable[[int], Members]
) -> Result:
    seconds = []
    for scale in (unit, unit * GROWTH):
        pair = write_tar_pair(work / "growth", members(scale))
        seconds.append([run(diff_command(rcec, pair), work).cpu_seconds for _ in range(5)])
        shutil.rmtree(pair)
    return summarize_samples(
        f"diff time for {GROWTH} times the {name}",
        (large / small for small, large in zip(*seconds)),
        "x",
        f"at most {GROWTH * 1.5:g}",
        f"CPU time on tar files: {statistics.median(seconds[0]):.3f} s at {unit:,} "
        f"and {statistics.median(seconds[1]):.3f} s at {unit * GROWTH:,}.",
    )


def measure(rcec: Path, work: Path) -> list[Result]:
    """Every target of `rcec diff`. It needs about 5 GB of room under `work`."""
    work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work) as folder:
        work = Path(folder).resolve()
        subprocess.run([Path(__file__).with_name("make-pairs"), work / "pairs"], check=True)
        pairs = sorted((work / "pairs").iterdir())
        explained = sum(is_explained(rcec, pair) for pair in pairs)
        results = [
            Result(
                "diff pairs with the true root first, in 25 lines",
                explained,
                "pairs",
                f"all {len(pairs)}",
                explained == len(pairs),
                "the kind and place of the first root, on the pairs of ci/bench/make-pairs",
            )
        ]
        results += against_diffoscope(rcec, pairs, work)
        large = work / "pairs" / "elf_large"
        if large.exists():
            results += against_openssl(rcec, large, work)
            results.append(memory(rcec, large, work, "large library"))
        results.append(growth(rcec, work, "bytes", 25 * MB, lambda size: edited_noise(1, size)))
        results.append(growth(rcec, work, "members", 10_000, short_texts))
        huge = write_tar_pair(work / "huge", edited_noise(100, 10 * MB), gzipped=True)
        results.append(memory(rcec, huge, work, "two 1 GB tar.gz files"))
        return results
