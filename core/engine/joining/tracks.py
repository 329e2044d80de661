"""The tracks that paths leave while they climb together, so that a path which meets another's can stop there."""

from dataclasses import dataclass

import numpy as np

from ...numerics import cell_keys, squared_lengths
from ...types import Bools, Floats, Ints

_MOST_SLOTS = 2**18


@dataclass(frozen=True)
class Meeting:
    """What some paths found at their places. Each array has an entry for each path."""

    slots: Ints
    goes_on: Bools
    partner: Ints
    """The path here whose step it shares: itself if it goes on, or -1 if it has met an earlier step."""


class Tracks:
    """A hash table from each cell of a grid to the last step that began there. A collision only misses a meeting."""

    def __init__(self, n_paths: int, radius: float, origin: Floats) -> None:
        self._radius, self._origin = radius, origin
        size = min(2 ** (max(n_paths, 512).bit_length() + 2), _MOST_SLOTS)
        self._paths, self._steps, self._claims = np.full((3, size), -1)
        self._places = np.zeros((size, len(origin)))
        self._leaders = np.arange(n_paths)
        """The path that each has joined, or itself."""

    def meet(self, paths: Ints, places: Floats) -> Meeting:
        """Join each path to an earlier track near its place, or else to another path that is there now."""
        slots = cell_keys(places - self._origin, 1.5 * self._radius).view(np.int64) & len(self._paths) - 1
        others = self._paths.take(slots)
        others = np.where(self._is_near(self._places.take(slots, axis=0), places) & (others >= 0), others, paths)
        while ((further := self._leaders.take(others)) != others).any():
            others = further
        self._leaders[paths] = others
        # Of paths that would join each other's tracks, one has to go on.
        crosses = (others < paths) | ((others > paths) & (self._leaders.take(others) == others))
        own = np.arange(len(paths))
        self._claims[slots[~crosses]] = own[~crosses]
        partner = np.where(crosses, own, self._claims.take(slots))
        partner = np.where(self._is_near(places.take(partner, axis=0), places), partner, own)
        self._leaders[paths] = np.where(crosses, others, paths.take(partner))
        partner[crosses] = -1
        return Meeting(slots, partner == own, partner)

    def leave(self, meeting: Meeting, paths: Ints, places: Floats, steps: Ints) -> Ints:
        """Record the `steps` of the paths that went on from `places`. Gives the next step of each that was met."""
        onward = self._steps.take(meeting.slots)
        onward[meeting.goes_on] = steps
        slots = meeting.slots[meeting.goes_on]
        self._paths[slots], self._places[slots], self._steps[slots] = paths, places, steps
        return np.where(meeting.partner < 0, onward, onward.take(meeting.partner))

    def _is_near(self, first: Floats, second: Floats) -> Bools:
        return squared_lengths(first - second) <= self._radius**2
