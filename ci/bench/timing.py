"""Time one command, and weigh its memory."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import asdict, dataclass
from pathlib import Path

MB = 1_000_000

Command = list[str | Path]


@dataclass(frozen=True)
class Usage:
    """What one run of a command took."""

    seconds: float
    cpu_seconds: float
    timed_out: bool


@dataclass(frozen=True)
class WeighedUsage(Usage):
    """The same, with the peak resident size of the command's largest process."""

    peak_bytes: int


def run(
    command: Command, work: Path, status: int = 1, limit: float = 120, folder: Path | None = None
) -> Usage:
    """Run a command that must end with `status`, unless it is stopped at the limit."""
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        start = time.perf_counter()
        with subprocess.Popen(
            command,
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"TMPDIR": scratch},
            start_new_session=True,
        ) as process:
            timer = threading.Timer(limit, os.killpg, (process.pid, signal.SIGKILL))
            timer.start()
            _, ending, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            timer.cancel()
    timed_out = seconds >= limit
    if not timed_out and os.waitstatus_to_exitcode(ending) != status:
        raise RuntimeError(f"{command} ended with {os.waitstatus_to_exitcode(ending)}")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, timed_out)


def weigh(
    command: Command, work: Path, status: int = 1, limit: float = 120, folder: Path | None = None
) -> WeighedUsage:
    """Run a command that must end with `status` within the limit.

    A child's peak starts at its parent's, so the small GNU time stands between this process and
    the command.
    """
    with tempfile.NamedTemporaryFile(dir=work) as peak:
        gauge: Command = ["time", "--quiet", "--format=%M", f"--output={peak.name}"]
        usage = run([*gauge, *command], work, status, limit, folder)
        if usage.timed_out:
            raise RuntimeError(f"{command} was stopped after {usage.seconds:.0f} s")
        return WeighedUsage(**asdict(usage), peak_bytes=int(peak.read()) * 1024)
