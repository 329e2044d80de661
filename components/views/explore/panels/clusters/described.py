"""The top of the Clusters panel: what each cluster is, a box for its name, and the ways to keep the work."""

import json
from typing import Any

from dash import html

from meanshift_lab.components.analysis import MOST_CHARACTERS, NAMED, cluster_keys, cluster_names, descriptions
from meanshift_lab.components.model import RUN, SAVED, Request, clustering
from meanshift_lab.components.ui import Feed, action, attributes, charts, controls, hint, only_largest, palette_of, sets


def render(request: Request) -> dict[str, Any]:
    found, palette = clustering(request.during(0, 0.1)), palette_of(request)
    entries = [
        html.Li(
            [
                html.Div([charts.swatch(palette(cluster), str(cluster)), _name_box(cluster, key)]),
                html.Div([html.P(each.sentence), hint(each.also)]),
            ]
        )
        for cluster, (each, key) in enumerate(zip(descriptions(request), cluster_keys(request), strict=False))
    ]
    afresh = html.Div(html.Button("Cluster afresh, without the saved labels", **sets(afresh="1")))
    return {
        "descriptions.children": [
            html.Ul(entries),
            hint(only_largest(len(found.run.sizes))),
            afresh if found.method is SAVED else None,
        ]
    }


def _name_box(cluster: int, key: str) -> html.Span:
    """assets/page/names.mjs fills it. Were it drawn again after each name, the next would be lost while it is typed."""
    about = attributes(data_rename=key, aria_label=f"Name of cluster {cluster}")
    return controls.native_input(
        type="text", placeholder="Name it", maxlength=MOST_CHARACTERS, autocomplete="off", **about
    )


def render_names(request: Request) -> dict[str, Any]:
    """By the clusters' own keys, with the names that they take from a project or from similar clusters."""
    keys = cluster_keys(request)
    return {"names.value": json.dumps({keys[cluster]: name for cluster, name in cluster_names(request).items()})}


FEED = Feed("descriptions", RUN, ("descriptions.children",), render)
NAMES = Feed("names", NAMED, ("names.value",), render_names)


def card() -> html.Div:
    commands = [
        html.Button("Save project", **attributes(data_export="project")),
        html.Button("Report", **attributes(data_export="report")),
        action("Label another file", "pick-other"),
    ]
    title = [html.H3("What the clusters are"), hint("Each one's median, against that of all the other rows.")]
    heading = html.Div([html.Div(each, className="row") for each in (title, commands)], className="row heading")
    names = NAMES.layout(html.Data(id="names", value="{}"))
    return html.Div([heading, FEED.layout(html.Div(id="descriptions")), names], className="card")
