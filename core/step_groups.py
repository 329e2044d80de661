"""Scores of a run's groups on the original data. Groups only merge, so each step costs no more than its groups."""

import numpy as np

from .agreement import adjusted_rand_of_codes
from .inputs import Floats, Ints
from .mean_distances import MeanDistances
from .partitions import Scatter, compact, count_observations, members
from .run import Run
from .sampled_silhouette import EXACT_ROWS, FEWEST_MEMBERS, FEWEST_PROBES, SAMPLE_ROWS, Survey, plan_survey

_PAIRS = 8_000_000


class StepGroups:
    """The groups of one step, which `advance` takes to a later one."""

    def __init__(self, run: Run, weights: Floats, known: Ints | None) -> None:
        self._run, self._weights, self._step = run, weights, 0
        self._n_observations = count_observations(weights)
        self._members = np.flatnonzero(weights)
        self._n_rows = len(self._members)
        self._counts = np.ones(self._n_rows)
        self._scatter = Scatter(run.points, weights)
        if self._n_rows < len(weights):
            self._scatter = Scatter(run.points[self._members], weights[self._members])
        self._surveyed: tuple[Survey, MeanDistances] | None = None
        self._pool_members = self._own = self._members[:0]
        self._silhouette: float | None = None
        if known is not None:
            self._known = known
            self._cells = np.flatnonzero((known >= 0) & (weights > 0))
            self._cell_weights = weights[self._cells]

    def advance(self, step: int) -> None:
        self._step = step
        parent = compact(self._run.groups(step, self._members))
        if parent.max() + 1 < len(parent):
            self._members = self._members[members(parent)]
            self._counts = np.bincount(parent, self._counts).astype(np.float64)
            self._scatter = self._scatter.merged(parent)
            self._silhouette = None

    def count(self) -> float:
        return len(self._members)

    def calinski_harabasz(self) -> float:
        return self._scatter.calinski_harabasz(self._n_observations)

    def silhouette(self) -> float:
        if self._silhouette is None:
            self._silhouette = self._measure_silhouette() if 2 <= self.count() < self._n_observations else np.nan
        return self._silhouette

    def adjusted_rand(self) -> float:
        """Against the known labels. Rows that share a group and a label are one weighted cell from then on."""
        if not len(self._cells):
            return np.nan
        groups, known = compact(self._run.groups(self._step, self._cells)), self._known[self._cells]
        cells = compact(groups * (known.max() + 1) + known)
        kept = members(cells)
        self._cells = self._cells[kept]
        self._cell_weights = np.bincount(cells, self._cell_weights).astype(np.float64)
        return adjusted_rand_of_codes(groups[kept], known[kept], self._cell_weights)

    def _measure_silhouette(self) -> float:
        if self._is_worth_surveying():
            self._survey()
        if self._surveyed is None:
            return np.nan
        survey, table = self._surveyed
        parent = compact(self._run.groups(self._step, self._pool_members))
        table.merge(parent)
        self._pool_members, self._own = self._pool_members[members(parent)], parent[self._own]
        return float(survey.shares @ survey.values(*table.own_and_nearest(self._own), table.masses[self._own]))

    def _is_worth_surveying(self) -> bool:
        """Fewer groups need a smaller pool, which affords more probes: start afresh when it would be many more."""
        n_probes = _PAIRS / (np.minimum(self._counts, FEWEST_MEMBERS).sum() + SAMPLE_ROWS)
        if self._surveyed is None:
            return self._n_rows <= EXACT_ROWS or bool(n_probes >= FEWEST_PROBES)
        return bool(min(n_probes, SAMPLE_ROWS * 2, self._n_rows) > 3 * len(self._surveyed[0].shares))

    def _survey(self) -> None:
        run = self._run
        survey = plan_survey(compact(run.groups(self._step)), self._weights, pairs=_PAIRS, size=2 * SAMPLE_ROWS)
        if survey is not None:
            pool = run.points[survey.pool.rows]
            self._surveyed = (
                survey,
                MeanDistances(pool, survey.pool.stands_for, survey.groups, pool[survey.probes.rows]),
            )
            self._pool_members = survey.pool.rows[members(survey.groups)]
            self._own = survey.groups[survey.probes.rows]
