"""Paths over fixed data, where a step depends only on where it starts: a point that nears another's path follows it.

A first wave of points finds the modes and the ridges, so that most of the others reach a finished path within a step or
two. The steps that were computed make a forest, which `replay` then plays for all points at once. Lengths are in window
widths: the standard deviation of a Gaussian that smooths as much as the window.
"""

from dataclasses import dataclass

import numpy as np

from ...numerics import adjusted_rand_of_codes, compact, nearest_of, seeded, squared_lengths
from ...progress import MOST_WORK, Work
from ...run import StepState
from ...types import Bools, Floats, Ints
from ..merge_modes import find_leaders
from ..rules import EARLY_STEPS, LONG_STEP_LIMIT, SETTLED, STUDIED_ROWS, Rule
from .landmarks import Landmarks
from .tracks import Tracks

SMALLEST_WAVE = 128
_MOST_LANDMARKS = 10_000
"""In places whose paths give them. More would take longer to search than they save."""
_GROWTH = 8
_NEAREST = 0.25
_FARTHEST = 0.4
"""In bandwidths. It bounds the radius for joining a finished path, in a table where single paths can be made out."""
_FINE = 0.1
"""Paths that climb together meet within this, and a straight path is continued this far without a new sum."""
_STRAIGHT = 0.98
"""The cosine between two steps that count as straight."""
_MOST_SKIPPED = 30
_MOST_OUTLIERS = 1_500
_AGREED = 0.99
"""Where following agrees this well with moving, it is not worth seconds of work to move the rest."""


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
class Forest:
    """Step i goes from `starts[i]` to `targets[i]`, and is followed by step `onward[i]`. A last step follows itself."""

    starts: Floats
    targets: Floats
    windows: Floats
    """What `Rule.pull` found around each start."""
    onward: Ints

    @property
    def moves(self) -> Floats:
        return np.sqrt(squared_lengths(self.targets - self.starts))

    def last_steps(self) -> Ints:
        last = self.onward
        while not np.array_equal(further := last[last], last):
            last = further
        return last


@dataclass(frozen=True)
class Following:
    """When there were too many places to move, how many were, and how well following the nearest did in a trial."""

    n_moved: int
    n_tried: int
    agreement: float


class JoinedPaths:
    def __init__(self, start: StepState, rule: Rule, work: Work) -> None:
        self._start, self._rule, self._work = start, rule, work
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
        size = n_tried = self._care.first_wave if self._start.places.size < 2_000_000 else SMALLEST_WAVE
        done, landmarks, work = 0, None, self._work
        self._rule.attract_to(self._start.places, masses)
        while True:
            wave, before = order[done : done + size], work.spent
            self._climb(wave, landmarks)
            done += len(wave)
            if done == len(order):
                return
            work_a_place, is_first = (work.spent - before + 1) / len(wave), done == len(wave)
            if done <= _MOST_LANDMARKS:
                landmarks = self._landmarks(self._forest())
            if is_first:
                self._rule.roughen()
                work_a_place /= _GROWTH  # the first wave had no finished paths to join
            if (rest := len(order) - done) * work_a_place <= MOST_WORK / 2 or rest <= n_tried:
                size = rest
                continue
            size = min(_GROWTH * size, max(SMALLEST_WAVE, int((MOST_WORK - work.spent) / work_a_place)))
            if not is_first:
                trial, reach = self._try_following(order[:done], order[done : done + n_tried])
                done += n_tried
                if trial.agreement >= _AGREED or work.spent + size * work_a_place > MOST_WORK or size < len(wave):
                    self.following = trial
                    return self._follow(order[:done], order[done:], reach, landmarks)

    def _landmarks(self, forest: Forest) -> Landmarks | None:
        """The more rows a window holds, the less its step depends on where exactly it is, and the wider its radius."""
        rule, masses = self._rule, self._start.masses
        n_rows = (forest.windows if rule.window.k is None else rule.window.k) / masses.mean()
        radii = np.maximum(np.sqrt(n_rows / self._care.steady_rows), _NEAREST) * rule.widths(forest.windows)
        farthest = (
            _FARTHEST * np.clip(np.sqrt(len(masses) / (2 * STUDIED_ROWS)), 1, 2.5 if rule.is_smooth else 1) * rule.scale
        )
        radii = np.minimum(radii, farthest) + forest.moves / 2
        if not radii.any():
            return None
        return Landmarks(forest.starts, radii, self._clusters(forest), self._care.margin, rule.origin, self._work)

    def _try_following(self, guides: Ints, tried: Ints) -> tuple[Following, float]:
        """How well some places would have done by following the guides, and the farthest that they would have gone."""
        self._climb(tried, None)  # joining the guides' paths would make them agree
        places, clusters = self._start.places, self._clusters(self._forest())
        found, squared = nearest_of(places[tried], places[guides])
        own, followed = clusters[self.first[tried]], clusters[self.first[guides[found]]]
        agreement = adjusted_rand_of_codes(own, followed, np.ones(len(tried)))
        return Following(len(guides) + len(tried), len(tried), agreement), squared.max()

    def _follow(self, guides: Ints, rest: Ints, reach: float, landmarks: Landmarks | None) -> None:
        def nearest(rows: Ints, among: Ints) -> tuple[Ints, Floats]:
            found, squared = nearest_of(places[rows], places[among], lambda _: self._work.spend(0))
            return self.first[among[found]], squared

        places = self._start.places
        self.first[rest], squared = nearest(rest, guides)
        # The trial says nothing of outliers, which may be clusters of their own. So the farthest are moved too.
        far = np.flatnonzero(squared > reach)
        moved = rest[far[np.argsort(-squared[far])[: min(_MOST_OUTLIERS, len(guides))]]]
        if len(moved):
            self._climb(moved, landmarks)
            steps, to_moved = nearest(rest[far], moved)
            self.first[rest[far]] = np.where(to_moved < squared[far], steps, self.first[rest[far]])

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
                tracks = tracks or Tracks(len(wave), _FINE * self._width, self._rule.origin)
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
        is_moving = ~rule.is_at_rest(np.sqrt(squared_lengths(shifts)), windows, EARLY_STEPS)
        begins = ends = np.arange(len(here))
        part = Forest(here, targets, windows, begins + 1)
        if rule.is_smooth and earlier is not None:
            counts, ratios, arrives = _straight_ahead(shifts, earlier, is_moving, rule.widths(windows))
            if counts.any():
                part, ends = _continued(part, counts, ratios), (counts + 1).cumsum() - 1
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


def _straight_ahead(shifts: Floats, earlier: Floats, is_moving: Bools, widths: Floats) -> tuple[Ints, Floats, Bools]:
    """Where two short steps are in line, the next ones shrink by the same ratio (as in Aitken's extrapolation).

    How many steps that foretells, the ratio, and whether the path is then as good as at its mode.
    """
    shifts, earlier = shifts / widths[:, None], earlier / widths[:, None]
    moves, before = np.sqrt(squared_lengths(shifts)) + 1e-100, np.sqrt(squared_lengths(earlier)) + 1e-100
    along = np.einsum("ij,ij->i", shifts, earlier) / before
    ratios = (along / before).clip(0.01, 1 - 1e-9)
    to_rest = np.ceil(np.log(SETTLED / 10 / moves) / np.log(ratios)).clip(0)
    counts = np.minimum(np.minimum(_FINE // moves, to_rest), _MOST_SKIPPED)
    arrives = (counts == to_rest) & (moves * ratios < 10 * SETTLED * (1 - ratios))
    # Short of the mode, a slower drift takes over once the steps have shrunk about tenfold.
    counts = np.where(arrives, counts, np.minimum(counts, -2.3 // np.log(ratios)))
    counts *= is_moving & (along > _STRAIGHT * moves) & (counts > 1)
    arrives &= counts > 0
    return counts.astype(np.intp), ratios, arrives


def _continued(steps: Forest, counts: Ints, ratios: Floats) -> Forest:
    """Each step, followed by `counts` more along the same line."""
    origin = np.repeat(np.arange(len(counts)), counts + 1)
    later = np.arange(len(origin)) - ((counts + 1).cumsum() - counts - 1)[origin]
    ratios = ratios[origin]
    shrunk = ratios**later
    shifts = (steps.targets - steps.starts)[origin]
    targets = steps.targets[origin] + shifts * (ratios * (1 - shrunk) / (1 - ratios))[:, None]
    return Forest(targets - shifts * shrunk[:, None], targets, steps.windows[origin], np.arange(1, len(origin) + 1))
