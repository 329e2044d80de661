"""The top of the Clusters panel: what each cluster is, a box for its name, and the ways to keep the work."""

from typing import Any

from dash import html

from meanshift_lab.components.analysis import MOST_CHARACTERS, cluster_keys, descriptions, saved_names
from meanshift_lab.components.model import RUN, SAVED, Request, clustering
from meanshift_lab.components.ui import Feed, action, attributes, charts, controls, hint, only_largest, palette_of, sets


def render(request: Request) -> dict[str, Any]:
    found, palette, saved = clustering(request.during(0, 0.1)), palette_of(request), saved_names(request)
    entries = [
        html.Li(
            [
                html.Div([charts.swatch(palette(cluster), str(cluster)), _name_box(cluster, key, saved.get(key, ""))]),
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


def _name_box(cluster: int, key: str, saved: str) -> html.Span:
    """assets/page/names.mjs fills it. Were it drawn again after each name, the next would be lost while it is typed."""
    about = attributes(data_rename=key, data_saved=saved, aria_label=f"Name of cluster {cluster}")
    return controls.native_input(
        type="text", placeholder="Name it", maxlength=MOST_CHARACTERS, autocomplete="off", **about
    )


FEED = Feed("descriptions", RUN, ("descriptions.children",), render)


def card() -> html.Div:
    commands = [
        html.Button("Save project", **attributes(data_export="project")),
        html.Button("Report", **attributes(data_export="report")),
        action("Label another file", "pick-other"),
    ]
    heading = html.Div([html.H3("What the clusters are"), html.Div(commands, className="row")], className="row heading")
    about = hint("The columns that set each apart most: its median, against that of all the other rows.")
    return html.Div([heading, about, FEED.layout(html.Div(id="descriptions"))], className="card")
