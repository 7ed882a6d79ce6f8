"""Turn repeated measurements into a result with an interval."""

import math
import operator
import statistics
from collections.abc import Callable, Iterable

from result import Result

CONFIDENCE = 0.95
COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "at most": operator.le,
    "under": operator.lt,
    "at least": operator.ge,
}


def compute_interval(samples: Iterable[float]) -> tuple[float, float]:
    """Return the sign test's confidence interval for the median.

    Up to eight samples, that is their whole range.
    """
    ordered = sorted(samples)
    count = len(ordered)
    trimmed = 0
    while 2 * sum(math.comb(count, k) for k in range(trimmed + 2)) <= (1 - CONFIDENCE) * 2**count:
        trimmed += 1
    return ordered[trimmed], ordered[-1 - trimmed]


def judge_interval(interval: tuple[float, float], target: str) -> bool | None:
    """Return whether both ends meet a target such as "at most 10", or None if only one does."""
    comparison, _, limit = target.rpartition(" ")
    if not comparison:
        return None
    low, high = (COMPARISONS[comparison](end, float(limit)) for end in interval)
    return low if low == high else None


def summarize_samples(
    name: str, samples: Iterable[float], unit: str, target: str, method: str, headline: bool = False
) -> Result:
    """Return the median with its interval. An empty `target` means that there is none."""
    values = list(samples)
    interval = compute_interval(values)
    return Result(
        name,
        statistics.median(values),
        unit,
        target,
        judge_interval(interval, target),
        f"{method} Median of {len(values)} rounds.",
        headline,
        interval,
    )
