"""Scores of a run's groups on the original data. Groups only merge, so each step costs no more than its groups."""

import numpy as np

from ..checks import EXACT_ROWS
from ..numerics import Scatter, adjusted_rand_of_codes, common_cells, compact, count_observations, members, totals
from ..run import Run
from ..types import Floats, Ints
from .silhouette_sampled import FEWEST_MEMBERS, FEWEST_PROBES, Survey, plan_survey
from .silhouette_table import MeanDistances

_PAIRS = 8_000_000
_POOL_ROWS = 1600


class StepGroups:
    """The groups of one step, which `advance` takes to a later one."""

    def __init__(self, run: Run, weights: Floats, known: Ints | None) -> None:
        self._run, self._weights, self._step = run, weights, 0
        self._n_observations = count_observations(weights)
        self._members = np.flatnonzero(weights)
        self._weightless = np.flatnonzero(weights == 0)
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
            self._counts = totals(parent, self._counts)
            self._scatter = self._scatter.merged(parent)
            self._silhouette = None

    def count(self) -> float:
        """Like a run's clusters, the groups include those whose rows all have weight 0."""
        if not len(self._weightless):
            return len(self._members)
        return len(np.unique(self._run.groups(self._step, np.r_[self._members, self._weightless])))

    def calinski_harabasz(self) -> float:
        return self._scatter.calinski_harabasz(self._n_observations)

    def silhouette(self) -> float:
        if self._silhouette is None:
            is_defined = 2 <= len(self._members) < self._n_observations
            self._silhouette = self._measure_silhouette() if is_defined else np.nan
        return self._silhouette

    def adjusted_rand(self) -> float:
        """Against the known labels. Rows that share a group and a label are one weighted cell from then on."""
        if not len(self._cells):
            return np.nan
        groups, known = self._run.groups(self._step, self._cells), self._known[self._cells]
        cells = common_cells(groups, known)
        if cells.max() + 1 < len(cells):
            kept = members(cells)
            self._cells, groups, known = self._cells[kept], groups[kept], known[kept]
            self._cell_weights = totals(cells, self._cell_weights)
        return adjusted_rand_of_codes(compact(groups), known, self._cell_weights, np.arange(len(known)))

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
        n_probes = _PAIRS / (np.minimum(self._counts, FEWEST_MEMBERS).sum() + _POOL_ROWS)
        if self._surveyed is None:
            return self._n_rows <= EXACT_ROWS or bool(n_probes >= FEWEST_PROBES)
        return bool(min(n_probes, _POOL_ROWS, self._n_rows) > 3 * len(self._surveyed[0].shares))

    def _survey(self) -> None:
        run = self._run
        survey = plan_survey(compact(run.groups(self._step)), self._weights, pairs=_PAIRS, size=_POOL_ROWS)
        if survey is not None:
            pool = run.points[survey.pool.rows]
            self._surveyed = (
                survey,
                MeanDistances(pool, survey.pool.stands_for, survey.groups, pool[survey.probes.rows]),
            )
            self._pool_members = survey.pool.rows[members(survey.groups)]
            self._own = survey.groups[survey.probes.rows]
