"""The groups of each step: the points whose paths have met."""

from dataclasses import replace

import numpy as np

from ..numerics import cell_codes, centroids, compact, squared_lengths
from ..types import Floats, Ints
from .result import Frame

_FEW = 48


def with_groups(frames: list[Frame], labels: Ints, side: float, origin: Floats, joined_from: float) -> list[Frame]:
    """The frames with groups that only ever merge, never span two clusters, and are the clusters from `joined_from`.

    Groups meet when their centroids come within about `side`. Linking the points themselves would chain across
    dense data. The points that a sink holds are one group.
    """
    n_clusters = labels.max() + 1
    grouped: list[Frame] = []
    rows = groups = np.arange(0)  # A row at each place of the last frame, and the group of that place.
    for frame in frames:
        if (
            grouped
            and frame.stored is grouped[-1].stored
            and frame.entries is grouped[-1].entries
            and (frame.step < joined_from or grouped[-1].step >= joined_from)
        ):
            grouped.append(replace(frame, groups=grouped[-1].groups))
            continue
        if frame.step >= joined_from:
            rows = rows if len(rows) else frame.rows()
            own = np.empty(len(frame.masses), dtype=np.intp)
            own[frame.place_of(rows)] = labels[rows]
            grouped.append(replace(frame, groups=own))
            continue
        if frame.absorbed is None and (not side or frame.step == 0):
            grouped.append(frame)
            continue
        earlier = rows if len(rows) else np.arange(len(labels))
        parent = frame.place_of(earlier)
        rows = np.empty(len(frame.masses), dtype=np.intp)
        rows[parent] = earlier
        groups = _carry(groups, parent) if len(groups) else np.arange(len(rows))
        own = labels[rows]
        if frame.absorbed is not None:
            held = np.where(frame.absorbed, len(rows) + own, np.arange(len(rows)))
            groups = _carry(groups, held)[held]
        if side and frame.step and groups.max() + 1 > n_clusters:
            groups = _meet(frame, groups, own, side, origin)[groups]
        grouped.append(replace(frame, groups=groups))
    return grouped


def _carry(groups: Ints, parent: Ints) -> Ints:
    """The group of each new place, given the new place of each old one: groups that share a place become one."""
    while True:
        lowest = np.full(parent.max() + 1, groups.max())
        np.minimum.at(lowest, parent, groups)
        offered = lowest[parent]
        if (offered == groups).all():
            return compact(lowest)
        renamed = np.arange(groups.max() + 1)
        np.minimum.at(renamed, groups, offered)
        groups = renamed[renamed][groups]


def _meet(frame: Frame, groups: Ints, labels: Ints, side: float, origin: Floats) -> Ints:
    centres = centroids(frame.places, frame.masses, groups)
    own = np.empty(len(centres), dtype=np.intp)
    own[groups] = labels
    if len(centres) > _FEW:
        return cell_codes(centres, side / np.sqrt(centres.shape[1]), origin=origin, turn=frame.step, within=own)
    gaps = (centres[:, None] - centres) / side
    return compact(((squared_lengths(gaps) <= 1) & (own[:, None] == own)).argmax(axis=1))
