"""Columns of text and class codes, broken down by cluster."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from meanshift_lab.components.analysis.traits import MOST_DESCRIBED
from meanshift_lab.components.model import RUN, Request, cached_on, clustering, dataset, row_weights
from meanshift_lab.components.words import cell_text
from meanshift_lab.core.numerics import totals
from meanshift_lab.core.types import Bools, Floats

BLANK = "(blank)"
MOST_VALUES = 1000
MOST_CODES = 12
"""A numeric column that is no measurement is broken down if it has at most this many values."""
_FALSE_ALARMS = 0.05
"""The chance that anything is called over-represented in a column that has nothing to do with the clusters."""
_LEAST_EXCESS, _LEAST_RATIO = 0.1, 2.0
"""In a large table trifles are significant, so a share must also exceed the other rows' by one of these."""


@dataclass(frozen=True)
class Breakdown:
    """One column. The arrays are clusters x values, and a gap counts as a value."""

    name: str
    values: list[str]
    """The commonest first."""
    shares: Floats
    elsewhere: Floats
    """The shares among the rows outside each cluster."""
    overall: Floats
    is_over: Bools
    association: float
    """The share of the clusters' entropy that the column explains, less what chance would."""

    def over_represented(self, cluster: int) -> list[int]:
        excess = (self.shares - self.elsewhere)[cluster]
        return sorted(np.flatnonzero(self.is_over[cluster]).tolist(), key=lambda value: -excess[value])

    def leading(self, most: int) -> list[int]:
        """The values worth a place in a table: each cluster's most over-represented, then the commonest."""
        marked = [value for cluster in range(len(self.shares)) for value in self.over_represented(cluster)[:1]]
        return sorted(list(dict.fromkeys([*marked, *range(len(self.values))]))[:most])


@cached_on(*RUN)
def breakdowns(request: Request) -> list[Breakdown]:
    """The column that goes most closely with the clusters comes first. Identifiers and dates have none."""
    source, run, weights = dataset(request), clustering(request).run, row_weights(request)
    n_clusters, found = min(len(run.sizes), MOST_DESCRIBED), []
    for position, column in enumerate(source.table.columns):
        request.progress(position / len(source.table.columns))
        is_used = column.name in source.prepared.columns or position == request.settings.weights
        if n_clusters < 2 or is_used or column.is_quantity or column.kind == "date":
            continue
        codes, values = pd.factorize(source.column(position), sort=True, use_na_sentinel=False)
        kept = weights > 0
        if 2 <= len(values) <= min(MOST_VALUES if column.kind == "text" else MOST_CODES, kept.sum() / 2):
            cells = np.minimum(run.labels[kept], n_clusters) * len(values) + codes[kept]
            table = totals(cells, weights[kept], (n_clusters + 1) * len(values)).reshape(-1, len(values))
            # Survey weights add no evidence, so the test counts Kish's effective number of rows.
            n_rows = weights[kept].sum() ** 2 / (weights[kept] ** 2).sum()
            found.append(
                _breakdown(column.name, [cell_text(each) or BLANK for each in values], table * (n_rows / table.sum()))
            )
    return sorted(found, key=lambda each: -each.association)


def _breakdown(name: str, values: list[str], table: Floats) -> Breakdown:
    """The table's last row holds the clusters that are not described."""
    order = np.argsort(-table.sum(axis=0), kind="stable")
    table = table[:, order]
    total, sizes, counts = table.sum(), table.sum(axis=1, keepdims=True), table.sum(axis=0)
    with np.errstate(all="ignore"):
        shares, elsewhere = table / sizes, (counts - table) / (total - sizes)
    # The G-test of each cell against the rest of the table, one-sided, with Bonferroni's correction.
    cells = sum(map(_x_log_x, (table, sizes - table, counts - table, total - sizes - counts + table)))
    margins = sum(map(_x_log_x, (sizes, total - sizes, counts, total - counts)))
    threshold = NormalDist().inv_cdf(_FALSE_ALARMS / table[:-1].size) ** 2
    is_large = (shares >= elsewhere + _LEAST_EXCESS) | (shares >= np.maximum(_LEAST_RATIO * elsewhere, _LEAST_EXCESS))
    is_over = is_large & (2 * (cells - margins + _x_log_x(total)) > threshold) & (table > 1.5)
    entropy = _x_log_x(total) - _x_log_x(sizes).sum()
    explained = entropy + _x_log_x(table).sum() - _x_log_x(counts).sum()
    by_chance = (np.count_nonzero(sizes) - 1) * (len(values) - 1) / 2
    association = float((explained - by_chance) / max(entropy, 1e-9))
    ordered = [values[at] for at in order]
    return Breakdown(name, ordered, shares[:-1], elsewhere[:-1], counts / total, is_over[:-1], association)


def _x_log_x(values: Floats) -> Floats:
    return values * np.log(np.maximum(values, 1e-300))
