"""The user's names for clusters.

A name belongs to a set of rows, and is shown on the cluster that has mostly the same rows. So it outlasts renumbering,
the splitting of other clusters and a border that moves a little, and never passes to a cluster that only has the same
number. The browser holds the names, each under a key that is a MinHash sketch of its rows.
"""

import re
import unicodedata
import zlib
from urllib.parse import parse_qsl

import numpy as np
from numpy.typing import NDArray

from meanshift_lab import data
from meanshift_lab.components.model import RUN, Request, cached_on, clustering, dataset, project_of
from meanshift_lab.core.numerics import seeded
from meanshift_lab.core.types import Floats, Ints

NAMED = (*RUN, "names")
"""The fields of a feed that shows names. One without them shows the clusters' numbers."""
MOST_CHARACTERS = 60
MOST_NAMED = 100
"""Of the largest clusters."""
LEAST_OVERLAP = 0.75
"""Of the rows that are in either the named set or the cluster, the share that must be in both."""
_BINS = 128
"""A sketch then estimates that share with a standard error of 0.04."""
_KEY = re.compile(f"[0-9a-f]{{{4 * _BINS}}}")


def _keys(request: Request, rows: Ints, labels: Ints) -> list[str]:
    """For each label. Every row of the file draws a bin and a rank, and each bin keeps 16 bits of its lowest rank."""
    settings, is_named = request.settings, labels < MOST_NAMED
    # The same row numbers mean other rows on another sheet, or in another draw of a sample.
    seed = zlib.crc32(repr((dataset(request).table.report.sheet, settings.size, settings.seed)).encode())
    ranks, bins = np.modf(_BINS * seeded(seed).random_sample(rows.max() + 1)[rows[is_named]])
    lowest = np.ones((min(labels.max() + 1, MOST_NAMED), _BINS))
    np.minimum.at(lowest, (labels[is_named], bins.astype(np.intp)), ranks)
    sketches = np.where(lowest < 1, 1 + (lowest * 2**46).astype(np.int64) % (2**16 - 1), 0)
    return [sketch.astype("<u2").tobytes().hex() for sketch in sketches]


def _overlaps(keys: list[str], others: list[str]) -> Floats:
    """The Jaccard index of each pair of sets of rows. A bin that is empty holds 0."""
    first, second = (np.frombuffer(bytes.fromhex("".join(each)), "<u2").reshape(-1, _BINS) for each in (keys, others))
    is_used = (first[:, None] | second) > 0
    return (is_used & (first[:, None] == second)).sum(axis=2) / is_used.sum(axis=2).clip(1)


@cached_on(*RUN)
def cluster_keys(request: Request) -> list[str]:
    """By which the setting `names` knows each cluster."""
    source = dataset(request)
    return _keys(request, data.file_rows(source.table, source.prepared), clustering(request).run.labels)


@cached_on(*RUN)
def _saved_names(request: Request) -> dict[str, str]:
    """A project's names, by key."""
    project = project_of(request)
    if project is None or not project.names:
        return {}
    keys = _keys(request, project.rows, project.labels)
    return {key: project.names[label] for label, key in enumerate(keys) if label in project.names}


def cluster_names(request: Request) -> dict[int, str]:
    """By cluster: the name of the most similar set of rows. What was typed, even nothing, replaces a project's name."""
    text = vars(request.settings).get("names")
    if text is None:
        return {}
    typed = parse_qsl(text, keep_blank_values=True)[-MOST_NAMED:]
    names = _saved_names(request) | {key: name for key, name in typed if _KEY.fullmatch(key)}
    if not names:
        return {}
    overlaps, tidy = _overlaps(cluster_keys(request), list(names)), [*map(_tidy, names.values())]
    closest = enumerate(overlaps.argmax(axis=1))
    return {cluster: tidy[at] for cluster, at in closest if tidy[at] and overlaps[cluster, at] >= LEAST_OVERLAP}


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
