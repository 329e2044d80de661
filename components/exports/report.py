"""The report: one HTML file with no script, which opens offline and prints. Jinja escapes every value in it."""

import math
from pathlib import Path
from typing import Any

from meanshift_lab.components.analysis import (
    BORDERLINE,
    breakdowns,
    cluster_names,
    descriptions,
    membership,
    ranked_columns,
    reading_lines,
    reason_of,
)
from meanshift_lab.components.exports.report_picture import picture
from meanshift_lab.components.model import SAVED, Request, clustering, dataset
from meanshift_lab.components.ui import MOST_CLUSTERS, only_largest, palette_of
from meanshift_lab.components.views.explore import summary
from meanshift_lab.components.views.explore.panels.clusters import categories
from meanshift_lab.components.views.explore.panels.clusters.compute import silhouettes
from meanshift_lab.components.views.explore.panels.trail.compute import interval_text, variance_frame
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

TEMPLATE = Path(__file__).with_name("report.html")
MOST_COLUMNS, COLUMNS_ACROSS = 12, 4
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
        picture=picture(request),
        spread=_spread(request.during(0.7, 1)),
        categories=[
            (categories.title_of(each), *categories.cells_of(each))
            for each in breakdowns(request)[: categories.MOST_COLUMNS]
        ],
        how_to_read_categories=categories.HOW_TO_READ,
        reading=reading_lines(source, lambda doubt: f"Taken as: {doubt.choices[0][1]}"),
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
    is_scaled = prepared.log or prepared.scaling != "none"
    notes = list(dict.fromkeys(row["notes"] for row in rows if row["notes"]))

    def sigmas(row: dict[Any, Any]) -> list[str]:
        interval = interval_text(row["trail_sigma_low"], row["trail_sigma_high"])
        note = str(notes.index(row["notes"]) + 1) if row["notes"] else ""
        return [amount(row["points"]), number(row["plain_sigma"]), number(row["trail_sigma"]), interval, note]

    def centres(some: list[str]) -> tuple[list[str], list[list[str]]]:
        cells = [[centre_and_deviation(row[f"centre: {name}"], row[f"sd: {name}"]) for name in some] for row in rows]
        return [*map(clipped, some)], cells

    return {
        "n_shown": len(names),
        "n_columns": len(prepared.columns),
        "centres": [centres(names[at : at + COLUMNS_ACROSS]) for at in range(0, len(names), COLUMNS_ACROSS)],
        "sigmas": [*map(sigmas, rows)],
        "notes": notes,
        "units": ", in km" if prepared.scaling == "globe" else ", in the scaled units" * is_scaled,
    }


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
