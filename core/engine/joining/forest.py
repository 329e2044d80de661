"""The steps that were computed, each linked to the next, and their continuation where a path runs straight."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...numerics import squared_lengths
from ...types import Bools, Floats, Ints
from ..rules import SETTLED

_STRAIGHT = 0.98
"""The cosine between two steps that count as straight."""
_FORETOLD = 0.1
"""A straight path is continued for this many window widths without a new sum."""
_MOST_SKIPPED = 30


@dataclass(frozen=True)
class Forest:
    """Step i moves by `moves[i]` to `targets[i]`, and is followed by step `onward[i]`. A last step follows itself."""

    targets: Floats
    moves: Floats
    windows: Floats
    """What `Rule.pull` found where each step began."""
    onward: Ints

    def last_steps(self) -> Ints:
        last = self.onward
        while not np.array_equal(further := last[last], last):
            last = further
        return last

    def starts(self, places: Floats, first: Ints) -> Floats:
        """A spot from which each step is taken, given the `first` step of some places, from which all others follow."""
        starts = np.empty(self.targets.shape)
        # Of the ways that lead to a step, the earliest is the path that it was computed for, so it is written last.
        leading = np.flatnonzero(self.onward != np.arange(len(self.onward)))[::-1]
        starts[first] = places
        starts[self.onward[leading]] = self.targets[leading]
        return starts

    def continued(self, shifts: Floats, counts: Ints, ratios: Floats) -> Forest:
        """Each step, followed by `counts` more along its shift, which shrink by its ratio."""
        origin = np.repeat(np.arange(len(counts)), counts + 1)
        later = np.arange(len(origin)) - ((counts + 1).cumsum() - counts - 1)[origin]
        ratios = ratios[origin]
        shrunk = ratios**later
        targets = shifts.take(origin, axis=0)
        targets *= (ratios * (1 - shrunk) / (1 - ratios))[:, None]
        targets += self.targets.take(origin, axis=0)
        return Forest(targets, self.moves[origin] * shrunk, self.windows[origin], np.arange(1, len(origin) + 1))


def straight_ahead(shifts: Floats, earlier: Floats, is_moving: Bools, widths: Floats) -> tuple[Ints, Floats, Bools]:
    """Where two short steps are in line, the next ones shrink by the same ratio (as in Aitken's extrapolation).

    How many steps that foretells, the ratio, and whether the path is then as good as at its mode.
    """
    shifts, earlier = shifts / widths[:, None], earlier / widths[:, None]
    moves, before = np.sqrt(squared_lengths(shifts)) + 1e-100, np.sqrt(squared_lengths(earlier)) + 1e-100
    along = np.einsum("ij,ij->i", shifts, earlier) / before
    ratios = (along / before).clip(0.01, 1 - 1e-9)
    to_rest = np.ceil(np.log(SETTLED / 10 / moves) / np.log(ratios)).clip(0)
    counts = np.minimum(np.minimum(_FORETOLD // moves, to_rest), _MOST_SKIPPED)
    arrives = (counts == to_rest) & (moves * ratios < 10 * SETTLED * (1 - ratios))
    # Short of the mode, a slower drift takes over once the steps have shrunk about tenfold.
    counts = np.where(arrives, counts, np.minimum(counts, -2.3 // np.log(ratios)))
    counts *= is_moving & (along > _STRAIGHT * moves) & (counts > 1)
    arrives &= counts > 0
    return counts.astype(np.intp), ratios, arrives
