"""What every benchmark reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """One measured figure. `met` is None where there is no target, or it could not be judged."""

    name: str
    value: float
    unit: str
    target: str
    met: bool | None
    method: str
    headline: bool = False  # the README repeats it
    interval: tuple[float, float] | None = None
