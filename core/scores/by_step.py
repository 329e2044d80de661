"""The scores along a run's timeline."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..checks import EXACT_ROWS, as_weights
from ..kde import choose_bandwidth
from ..numerics import Scatter, cell_codes, centroids, count_observations, members, stratified_sample, totals
from ..progress import Progress, ignore_progress
from ..run import Run
from ..types import Floats, Ints
from .kde_entropy import entropy_at_unit_bandwidth
from .silhouette_sampled import SAMPLE_ROWS, plan_survey
from .silhouette_table import MeanDistances
from .step_groups import StepGroups

_PAIRS_A_STEP = 1_000_000
_COINCIDENT = 1e-3  # As a share of the entropy's bandwidth, or of the least gap between modes if that is smaller.


@dataclass(frozen=True, repr=False)
class StepScores:
    """The scores along a run's timeline.

    Attributes
    ----------
    steps : ndarray of int
        The steps that were scored.
    values : dict of ndarray
        "silhouette", "ch", "groups" and "ari" judge each step's groups on the original data. "silhouette_moved",
        "ch_moved" and "entropy" judge the moved points. A Silhouette is also NaN when the groups number tens of
        thousands.
    estimated_from : int or None
        About how many rows Silhouette, entropy and CH of the moved points rest on. None when they use every row.
    entropy_bandwidth : float
        The bandwidth of the density behind the entropy.

    Examples
    --------
    >>> run = core.mean_shift([0, 1, 2, 10, 11, 12], bandwidth=3, kernel="flat")
    >>> float(core.score_steps(run).values["silhouette_moved"][-1].round(6))
    1.0
    """

    steps: Ints
    values: dict[str, Floats]
    estimated_from: int | None
    entropy_bandwidth: float

    def __repr__(self) -> str:
        last = ", ".join(f"{name} {value:.4g}" for name, values in self.values.items() for value in values[-1:])
        return f"StepScores({len(self.steps)} steps; at the last: {last})"


class _MovedPoints:
    """The positions at one step, under the run's labels. Points that coincide are measured once."""

    def __init__(self, run: Run, weights: Floats) -> None:
        self._run = run
        self._n_observations = count_observations(weights)
        self._survey = plan_survey(run.labels, weights, pairs=_PAIRS_A_STEP)
        if self._survey is not None and len(self._survey.pool.rows) <= max(EXACT_ROWS, 2 * SAMPLE_ROWS):
            self.sample = self._survey.pool
        else:
            self.sample = stratified_sample(run.labels, weights, SAMPLE_ROWS, 0)
        self.bandwidth = choose_bandwidth(run.points[self.sample.rows], weights=self.sample.weights)
        self._origin = np.median(run.points[self.sample.rows], axis=0)
        modes = run.modes[:64] / self.bandwidth
        gaps = np.linalg.norm(modes[:, None] - modes, axis=2)
        self._cell = _COINCIDENT * gaps.min(initial=1, where=gaps > 0) / np.sqrt(run.points.shape[1])

    def advance(self, step: int) -> None:
        self._step = step
        if self._survey is not None:
            pool = self._survey.pool
            self._positions = self._run.positions(step, pool.rows)
            self._places = self._merge(self._positions, pool.stands_for, self._survey.groups)

    def entropy(self) -> float:
        if self._survey is not None and self.sample is self._survey.pool:
            places, masses, _ = self._places
        else:
            places, masses, _ = self._merge(self._run.positions(self._step, self.sample.rows), self.sample.stands_for)
        return entropy_at_unit_bandwidth(places, masses, resolution=1e-3) + places.shape[1] * np.log(self.bandwidth)

    def calinski_harabasz(self) -> float:
        if self._survey is None:
            return np.nan
        pool, groups = self._survey.pool, self._survey.groups
        masses = totals(groups, pool.stands_for)
        # A few members understate their cluster's spread, by the share of pairs that are a member with itself.
        pairs = masses**2 - np.bincount(groups, pool.stands_for * pool.weights)
        sampled_pairs = masses**2 - np.bincount(groups, pool.stands_for**2)
        widening = np.divide(pairs, sampled_pairs, out=np.ones(len(pairs)), where=(pairs > 0) & (sampled_pairs > 0))
        scatter = Scatter(self._positions, pool.stands_for * widening[groups]).merged(groups)
        return replace(scatter, masses=masses).calinski_harabasz(self._n_observations)

    def silhouette(self) -> float:
        survey = self._survey
        if survey is None or not 2 <= survey.groups.max() + 1 < self._n_observations:
            return np.nan
        places, masses, place_of = self._places
        groups = survey.groups[members(place_of)]
        probed, probe_of = np.unique(place_of[survey.probes.rows], return_inverse=True)
        table = MeanDistances(places, masses, groups, places[probed], resolution=self._cell)
        to_own, to_nearest = table.own_and_nearest(groups[probed])
        own_masses = table.masses[survey.groups[survey.probes.rows]]
        return float(survey.shares @ survey.values(to_own[probe_of], to_nearest[probe_of], own_masses))

    def _merge(self, positions: Floats, weights: Floats, within: Ints | None = None) -> tuple[Floats, Floats, Ints]:
        scaled = (positions - self._origin) / self.bandwidth
        codes = cell_codes(scaled, self._cell, within=within)
        return centroids(scaled, weights, codes), totals(codes, weights), codes


SCORES: dict[str, Callable[[StepGroups, _MovedPoints], float]] = {
    "entropy": lambda groups, moved: moved.entropy(),
    "ch": lambda groups, moved: groups.calinski_harabasz(),
    "ch_moved": lambda groups, moved: moved.calinski_harabasz(),
    "silhouette": lambda groups, moved: groups.silhouette(),
    "silhouette_moved": lambda groups, moved: moved.silhouette(),
    "groups": lambda groups, moved: groups.count(),
    "ari": lambda groups, moved: groups.adjusted_rand(),
}
_OF_MOVED = ("entropy", "ch_moved", "silhouette_moved")


def score_steps(
    run: Run,
    *,
    steps: ArrayLike | None = None,
    known: ArrayLike | None = None,
    names: Iterable[str] | None = None,
    progress: Progress = ignore_progress,
) -> StepScores:
    """Every score along a run's timeline.

    Parameters
    ----------
    run : Run
        From any method.
    steps : array_like of int, optional
        The steps to score, which are put in order. By default, all.
    known : array_like of int, optional
        Each row's known label as a code from 0, or -1 for none. It adds the score "ari".
    names : iterable of str, optional
        The scores to compute, among the keys of `StepScores.values`. By default, all. "ari" still needs `known`.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    StepScores
        A series for each score.

    Examples
    --------
    >>> run = core.mean_shift([0, 1, 2, 10, 11, 12], bandwidth=3, kernel="flat")
    >>> core.score_steps(run, steps=[0, 1]).values["groups"].tolist()
    [6.0, 2.0]
    >>> list(core.score_steps(run, names=["entropy", "ch"]).values)
    ['entropy', 'ch']
    """
    if not isinstance(run, Run):
        raise ValueError(f"Give a Run, not this {type(run).__name__}. Every other method's result has one as `run`.")
    wanted = set(SCORES if names is None else [names] if isinstance(names, str) else names)
    if unknown := wanted - set(SCORES):
        raise ValueError(f"There is no score {min(map(repr, unknown))}. Choose from {', '.join(SCORES)}.")
    chosen = np.arange(run.n_steps + 1) if steps is None else np.unique(np.asarray(steps))
    weights = as_weights(run.weights, len(run.points))
    codes = None if known is None else np.asarray(known)
    if codes is not None and (codes.shape != weights.shape or codes.dtype.kind not in "iu"):
        raise ValueError(f"Give a whole number as the known label of each of the {len(weights)} rows, or -1 for none.")
    codes = None if codes is None else codes.astype(np.intp)
    groups, moved = StepGroups(run, weights, codes), _MovedPoints(run, weights)
    values = {name: np.empty(len(chosen)) for name in SCORES if name in wanted and (name != "ari" or known is not None)}
    of_moved = values.keys() & _OF_MOVED
    for index, step in enumerate(chosen.tolist()):
        # Where centres take the rows anew at each step, the groups do not only merge, and the rows never move.
        is_reassigned = index > 0 and run.window(step).statistic == "assign"
        if is_reassigned:
            groups = StepGroups(run, weights, codes)
        elif of_moved:
            moved.advance(step)
        if len(of_moved) < len(values):
            groups.advance(step)
        for name, series in values.items():
            progress(index / len(chosen))
            series[index] = series[0] if is_reassigned and name in of_moved else SCORES[name](groups, moved)
    n_sampled = len(moved.sample.rows)
    return StepScores(chosen, values, n_sampled if n_sampled < np.count_nonzero(weights) else None, moved.bandwidth)
