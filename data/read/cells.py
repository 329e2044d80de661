"""Columns of text cells. Looking at a column's bytes as a whole costs far less than visiting each cell."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Cells: TypeAlias = pa.StringArray
Bools = NDArray[np.bool_]
Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For work that is spent inside Arrow or NumPy, which let other threads run."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        return list(pool.map(work, items))


def _offsets(cells: Cells) -> NDArray[np.int32]:
    return np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)


def content_of(cells: Cells) -> NDArray[np.uint8]:
    """The cells' bytes, end to end, without a copy."""
    if not len(cells):
        return np.empty(0, np.uint8)
    offsets = _offsets(cells)
    return np.frombuffer(cells.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def held(cells: Cells, characters: str) -> str:
    """Those of the characters that some cell may contain. The others are in none."""
    content = content_of(cells)
    low, high = content.min(initial=255), content.max(initial=0)
    possible = [character for character in characters if low <= character.encode()[0] <= high]
    text = content.tobytes() if possible else b""
    return "".join(character for character in possible if character.encode()[:1] in text and character.encode() in text)


def is_filled(cells: Cells) -> Bools:
    offsets = _offsets(cells) if len(cells) else np.zeros(1)
    return offsets[1:] > offsets[:-1]


def trimmed(cells: Cells) -> Cells:
    return pc.utf8_trim_whitespace(cells) if held(cells, " \t\f\u00a0") else cells


def without(cells: Cells, marks: frozenset[str]) -> Cells:
    """The cells, with nulls for the marks, none of which may end in a digit."""
    is_suspect = ~is_filled(cells)
    if len(content := content_of(cells)):
        offsets = _offsets(cells)
        is_suspect |= content.take(offsets[1:] - (offsets[0] + 1), mode="clip") - np.uint8(ord("0")) > 9
    if not is_suspect.any():
        return cells
    suspects = cells if is_suspect.all() else cells.filter(is_suspect)
    is_suspect[is_suspect] = np.asarray(pc.is_in(suspects, pa.array(marks, pa.string())))
    return blanked(cells, is_suspect)


def blanked(cells: Cells, is_null: Bools) -> Cells:
    """The same bytes, with nulls at these places and at no others."""
    validity = np.packbits(np.append(np.zeros(cells.offset, bool), ~is_null), bitorder="little")
    buffers = [pa.py_buffer(validity) if is_null.any() else None, *cells.buffers()[1:]]
    return pa.Array.from_buffers(pa.string(), len(cells), buffers, offset=cells.offset)


def translated(cells: Cells, old: str, new: str) -> Cells:
    """With one ASCII character swapped for another."""
    validity, offsets, content = cells.buffers()
    chars = np.frombuffer(content or b"", np.uint8)
    swapped = (chars == ord(old)).view(np.uint8)
    swapped *= ord(old) ^ ord(new)
    swapped ^= chars
    return pa.Array.from_buffers(
        pa.string(), len(cells), [validity, offsets, pa.py_buffer(swapped)], offset=cells.offset
    )
