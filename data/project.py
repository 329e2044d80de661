"""A project file: a table as it came, with the settings, the clusters' names and every row's label.

It is a zip archive of plain data, which docs/projects.md specifies. Every later release must read every version of it.
"""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .limits import MAX_BYTES, MAX_ROWS, check_bytes
from .messages import listed
from .preparing import Prepared
from .table import Table

PROJECT_SUFFIX = ".mslab"
FORMAT, VERSION = "meanshift-lab project", 1
MANIFEST, TABLE, LABELS = "project.json", "table", "labels.csv"
MOST_BYTES = {MANIFEST: 4 * 2**20, TABLE: MAX_BYTES, LABELS: 20 * MAX_ROWS}
DAMAGED = "The project file is damaged or incomplete. Open another copy, or the table itself."
_LABELS_HEADER = b"row,cluster\n"
_DIRECTORY_ENTRY, _MOST_ENTRIES = b"PK\x01\x02", 10_000


@dataclass(frozen=True, eq=False)
class Project:
    """Saved work.

    Attributes
    ----------
    name : str
        The table's file name.
    raw : bytes
        The table as it came, for `load_table`.
    settings : mapping of str to str
        The page's settings, as a link has them.
    columns : tuple of str
        The columns that were clustered.
    names : mapping of int to str
        The name of each cluster that has one.
    rows, labels : ndarray of int
        The clustered rows, counted from 1 below the file's header, and the cluster of each.

    Examples
    --------
    >>> table = data.load_table(b"name;x\\na;1,5\\nb;2,5\\n")
    >>> saved = data.project_bytes(table, data.prepare(table.frame), [0, 1], names={1: "large"})
    >>> data.read_project(saved).names
    {1: 'large'}
    """

    name: str
    raw: bytes
    settings: Mapping[str, str]
    columns: tuple[str, ...]
    names: Mapping[int, str]
    rows: NDArray[np.intp]
    labels: NDArray[np.intp]

    def labels_of(self, table: Table, prepared: Prepared) -> NDArray[np.intp]:
        """The saved label of each prepared point, or -1 for a row that had none."""
        if prepared.columns != self.columns:
            raise ValueError(
                f"The project's clusters are of the columns {listed(self.columns)}, but its settings choose "
                f"{listed(prepared.columns)}. Open the table itself."
            )
        positions = pd.Index(self.rows).get_indexer(pd.Index(file_rows(table, prepared)))
        return np.where(positions < 0, -1, self.labels[positions])


def file_rows(table: Table, prepared: Prepared) -> NDArray[np.intp]:
    """Each point's row below the file's header, which does not depend on what is skipped. Drawn points come last."""
    if table.origin is None:
        return prepared.rows + 1
    own = table.origin.rows
    return np.concatenate([own, own[-1] + 1 + np.arange(len(table.frame) - len(own))])[prepared.rows] + 1


def project_bytes(
    table: Table,
    prepared: Prepared,
    labels: ArrayLike,
    *,
    names: Mapping[int, str] | None = None,
    settings: Mapping[str, str] | None = None,
) -> bytes:
    """A project file. The same work always gives the same bytes.

    Parameters
    ----------
    table : Table
        As it was loaded from a file.
    prepared : Prepared
        The points that were clustered.
    labels : array_like of int
        Each point's cluster, numbered from 0.
    names : mapping of int to str, optional
        Names for some of the clusters.
    settings : mapping of str to str, optional
        As in a link. They must prepare these points. By default they name the columns, the scaling and the logarithm.

    Returns
    -------
    bytes
        For a file with the suffix ".mslab", which the page opens.

    Examples
    --------
    >>> table = data.load_table(b"name;x\\na;1,5\\nb;2,5\\n")
    >>> data.read_project(data.project_bytes(table, data.prepare(table.frame), [0, 1])).raw == table.raw
    True
    """
    labels = np.asarray(labels)
    if labels.shape != prepared.rows.shape or labels.dtype.kind not in "iu" or not _are_labels(labels):
        raise ValueError(f"Give a label from 0 for each of the {len(prepared.rows):,} clustered rows.")
    if not table.raw:
        raise ValueError("A project holds its table's file, and this table has none. Save it, and load it again.")
    positions = ",".join(str(table.frame.columns.get_loc(name)) for name in prepared.columns)
    plain = {"columns": positions, "scaling": prepared.scaling, "log": str(int(prepared.log))}
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "table": table.name,
        "settings": dict(settings or plain),
        "columns": prepared.columns,
        "names": {str(label): name for label, name in (names or {}).items()},
    }
    listing = pd.DataFrame({"row": file_rows(table, prepared), "cluster": labels})
    parts = {
        MANIFEST: json.dumps(manifest, indent=2).encode(),
        TABLE: table.raw,
        LABELS: listing.to_csv(index=False, lineterminator="\n").encode(),
    }
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in parts.items():
            _check_size(name, len(content))
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=3)
    check_bytes(output.tell())
    return output.getvalue()


def is_project(raw: bytes) -> bool:
    """Whether the bytes begin as a project does: a zip archive whose first member is the manifest."""
    return raw.startswith(b"PK\x03\x04") and raw.startswith(MANIFEST.encode(), 30)


def read_project(raw: bytes) -> Project:
    """Read a project file. Nothing in it is run, and it is held to the limits of any table.

    Parameters
    ----------
    raw : bytes
        The file's content.

    Returns
    -------
    Project
        With its table still to be loaded.

    Examples
    --------
    >>> table = data.load_table(b"name;x\\na;1,5\\nb;2,5\\n")
    >>> project = data.read_project(data.project_bytes(table, data.prepare(table.frame), [1, 0]))
    >>> project.labels.tolist(), data.load_table(project.raw).frame.shape
    ([1, 0], (2, 2))
    """
    manifest = read_manifest(raw)
    rows, labels = _read_labels(_member(raw, LABELS))
    names = {int(label): name for label, name in manifest["names"].items()}
    name, columns = manifest["table"][:200], tuple(manifest["columns"])
    return Project(name, _member(raw, TABLE), manifest["settings"], columns, names, rows, labels)


def read_manifest(raw: bytes) -> dict[str, Any]:
    """The checked content of project.json, which is quick to read however large the table is."""
    if not is_project(raw):
        raise ValueError(f"This is not a project file. “Save project” writes one, with the suffix {PROJECT_SUFFIX}.")
    content = _member(raw, MANIFEST)
    try:
        manifest = json.loads(content)
    except (ValueError, RecursionError):
        raise ValueError(DAMAGED) from None
    match manifest:
        case {"version": int(version)} if version > VERSION:
            raise ValueError("The project was saved by a later release of Mean-Shift Lab. Upgrade to open it.")
        case {"table": str(name), "settings": dict(settings), "columns": list(columns), "names": dict(names)}:
            texts = [name, *settings.values(), *columns, *names.values()]
            is_ours = manifest.get("format") == FORMAT and manifest.get("version") == VERSION
            if is_ours and all(map(_is_text, texts)) and all(label.isdecimal() and len(label) < 9 for label in names):
                return manifest
    raise ValueError(DAMAGED)


def _is_text(value: object) -> bool:
    """JSON can spell half of a surrogate pair, which no encoding can write."""
    return isinstance(value, str) and value.encode(errors="replace").decode() == value


def _are_labels(labels: NDArray[Any]) -> bool:
    return bool(labels.min() >= 0 and labels.max() < len(labels))


def _check_size(name: str, n_bytes: int) -> None:
    if n_bytes > MOST_BYTES[name]:
        raise ValueError(f"Unpacked, the project's {name} is over the limit of {MOST_BYTES[name] >> 20} MB.")


def _member(raw: bytes, name: str) -> bytes:
    check_bytes(len(raw))
    # Listing millions of members would take gigabytes.
    if raw.count(_DIRECTORY_ENTRY) > _MOST_ENTRIES:
        raise ValueError(DAMAGED)
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            info = archive.getinfo(name)
            _check_size(name, info.file_size)
            # Only with these methods, and given a length, does zipfile unpack no more than is asked for.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or info.header_offset < 0:
                raise ValueError(DAMAGED)
            with archive.open(info) as member:
                return member.read(info.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, OSError, OverflowError, UnicodeError):
        raise ValueError(DAMAGED) from None


def _read_labels(content: bytes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    n_lines = content.count(b"\n")
    is_plain = not content[len(_LABELS_HEADER) :].translate(None, b"0123456789,\n") and content.count(b",") == n_lines
    if not (content.startswith(_LABELS_HEADER) and is_plain and 2 < n_lines <= 2 * MAX_ROWS):
        raise ValueError(DAMAGED)
    try:
        rows, labels = np.loadtxt(io.BytesIO(content), np.intp, delimiter=",", skiprows=1, ndmin=2).T
    except ValueError:
        raise ValueError(DAMAGED) from None
    if not (_are_labels(labels) and pd.Index(rows).is_unique):
        raise ValueError(DAMAGED)
    return rows, labels
