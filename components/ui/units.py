"""An axis that is labelled in the table's own units, though what is drawn on it is in the clustered units."""

from typing import Any

import numpy as np

from meanshift_lab import data
from meanshift_lab.components.ui import charts
from meanshift_lab.core.types import Floats

MOST_TICKS = 8


def own_units(prepared: data.Prepared, index: int, span: tuple[float, float]) -> dict[str, Any]:
    """The axis for one column of the points. `span` is the stretch of it that is in view."""
    if not prepared.is_columnwise:
        return charts.axis(charts.plain(prepared.axes[index]), fixedrange=False)
    name = charts.plain(prepared.columns[index])
    if not prepared.log:
        return charts.axis(name, fixedrange=False, units=[float(prepared.scale[index]), float(prepared.center[index])])
    kind = "arcsinh" if prepared.axes[index].startswith("arcsinh") else "log"
    ticks = _round_ticks(prepared, index, span)
    texts = [f"{value:,.9g}" for value in ticks.values()]
    return charts.axis(f"{name} ({kind} scale)", fixedrange=False, tickvals=list(ticks), ticktext=texts)


def _round_ticks(prepared: data.Prepared, index: int, span: tuple[float, float]) -> dict[float, float]:
    """Values by their place on the axis: the roundest first, then others wherever there is room."""

    def along(convert: Any, values: Floats) -> Floats:
        return convert(np.repeat(values[:, None], len(prepared.axes), axis=1))[:, index]

    length = (span[1] - span[0]) or 1.0
    low, high = span[0] - length / 4, span[1] + length / 4
    with np.errstate(all="ignore"):
        values = along(prepared.to_original, np.linspace(low, high, 60))
        powers = np.sign(values) * 10 ** np.log10(np.abs(values)).round()
        rounded = [float(f"{value:.{digits}g}") for digits in range(1, 9) for value in values]
        candidates = np.array([0, *powers, *rounded])
        places = along(prepared.from_original, candidates)
    ticks: dict[float, float] = {}
    for place, value in zip(places.tolist(), candidates.tolist(), strict=True):
        if low <= place <= high and all(abs(place - other) >= length / MOST_TICKS for other in ticks):
            ticks[place] = value
    return ticks
