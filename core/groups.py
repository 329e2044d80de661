"""The groups of each step: the points whose paths have met."""

from dataclasses import replace

import numpy as np

from .inputs import Floats, Ints
from .run import Frame
from .swarm import cell_codes, centroids

_FEW = 48


def with_groups(
    frames: list[Frame], labels: Ints, side: float, origin: Floats, sink_of_label: Ints, joined_from: float
) -> list[Frame]:
    """The frames with groups that only ever merge, never span two clusters, and are the clusters from `joined_from`.

    Groups meet when their centroids come within about `side`. Linking the points themselves would chain across
    dense data. The points that a sink holds are one group.
    """
    has_sinks = bool((sink_of_label >= 0).any())
    grouped: list[Frame] = []
    rows = groups = np.arange(0)  # A row at each place of the last frame, and the group of that place.
    for frame in frames:
        if frame.step >= joined_from:
            own = np.empty(len(frame.places), dtype=np.intp)
            known = rows if len(rows) else np.arange(len(labels))
            own[frame.place_of(known)] = labels[known]
            grouped.append(replace(frame, groups=own))
            continue
        if not has_sinks and (not side or frame.step == 0):
            grouped.append(frame)
            continue
        earlier = rows if len(rows) else np.arange(len(labels))
        parent = frame.place_of(earlier)
        rows = np.empty(len(frame.places), dtype=np.intp)
        rows[parent] = earlier
        groups = _carry(groups, parent, len(rows)) if len(groups) else np.arange(len(rows))
        own = labels[rows]
        if has_sinks and frame.frozen is not None:
            is_held = frame.frozen & (sink_of_label[own] >= 0)
            groups = _carry(groups, np.where(is_held, len(rows) + own, np.arange(len(rows))), 0, keep=True)
        if side and frame.step and groups.max() + 1 > len(sink_of_label):
            groups = _meet(frame, groups, own, side, origin)[groups]
        grouped.append(replace(frame, groups=groups))
    return grouped


def _carry(groups: Ints, parent: Ints, count: int, keep: bool = False) -> Ints:
    """The group of each of `count` new places: groups that share a place become one."""
    while True:
        lowest = np.full(parent.max() + 1, len(groups))
        np.minimum.at(lowest, parent, groups)
        offered = lowest[parent]
        if (offered == groups).all():
            break
        renamed = np.arange(groups.max() + 1)
        np.minimum.at(renamed, groups, offered)
        groups = renamed[renamed][groups]
    return _compact(groups if keep else lowest)


def _compact(codes: Ints) -> Ints:
    return ((np.bincount(codes) > 0).cumsum() - 1)[codes]


def _meet(frame: Frame, groups: Ints, labels: Ints, side: float, origin: Floats) -> Ints:
    centres = centroids(frame.places - origin, frame.masses, groups)
    own = np.empty(len(centres), dtype=np.intp)
    own[groups] = labels
    if len(centres) > _FEW:
        return cell_codes(centres, side / np.sqrt(centres.shape[1]), turn=frame.step, within=own)
    gaps = (centres[:, None] - centres) / side
    return _compact(((np.einsum("ijk,ijk->ij", gaps, gaps) <= 1) & (own[:, None] == own)).argmax(axis=1))
