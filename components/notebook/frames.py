"""The library's results as DataFrames."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from meanshift_lab import core, data
from meanshift_lab.core.types import Floats

Clustered: TypeAlias = core.Run | core.Auto | core.Clues | core.Fit
Origin: TypeAlias = pd.DataFrame | data.Prepared | None
"""What the points were taken from."""


def run_of(result: Clustered) -> core.Run:
    if not isinstance(result, Clustered):
        raise ValueError(f"Give a clustering method's result, or an estimator's run_, not a {type(result).__name__}.")
    return result if isinstance(result, core.Run) else result.run


@dataclass(frozen=True)
class Naming:
    """Gives positions their column names and units, and rows their index."""

    table: Origin
    columns: Sequence[str] | None = None
    """The names that the result has kept."""

    def positions(self, points: Floats, prefix: str = "") -> pd.DataFrame:
        if isinstance(self.table, data.Prepared):
            self._check("columns", len(self.table.axes), points.shape[1])
            return pd.DataFrame(self.table.to_original(points), columns=[f"{prefix}{n}" for n in self.table.columns])
        return self.by_axis(points, prefix)

    def by_axis(self, values: Floats, prefix: str = "") -> pd.DataFrame:
        """Values that stay in the clustered units."""
        if isinstance(self.table, data.Prepared):
            names = list(self.table.axes)
        else:
            given = [""] * values.shape[1] if self.table is None else self.table.columns
            names = data.unique_names(self.columns or given)
        self._check("columns", len(names), values.shape[1])
        return pd.DataFrame(values, columns=[prefix + name for name in names])

    def index(self, n_rows: int) -> pd.Index[Any]:
        if self.table is None:
            return pd.RangeIndex(n_rows)
        self._check("rows", len(self.table.index), n_rows)
        return self.table.index

    @staticmethod
    def _check(what: str, found: int, expected: int) -> None:
        if found != expected:
            raise ValueError(f"The table has {found:,} {what}, and the result {expected:,}. Give what was clustered.")


def _beside(own: dict[str, Any], *named: pd.DataFrame) -> pd.DataFrame:
    """A user's column keeps its name, and ours of the same name is numbered."""
    theirs = pd.concat(named, axis="columns")
    names = data.unique_names([*theirs.columns, *own])[theirs.shape[1] :]
    return pd.concat([pd.DataFrame(dict(zip(names, own.values(), strict=True))), theirs], axis="columns")


def _rows(result: Clustered, naming: Naming) -> pd.DataFrame:
    run = run_of(result)
    own: dict[str, Any] = {"cluster": run.labels}
    if isinstance(result, core.Auto):
        own["outlier"] = result.outliers
    if run.weights is not None:
        own["weight"] = run.weights
    return _beside(own, naming.positions(run.points)).set_index(naming.index(len(run.points)))


def _modes(result: Clustered, naming: Naming) -> pd.DataFrame:
    run = run_of(result)
    return _beside({"size": run.sizes}, naming.positions(run.modes)).rename_axis("cluster")


def _paths(result: Clustered, naming: Naming) -> pd.DataFrame:
    run = run_of(result)
    steps, rows = range(run.n_steps + 1), naming.index(len(run.points)).to_flat_index()
    positions = naming.positions(np.concatenate([run.positions(step) for step in steps]))
    frame = _beside({"cluster": np.tile(run.labels, len(steps))}, positions)
    return frame.set_index(pd.MultiIndex.from_product([steps, rows], names=["step", "row"]))


def _tree(best: core.Auto, _: Naming) -> pd.DataFrame:
    tree = best.tree
    columns = {"parent": tree.parents, "size": tree.sizes, "is_valley": tree.is_valley, "strength": tree.strengths}
    clusters = pd.Series({node: cluster for cluster, part in enumerate(best.parts) for node in part}, dtype="Int64")
    return pd.DataFrame(columns).assign(cluster=clusters).rename_axis("node")


def _rungs(best: core.Clues, _: Naming) -> pd.DataFrame:
    return pd.DataFrame(best.rungs).rename_axis("rung")


def _scores(scores: core.StepScores, _: Naming) -> pd.DataFrame:
    return pd.DataFrame(scores.values, index=pd.Index(scores.steps, name="step"))


def _candidates(sweep: core.Sweep, _: Naming) -> pd.DataFrame:
    frame = pd.DataFrame(sweep.candidates).set_index("value").rename_axis(sweep.over)
    is_stable = [any(each.low <= value <= each.high for each in sweep.stable) for value in frame.index]
    return frame.assign(stable=is_stable, best=[each is sweep.best for each in sweep.candidates])


def _windows(trail: core.Trail, naming: Naming) -> pd.DataFrame:
    def of(windows: Any) -> pd.DataFrame:
        own = {name: getattr(windows, name) for name in ("displacement", "raw_variance", "corrected_variance")}
        frame = _beside({"points": windows.counts, **own}, naming.positions(windows.centers))
        return frame.set_index(pd.Index(trail.radii))

    return pd.concat({"plain": of(trail.plain), "shared": of(trail.shared)}, names=["window", "radius"])


def _variances(measured: core.Variances, naming: Naming) -> pd.DataFrame:
    clusters, trails = measured.clusters, [cluster.trail for cluster in measured.clusters]
    own = {
        "points": [cluster.plain.count for cluster in clusters],
        "trail_sigma": [trail.sigma for trail in trails],
        "trail_sigma_low": [trail.interval[0] for trail in trails],
        "trail_sigma_high": [trail.interval[1] for trail in trails],
        "grouped_sigma": [cluster.grouped.sigma for cluster in clusters],
        "plain_sigma": [cluster.plain.sigma for cluster in clusters],
        "notes": [" ".join(trail.remarks) for trail in trails],
    }
    centres = naming.positions(np.array([trail.center for trail in trails]), "centre: ")
    sigmas = naming.by_axis(np.array([trail.column_sigmas for trail in trails]), "sigma: ")
    return _beside(own, centres, sigmas).set_index(pd.Index([each.label for each in clusters], name="cluster"))


_OF_A_RUN = {"rows": _rows, "modes": _modes, "paths": _paths}
FORMS: dict[type, dict[str, Callable[[Any, Naming], pd.DataFrame]]] = {
    core.Run: {**_OF_A_RUN},
    core.Auto: {**_OF_A_RUN, "tree": _tree},
    core.Clues: {**_OF_A_RUN, "rungs": _rungs},
    core.Fit: {**_OF_A_RUN},
    core.StepScores: {"scores": _scores},
    core.Sweep: {"candidates": _candidates},
    core.Trail: {"windows": _windows},
    core.Variances: {"variances": _variances},
}
"""For each kind of result, its forms by name. The first is the default."""


def to_frame(result: object, form: str | None = None, *, table: Origin = None) -> pd.DataFrame:
    """A result as a DataFrame, with the names of the columns that were clustered.

    Parameters
    ----------
    result : Run, Auto, Clues, Fit, StepScores, Sweep, Trail or Variances
        What a function of `core` returned.
    form : str, optional
        For clusters: "rows" (the default), "modes", "paths", Auto's "tree" or the "rungs" of CLUES.
    table : DataFrame or Prepared, optional
        What was clustered, which lends its index. With a `Prepared`, positions are in the table's own units.

    Returns
    -------
    pandas.DataFrame
        Indexed by what one of its rows is: a row, a cluster, a step and so on.

    Examples
    --------
    >>> run = core.mean_shift(pd.DataFrame({"age": [1, 2, 3, 40, 42]}), bandwidth=5, kernel="flat")
    >>> meanshift_lab.to_frame(run, "modes").round(6).to_dict("list")
    {'size': [3.0, 2.0], 'age': [2.0, 41.0]}
    """
    kind = type(result).__name__
    if (forms := FORMS.get(type(result))) is None:
        known = ", ".join(f"core.{each.__name__}" for each in FORMS)
        raise ValueError(f"This {kind} has no DataFrame form. These have: {known}. Of an estimator, give its run_.")
    if not isinstance(form, str | None) or (form is not None and form not in forms):
        raise ValueError(f"The forms of a {kind} are {', '.join(forms)}. Give what was clustered as table=.")
    holder = run_of(result) if isinstance(result, Clustered) else result
    return forms[form or next(iter(forms))](result, naming_of(table, getattr(holder, "columns", None)))


def naming_of(table: Origin, columns: Sequence[str] | None) -> Naming:
    if not isinstance(table, Origin):
        raise ValueError(f"The table must be a DataFrame, or what data.prepare returned, not a {type(table).__name__}.")
    return Naming(table, columns)
