"""Fitting the transforms to the chosen values, and naming the axes that they give."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import transforms
from ..column_patterns import Floats
from ..globe import are_degrees, globe
from ..limits import MAX_CLUSTERED_COLUMNS
from ..messages import listed, quoted
from ..transforms import Step

SCALED = {"standard": "standardised", "robust": "robustly scaled", "rows": "standardised by row", "sphere": "sphered"}
DIFFERENT_UNITS = 5.0
"""Past this ratio between two columns' standard deviations, the narrower one hardly affects distances."""
LARGEST_VALUE = 1e150
"""Squared distances overflow not far above this."""


@dataclass
class Fitted:
    """The values so far, with the steps that led to them and the names of their axes."""

    values: Floats
    weights: Floats | None
    axes: list[str]
    steps: list[Step]
    notes: list[str]

    def apply(self, step: Step) -> None:
        self.values = step.forward(self.values)
        self.steps.append(step)

    def take_logs(self) -> None:
        self.apply(step := transforms.logarithm(self.values, self.weights))
        named = list(zip(self.axes, step.cofactors, strict=True))
        if affected := [name for name, cofactor in named if cofactor]:
            self.notes.append(f"Arcsinh replaces the logarithm in {listed(affected)}, for zeros or negative values.")
        self.axes = [
            f"arcsinh({name}{f' / {cofactor:g}' * (cofactor != 1)})" if cofactor else f"log {name}"
            for name, cofactor in ((name, float(cofactor)) for name, cofactor in named)
        ]

    def place_on_globe(self, latitude: int) -> None:
        self.apply(globe(self.values, latitude, self.weights))
        self.axes = ["east (km)", "north (km)", "up (km)"][: self.values.shape[1]]

    def scale(self, scaling: str) -> None:
        if scaling == "rows":
            self.apply(transforms.row_scaling(self.values, self.weights))
        elif scaling != "none":
            self.apply(transforms.column_scaling(self.values, self.weights, robust=scaling == "robust"))
        is_wide = len(self.axes) > MAX_CLUSTERED_COLUMNS
        if is_wide:
            self.reduce()
        if scaling == "sphere":
            self.apply(transforms.sphering(self.values, self.weights))
        if scaling == "sphere" or (scaling in SCALED and not is_wide):
            self.axes = [f"{name} ({SCALED[scaling]})" for name in self.axes]

    def reduce(self) -> None:
        step, variances, total = transforms.principal_axes(self.values, self.weights, MAX_CLUSTERED_COLUMNS)
        self.apply(step)
        share = variances.sum() / total if total else 1.0
        held = "all" if share > 1 - 1e-9 else f"{min(share, 0.999):.1%}"
        self.notes.append(
            f"The {len(self.axes):,} columns are reduced to their leading principal axes, {len(variances)} in all, "
            f"which hold {held} of the variance."
        )
        self.axes = [f"principal axis {number}" for number in range(1, len(variances) + 1)]


def unnamed_coordinates(names: tuple[str, ...], values: Floats) -> tuple[int, int]:
    for north, east in ((0, 1), (1, 0)) if len(names) == 2 else ():
        if are_degrees(values[:, north], values[:, east]):
            return north, east
    raise ValueError(
        "The globe needs two columns in degrees: a latitude from -90 to 90, and a longitude from -180 to 360. "
        "Choose just those two, or another scaling."
    )


def globe_note(names: tuple[str, ...], pair: tuple[int, int], *, log: bool) -> str:
    north, east = (quoted(str(names[at])) for at in pair)
    others = [str(name) for at, name in enumerate(names) if at not in pair]
    unused = [listed(others)] * bool(others) + ["the logarithm"] * log
    without = f", without {' or '.join(unused)}" if unused else ""
    return f"The latitude {north} and the longitude {east} are clustered by distance on the globe, in km{without}."


def check_size(values: Floats, names: tuple[str, ...]) -> None:
    if (too_large := np.maximum(values.max(axis=0), -values.min(axis=0)) > LARGEST_VALUE).any():
        raise ValueError(
            f"{quoted(str(names[too_large.argmax()]))} has values beyond {LARGEST_VALUE:g}, too large for distances. "
            "Blank them if they mark missing values, or take the log."
        )


def automatic_scaling(values: Floats, weights: Floats | None, notes: list[str]) -> str:
    spreads = transforms.deviations(values, weights)[1]
    spreads = spreads[spreads > 0]
    if not len(spreads):
        return "none"
    ratio = spreads.max() / spreads.min()
    differ = ratio > DIFFERENT_UNITS
    if len(spreads) > MAX_CLUSTERED_COLUMNS:
        # Among hundreds of genes or pixels in one unit the extremes always differ, so a few columns must dominate.
        one_dominates = spreads.max() ** 2 > 0.1 * (spreads**2).sum()
        differ = one_dominates or np.quantile(spreads, 0.9) > DIFFERENT_UNITS * np.median(spreads)
    if differ:
        notes.append(f"The columns are standardised, because their spreads differ {ratio:,.0f}-fold.")
    return "standard" if differ else "none"
