"""Reporting progress, which is also how a job is cancelled, and counting work.

Work is estimated from the sizes of arrays, in units of about a nanosecond, so no result depends on the clock.
"""

import math
from collections.abc import Callable

Progress = Callable[[float], None]
"""Told the fraction of the work that is done. It stops the work by raising."""

_HALF_WAY = 1e9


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


class TooMuchWork(Exception):
    """The run costs about `excess` times what it may."""

    def __init__(self, excess: float) -> None:
        super().__init__(excess)
        self.excess = excess


class WorkBudget:
    def __init__(self, progress: Progress = ignore_progress) -> None:
        self._progress = progress
        self._spent = 0.0
        self.allow(math.inf, math.inf)

    def allow(self, at_once: float, in_all: float) -> None:
        """Set the limits, from here on, for one piece of work and for all of it."""
        self._at_once, self._ceiling = at_once, self._spent + in_all

    @property
    def is_running_out(self) -> bool:
        return self._ceiling - self._spent < _HALF_WAY / 2

    def announce(self, work: float) -> None:
        """Refuse a piece of work that is too large, before it starts."""
        if work > self._at_once:
            raise TooMuchWork(work / self._at_once)

    def spend(self, work: float) -> None:
        self._spent += work
        # Nobody knows how many steps are left, so the fraction approaches 1 without reaching it.
        self._progress(self._spent / (self._spent + _HALF_WAY))
        if self._spent > self._ceiling:
            raise TooMuchWork(10.0)
