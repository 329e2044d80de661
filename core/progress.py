"""Reporting progress, which is also how a job is cancelled, and counting work.

Work is estimated from the sizes of arrays, in units of about a nanosecond, so no result depends on the clock.
"""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Told the fraction of the work that is done. It stops the work by raising."""

MOST_WORK = 8e9
"""A run that would cost more than this gives a coarser answer, and measures how good that is."""


class _Ignore:
    """The default `Progress`. It is an object so that `help` shows its name and not its address."""

    def __call__(self, fraction: float) -> None:
        pass

    def __repr__(self) -> str:
        return "ignore_progress"


ignore_progress: Progress = _Ignore()


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` for a stretch of a larger job."""
    return lambda fraction: progress(start + fraction * (end - start))


class Work:
    """Counts the work of a job whose length is not known, and reports it as progress."""

    def __init__(self, progress: Progress = ignore_progress) -> None:
        self._progress = progress
        self.spent = 0.0

    @property
    def fraction(self) -> float:
        """It approaches 1 without reaching it."""
        return self.spent / (self.spent + MOST_WORK / 8)

    def spend(self, work: float) -> None:
        self.spent += work
        self._progress(self.fraction)
