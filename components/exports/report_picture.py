"""The report's picture: the places of its dots and ticks, which the template draws as SVG."""

import html
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from meanshift_lab.components.model import Request, clustering, dataset
from meanshift_lab.components.ui import MOST_CLUSTERS, charts, palette_of
from meanshift_lab.components.views.explore.still import still_of
from meanshift_lab.components.words import count, sentences
from meanshift_lab.core.types import Floats

MOST_DRAWN = 4000
LEFT, RIGHT, TOP, BOTTOM = 70, 710, 10, 380
"""The plot's edges within the picture."""
LEAST_TICKS = 4


@dataclass(frozen=True)
class _Axis:
    """A Plotly axis, laid along a stretch of the picture."""

    options: dict[str, Any]
    low: float
    high: float
    start: float
    end: float

    @classmethod
    def around(cls, values: Floats, options: dict[str, Any], start: float, end: float) -> "_Axis":
        low, high = charts.bulk_range(values)
        margin = 0.04 * (high - low) or max(1.0, abs(low) * 1e-6)
        return cls(options, low - margin, high + margin, start, end)

    def pixels(self, values: Any) -> Any:
        return np.round(self.start + (values - self.low) / (self.high - self.low) * (self.end - self.start), 1)

    @property
    def title(self) -> str:
        return html.unescape(self.options["title"]["text"] or "")

    @property
    def ticks(self) -> list[tuple[float, str]]:
        places, texts = self.options.get("tickvals"), self.options.get("ticktext", ())
        if places is None:
            scale, shift = self.options.get("units", (1, 0))
            low, high = self.low * scale + shift, self.high * scale + shift
            step = self.options.get("dtick") or _round_down((high - low) / LEAST_TICKS)
            values = step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
            places, texts = (values - shift) / scale, [f"{value:z,.10g}" for value in values]
        return [(self.pixels(at), text) for at, text in zip(places, texts, strict=True) if self.low <= at <= self.high]


def _round_down(step: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(step))
    return power * next((each for each in (5, 2) if power * each <= step), 1)


def picture(request: Request) -> dict[str, Any]:
    still, palette, n_rows = still_of(request, MOST_DRAWN), palette_of(request), len(clustering(request).run.labels)
    across, up = still.places.T
    x = _Axis.around(across, still.layout["xaxis"], LEFT, RIGHT)
    y = _Axis.around(up, still.layout["yaxis"], BOTTOM, TOP)
    is_in_view = (across >= x.low) & (across <= x.high) & (up >= y.low) & (up <= y.high)
    pixels = np.column_stack([x.pixels(across), y.pixels(up)])[is_in_view]
    codes = np.minimum(still.labels, MOST_CLUSTERS)[is_in_view]
    groups = []
    for cluster in np.unique(codes).tolist():
        own = pixels[codes == cluster]
        # The middle of a ring is no part of it, so the number stands at the row nearest the middle.
        middle = own[np.abs(own - np.median(own, axis=0)).sum(axis=1).argmin()]
        number_at = middle.tolist() if cluster < MOST_CLUSTERS else None
        groups.append({"cluster": cluster, "colour": palette(cluster), "dots": own.tolist(), "number_at": number_at})
    n_outside = int((~is_in_view).sum())
    caption = sentences(
        "Each dot is a row." if len(across) == n_rows else f"The dots are {len(across):,} of the {n_rows:,} rows.",
        "The picture is flat, so clusters that overlap here may be apart in other directions."
        * (len(dataset(request).prepared.columns) > 2),
        f"{count(n_outside, 'far row is', 'far rows are')} out of view." if n_outside else "",
    )
    return {"x": x, "y": y, "groups": groups, "radius": 3.2 if len(across) < 1000 else 1.8, "caption": caption}
