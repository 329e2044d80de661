"""Paths over fixed data, where a step depends only on where it starts: a point that nears another's path follows it.

A first wave of points finds the modes and the ridges, so that most of the others reach a finished path within a step or
two. The steps that were computed make a forest, which `replay` then plays for all points at once. Lengths are in window
widths: the standard deviation of a Gaussian that smooths as much as the window.
"""

from dataclasses import dataclass

import numpy as np

from ...numerics import adjusted_rand_of_codes, compact, seeded, squared_lengths
from ...progress import MOST_WORK, Work
from ...run import StepState
from ...types import Floats, Ints
from ..merge_modes import find_leaders
from ..rules import EARLY_STEPS, LONG_STEP_LIMIT, STUDIED_ROWS, Rule
from .following import nearest_guides
from .forest import Forest, straight_ahead
from .landmarks import Landmarks
from .tracks import Tracks

SMALLEST_WAVE = 128
_GROWTH = 8
_NEAREST = 0.25
_FARTHEST = 0.4
"""In bandwidths. It bounds the radius for joining a finished path, in a table where single paths can be made out."""
_MEETING = 0.1
"""Paths that climb together meet within this."""
_BRIEF = 1 / 8
"""This share of the most work, about a second, is not worth saving by letting rows follow others."""
_CHARTED_MARGIN = 0.4
"""In place of `_Care.margin`, once a second wave has charted the borders."""
_MOST_TRIED = 512


@dataclass(frozen=True)
class _Care:
    """How closely the borders of the basins are charted."""

    first_wave: int
    margin: float
    """A radius for joining is at most this share of the distance to a path that leads elsewhere."""
    steady_rows: float
    """The rows that a window must hold for its step to be much the same a width away."""


_SMOOTH = _Care(1024, 0.2, 25)
_EDGED = _Care(512, 0.3, 800)
"""Such a step jumps with each row that crosses the edge, so its borders are ragged however they are charted."""


@dataclass(frozen=True)
class Following:
    """When there were too many places to move, how many were, and how well some agree with being moved alone."""

    n_moved: int
    n_tried: int
    agreement: float


class JoinedPaths:
    def __init__(self, start: StepState, sources: StepState, rule: Rule, work: Work) -> None:
        self._start, self._source_masses, self._rule, self._work = start, sources.masses, rule, work
        rule.attract_to(sources.places, sources.masses)
        self._care = _SMOOTH if rule.is_smooth else _EDGED
        self._parts: list[Forest] = []
        self._n_steps = 0
        self._width = 0.0
        """Of a typical window."""
        self.first = np.full(len(start.places), -1)
        """The first step of each place."""
        self.following: Following | None = None
        self._climb_in_waves()
        self.forest = self._forest()

    def _climb_in_waves(self) -> None:
        # Heavy places go early, since an error costs most there. The order of the places leaves no trace of the rows'.
        masses = self._start.masses
        order = np.argsort(-masses / masses.max() / seeded().exponential(size=len(masses)))
        size = self._care.first_wave if self._start.places.size < 2_000_000 else SMALLEST_WAVE
        # The first wave has no finished paths to join, so its places cost more than later ones.
        work_a_place = self._work_of_climb(order[:size], None) / _GROWTH
        done, landmarks = size, self._landmarks(order[:size], self._care.margin)
        self._rule.roughen()
        # Following saves little unless most places can do it.
        allowed = MOST_WORK * (_BRIEF if len(order) > 4 * _GROWTH * size else 0.5)
        if len(order) > 2 * size and (len(order) - done) * work_a_place > allowed:
            done += min(int(np.clip(allowed / work_a_place, size, _GROWTH * size)), (len(order) - done) // 2)
            work_a_place = self._work_of_climb(order[size:done], landmarks)
            landmarks = self._landmarks(order[:done], _CHARTED_MARGIN)
            if (len(order) - done) * work_a_place > allowed:
                return self._follow(order[:done], order[done:], min(size, _MOST_TRIED), work_a_place, landmarks)
        return self._climb(order[done:], landmarks)

    def _work_of_climb(self, wave: Ints, landmarks: Landmarks | None) -> float:
        """Move the places, and give what one of them cost."""
        before = self._work.spent
        self._climb(wave, landmarks)
        return (self._work.spent - before + 1) / len(wave)

    def _landmarks(self, moved: Ints, margin: float) -> Landmarks | None:
        """The more rows a window holds, the less its step depends on where exactly it is, and the wider its radius."""
        rule, masses, forest = self._rule, self._source_masses, self._forest()
        n_rows = (forest.windows if rule.window.k is None else rule.window.k) / masses.mean()
        radii = np.maximum(np.sqrt(n_rows / self._care.steady_rows), _NEAREST) * rule.widths(forest.windows)
        farthest = (
            _FARTHEST * np.clip(np.sqrt(len(masses) / (2 * STUDIED_ROWS)), 1, 2.5 if rule.is_smooth else 1) * rule.scale
        )
        radii = np.minimum(radii, farthest) + forest.moves / 2
        if not radii.any():
            return None
        starts = forest.starts(self._start.places[moved], self.first[moved])
        return Landmarks(starts, radii, self._clusters(forest), margin, rule.origin, self._work)

    def _follow(self, guides: Ints, rest: Ints, n_tried: int, work_a_place: float, landmarks: Landmarks | None) -> None:
        """Move the most doubtful of the rest, as far as the work allows, and let the others follow a moved place."""
        tried = rest[:n_tried]
        self._climb(tried, None)
        own = self.first[tried]
        doubts = self._follow_nearest(rest, guides)
        doubtful = rest[np.argsort(-doubts, kind="stable")[: np.count_nonzero(doubts)]]
        moved, left = np.split(doubtful, [max(SMALLEST_WAVE, int(MOST_WORK / work_a_place))])
        self._climb(moved, landmarks)
        guides = np.concatenate([guides, moved])
        if len(left):
            self._follow_nearest(left, guides)
        clusters = self._clusters(self._forest())
        agreement = adjusted_rand_of_codes(clusters[own], clusters[self.first[tried]], np.ones(n_tried))
        self.first[tried] = own
        self.following = Following(len(np.union1d(guides, tried)), n_tried, agreement)

    def _follow_nearest(self, followers: Ints, guides: Ints) -> Floats:
        """Give each follower the path of its nearest guide, and say how doubtful that is."""
        places, clusters = self._start.places, self._clusters(self._forest())[self.first[guides]]
        nearest, doubts = nearest_guides(places[followers], places[guides], clusters, self._work)
        self.first[followers] = self.first[guides[nearest]]
        return doubts

    def _climb(self, wave: Ints, landmarks: Landmarks | None) -> None:
        """Move some places until each has joined another's path or come to rest."""
        here, paths, tracks = self._start.places[wave], np.arange(len(wave)), None
        exact_steps = EARLY_STEPS if len(self.first) <= STUDIED_ROWS else 0
        # Each point's next step is written to `links[slots]`.
        links, slots, earlier = self.first, wave, np.zeros(here.shape)
        for age in range(LONG_STEP_LIMIT):
            may_join = age >= exact_steps
            if landmarks and may_join:
                joined = landmarks.joined_by(here)
                is_free = joined < 0
                links[slots[~is_free]] = joined[~is_free]
                here, slots, earlier, paths = here[is_free], slots[is_free], earlier[is_free], paths[is_free]
            if not len(here):
                return
            if self._width and may_join:
                tracks = tracks or Tracks(len(wave), _MEETING * self._width, self._rule.origin)
                meeting = tracks.meet(paths, here)
                here, earlier, paths = here[meeting.goes_on], earlier[meeting.goes_on], paths[meeting.goes_on]
            part, begins, ends, shifts = self._step(here, earlier if may_join and age else None)
            steps = self._n_steps + begins
            links[slots] = tracks.leave(meeting, paths, here, steps) if tracks else steps
            links = part.onward
            links += self._n_steps
            self._parts.append(part)
            self._n_steps += len(links)
            slots = ends[is_moving := ends >= 0]
            here, earlier, paths = part.targets[slots], shifts[is_moving], paths[is_moving]

    def _step(self, here: Floats, earlier: Floats | None) -> tuple[Forest, Ints, Ints, Floats]:
        """A step from each place, or several if it is in line with the `earlier` one.

        With the steps come each place's first, its last or -1 if it has come to rest, and its shift if that was alone.
        """
        rule = self._rule
        targets, windows = rule.pull(here, EARLY_STEPS)
        self._width = self._width or float(np.median(rule.widths(windows)))
        shifts = targets - here
        moves = np.sqrt(squared_lengths(shifts))
        is_moving = ~rule.is_at_rest(moves, windows, EARLY_STEPS)
        begins = ends = np.arange(len(here))
        part = Forest(targets, moves, windows, begins + 1)
        if rule.is_smooth and earlier is not None:
            counts, ratios, arrives = straight_ahead(shifts, earlier, is_moving, rule.widths(windows))
            if counts.any():
                part, ends = part.continued(shifts, counts, ratios), (counts + 1).cumsum() - 1
                begins = ends - counts
                shifts[counts > 0] = 0
                is_moving &= ~arrives
        part.onward[ends] = ends
        return part, begins, np.where(is_moving, ends, -1), shifts

    def _forest(self) -> Forest:
        self._parts = [Forest(*map(np.concatenate, zip(*(vars(part).values() for part in self._parts), strict=True)))]
        return self._parts[0]

    def _clusters(self, forest: Forest) -> Ints:
        """The cluster that each step leads to, as far as the paths so far tell."""
        last = forest.last_steps()
        ends = np.flatnonzero(last == np.arange(len(last)))
        radii, support = self._rule.joining(np.ones(len(ends)), forest.windows[ends])
        leaders = find_leaders(forest.targets[ends], radii, support, self._rule.origin, self._work)
        return compact(leaders)[ends.searchsorted(last)]
