"""What the page shows, computed from the settings with no Dash.

The stages are table, points, run and scores. Each takes a `Request`, declares the settings that it reads, and is cached
on those, so every panel and export shares one result.
"""

from .parsers import as_text
from .points import (
    cell_text,
    column_choices,
    column_name,
    column_position,
    dataset,
    known_labels,
    reading_options,
    row_weights,
    table,
    total_weight,
)
from .request import Download, Request, ServerState, Upload, cached_on, new_id
from .run import clustering, k_sweep, method_call, suggested_bandwidth, suggested_k
from .scoring import SCORED, pinned_scores, scores, timeline_steps
from .settings import (
    AXES,
    DENSITIES,
    EXPERIMENTS,
    METHODS,
    OWN_COLUMN,
    PANELS,
    POINTS,
    RUN,
    TABLE,
    UNITS,
    UPLOAD,
    VIEWS,
    SettingError,
    Settings,
    schema,
)

__all__ = [
    "AXES",
    "DENSITIES",
    "EXPERIMENTS",
    "METHODS",
    "OWN_COLUMN",
    "PANELS",
    "POINTS",
    "RUN",
    "SCORED",
    "TABLE",
    "UNITS",
    "UPLOAD",
    "VIEWS",
    "Download",
    "Request",
    "ServerState",
    "SettingError",
    "Settings",
    "Upload",
    "as_text",
    "cached_on",
    "cell_text",
    "clustering",
    "column_choices",
    "column_name",
    "column_position",
    "dataset",
    "k_sweep",
    "known_labels",
    "method_call",
    "new_id",
    "pinned_scores",
    "reading_options",
    "row_weights",
    "schema",
    "scores",
    "suggested_bandwidth",
    "suggested_k",
    "table",
    "timeline_steps",
    "total_weight",
]
