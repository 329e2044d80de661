"""The user's names for clusters.

A name belongs to a set of rows, and is shown whenever a cluster has exactly those. So it outlasts renumbering and the
splitting of other clusters, and never passes to a cluster that only has the same number.
"""

import hashlib
import unicodedata
from urllib.parse import parse_qsl

import numpy as np
from numpy.typing import NDArray

from meanshift_lab import data
from meanshift_lab.components.model import RUN, Request, cached_on, clustering, dataset, project_of
from meanshift_lab.core.types import Ints

NAMED = (*RUN, "names")
"""The fields of a feed that shows names. One without them shows the clusters' numbers."""
MOST_CHARACTERS = 60
MOST_NAMED = 100
"""Of the largest clusters."""


def _key(request: Request, rows: Ints) -> str:
    """The sheet and the sample's draw count, since the same row numbers mean other rows there."""
    source, settings = dataset(request), request.settings
    digest = hashlib.sha256(repr((source.table.report.sheet, settings.size, settings.seed)).encode())
    digest.update(np.sort(rows).astype("<i8").tobytes())
    return digest.hexdigest()[:12]


@cached_on(*RUN)
def cluster_keys(request: Request) -> tuple[str, ...]:
    """By which the setting `names` knows each cluster."""
    run, source = clustering(request).run, dataset(request)
    rows = data.file_rows(source.table, source.prepared)
    return tuple(_key(request, rows[run.labels == cluster]) for cluster in range(min(len(run.modes), MOST_NAMED)))


@cached_on(*RUN)
def saved_names(request: Request) -> dict[str, str]:
    """A project's names, by key."""
    project = project_of(request)
    if project is None:
        return {}
    named = sorted(project.names.items())[:MOST_NAMED]
    return {_key(request, project.rows[project.labels == label]): _tidy(name) for label, name in named}


def cluster_names(request: Request) -> dict[int, str]:
    """By cluster. What the user has typed, even nothing, replaces a project's name."""
    typed = vars(request.settings).get("names")
    if typed is None:
        return {}
    names = saved_names(request) | {key: _tidy(name) for key, name in parse_qsl(typed, keep_blank_values=True)}
    keys = cluster_keys(request) if names else ()
    return {cluster: names[key] for cluster, key in enumerate(keys) if names.get(key)}


def _tidy(name: str) -> str:
    """On one line, and without the control characters that a terminal would obey."""
    kept = (" " if unicodedata.category(each) in ("Cc", "Cs") else each for each in name[:MOST_CHARACTERS])
    return " ".join("".join(kept).split())


def name_column(request: Request, labels: Ints) -> dict[str, NDArray[np.object_]]:
    """For an export: a column with the name of each label, if any cluster has one."""
    names = cluster_names(request)
    if not names:
        return {}
    return {"cluster_name": np.array([names.get(each, "") for each in range(labels.max() + 1)], dtype=object)[labels]}
