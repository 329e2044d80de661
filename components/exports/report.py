"""The report: one HTML file with no script, which opens offline and prints. Jinja escapes every value in it."""

import html
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from meanshift_lab import data
from meanshift_lab.components.analysis import (
    BORDERLINE,
    breakdowns,
    cluster_names,
    descriptions,
    membership,
    ranked_columns,
    reason_of,
)
from meanshift_lab.components.model import SAVED, Request, clustering, dataset
from meanshift_lab.components.ui import MOST_CLUSTERS, charts, only_largest, palette_of
from meanshift_lab.components.views.explore import summary
from meanshift_lab.components.views.explore.panels.clusters import categories
from meanshift_lab.components.views.explore.panels.clusters.compute import silhouettes
from meanshift_lab.components.views.explore.panels.trail.compute import interval_text, variance_frame
from meanshift_lab.components.views.explore.still import still_of
from meanshift_lab.components.words import (
    amount,
    centre_and_deviation,
    clipped,
    count,
    number,
    percent,
    score,
    sentences,
)
from meanshift_lab.core.types import Floats

TEMPLATE = Path(__file__).with_name("report.html")
MOST_DRAWN = 4000
MOST_COLUMNS = 4
MOST_NAMED_COLUMNS = 40
LEFT, RIGHT, TOP, BOTTOM = 70, 710, 10, 380
"""The plot's edges within the picture."""
SCALINGS = {
    "none": "The columns are clustered in their own units.",
    "standard": "Each column is standardised, so that all count alike.",
    "robust": "Each column is scaled by its median and its interquartile range.",
    "rows": "Each row is standardised, so that rows are compared by their correlation.",
    "sphere": "The columns are sphered, so that distances are Mahalanobis'.",
    "globe": "Distances are measured on the globe, in km.",
}


def report_html(request: Request) -> bytes:
    import jinja2  # only the report needs it

    found, source = clustering(request.during(0, 0.3)), dataset(request)
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        title=source.table.name,
        headline=summary.headline(found),
        size=f"{count(len(found.run.labels), 'row')} in {count(len(source.prepared.columns), 'column')}",
        verdict=_verdict(request.during(0.3, 0.5)),
        clusters=_clusters(request.during(0.5, 0.7)),
        only_largest=only_largest(len(found.run.sizes)),
        picture=_picture(request),
        spread=_spread(request.during(0.7, 1)),
        categories=[
            (categories.title_of(each), *categories.cells_of(each))
            for each in breakdowns(request)[: categories.MOST_COLUMNS]
        ],
        how_to_read_categories=categories.HOW_TO_READ,
        reading=_reading(source.table, source.prepared),
        method=_method(request),
    )
    return page.encode(errors="replace")


def _verdict(request: Request) -> str:
    found = clustering(request)
    why = reason_of(found) or summary.why_it_stopped(found.run)
    if len(found.run.sizes) < 2:
        return why
    mean, n_borderline = silhouettes(request).mean, int((membership(request).confidence < BORDERLINE).sum())
    return sentences(
        why,
        "" if math.isnan(mean) else f"The mean Silhouette is {score(mean)}, where 1 is far apart and 0 is touching.",
        f"{count(n_borderline, 'row lies', 'rows lie')} on a border between clusters." if n_borderline else "",
    )


def _clusters(request: Request) -> list[dict[str, Any]]:
    sizes, palette, names = clustering(request).run.sizes, palette_of(request), cluster_names(request)
    return [
        {
            "colour": palette(cluster),
            "label": palette.label(cluster),
            "title": f"{cluster} · {names[cluster]}" if cluster in names else f"Cluster {cluster}",
            "share": percent(sizes[cluster] / sizes.sum()),
            "description": description,
        }
        for cluster, description in enumerate(descriptions(request))
    ]


def _spread(request: Request) -> dict[str, Any]:
    rows, prepared = variance_frame(request).head(MOST_CLUSTERS).to_dict("records"), dataset(request).prepared
    names = ranked_columns(request)[:MOST_COLUMNS]
    notes = list(dict.fromkeys(row["notes"] for row in rows if row["notes"]))

    def sigmas(row: dict[Any, Any]) -> list[str]:
        interval = interval_text(row["trail_sigma_low"], row["trail_sigma_high"])
        note = str(notes.index(row["notes"]) + 1) if row["notes"] else ""
        return [amount(row["points"]), number(row["plain_sigma"]), number(row["trail_sigma"]), interval, note]

    return {
        "columns": [clipped(name) for name in names],
        "n_columns": len(prepared.columns),
        "centres": [
            [centre_and_deviation(row[f"centre: {name}"], row[f"sd: {name}"]) for name in names] for row in rows
        ],
        "sigmas": [*map(sigmas, rows)],
        "notes": notes,
        "units": ", in km"
        if prepared.scaling == "globe"
        else ", in the scaled units" * (prepared.log or prepared.scaling != "none"),
    }


def _reading(table: data.Table, prepared: data.Prepared) -> list[str]:
    def some(texts: list[str]) -> str:
        more = len(texts) - MOST_NAMED_COLUMNS
        return ", ".join(texts[:MOST_NAMED_COLUMNS]) + f" and {more:,} more" * (more > 0)

    used = set(prepared.columns)
    unused = [f"{clipped(each.name)} ({each.reason or 'by choice'})" for each in table.columns if each.name not in used]
    return [
        table.report.summary,
        *table.report.notes,
        *(f"{each.text} Taken as: {each.choices[0][1]}" for each in table.report.questions),
        f"Clustered: {some([clipped(name) for name in prepared.columns])}.",
        f"Not clustered: {some(unused)}." if unused else "No column was left out.",
        *prepared.notes,
        *([] if prepared.left_out else ["No row of data was left out."]),
    ]


def _method(request: Request) -> list[str]:
    found, source, weights = clustering(request), dataset(request), request.settings.weights
    steered = [name for name in found.method.steering if getattr(request.settings, name)]
    lines = [
        f"The method is “{found.title}”." + ("" if found.method is SAVED else f" {found.method.description}"),
        "The number of clusters was then changed by hand." if steered else "",
        sentences("Logarithms are taken first." if source.prepared.log else "", SCALINGS.get(source.prepared.scaling)),
        "" if weights is None else f"Rows are weighted by {source.frame.columns[weights]}.",
        found.run.approximation or "",
    ]
    return [line for line in lines if line]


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
            power = 10.0 ** math.floor(math.log10((high - low) / 4))
            step = self.options.get("dtick") or next(
                power * each for each in (5, 2, 1) if (high - low) / (power * each) >= 4
            )
            values = step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
            places, texts = (values - shift) / scale, [f"{value:z,.10g}" for value in values]
        return [(self.pixels(at), text) for at, text in zip(places, texts, strict=True) if self.low <= at <= self.high]


def _picture(request: Request) -> dict[str, Any]:
    still, palette, n_rows = still_of(request, MOST_DRAWN), palette_of(request), len(clustering(request).run.labels)
    across, up = still.places.T
    x = _Axis.around(across, still.layout["xaxis"], LEFT, RIGHT)
    y = _Axis.around(up, still.layout["yaxis"], BOTTOM, TOP)
    is_in_view = (across >= x.low) & (across <= x.high) & (up >= y.low) & (up <= y.high)
    pixels, codes = (
        np.column_stack([x.pixels(across), y.pixels(up)])[is_in_view],
        np.minimum(still.labels, MOST_CLUSTERS)[is_in_view],
    )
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
