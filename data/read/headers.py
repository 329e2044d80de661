"""Names that are spread over several rows, as when "Length" stands over "mean" and "sd"."""

from collections.abc import Sequence
from dataclasses import replace

from .find_table import Layout, Row, Shape, is_comment
from .numerals import is_number

MAX_LEVELS = 4


def with_stacked_names(layout: Layout, rows: Sequence[Row]) -> Layout:
    """The layout with its names joined from top to bottom, if one row alone does not tell the columns apart."""
    shape = layout.shape
    if not layout.header_rows or len(shape.numeric) < 2:
        return layout
    top = bottom = layout.start
    names = _padded(rows[top], shape)
    while bottom - top + 1 < MAX_LEVELS:
        above = _padded(rows[top - 1] if top else [], shape)
        below = _padded(rows[bottom + 1] if bottom + 1 < len(rows) else [], shape)
        if not is_comment(above) and _are_groups(above, names, shape):
            top, names = top - 1, _joined(above, names)
        elif not shape.is_data(below) and _are_groups(names, below, shape):
            bottom, names = bottom + 1, _joined(names, below)
        else:
            break
    if top == bottom:
        return layout
    # pandas writes the name of the index on a row of its own.
    if bottom + 1 < len(rows) and not below[shape.numeric[0]] and below[0] and not any(below[1:]):
        bottom, names[0] = bottom + 1, below[0]
    end = max(bottom + 1, layout.start + layout.header_rows)
    return replace(layout, start=top, header_rows=end - top, names=tuple(names))


def _padded(row: Row, shape: Shape) -> list[str]:
    return [" ".join(cell.split()) for cell in row[: shape.width]] + [""] * (shape.width - len(row))


def _joined(groups: list[str], parts: list[str]) -> list[str]:
    """A group's name covers the blank cells to its right, as it did when they were merged."""
    names, group = [], ""
    for own, part in zip(groups, parts, strict=True):
        group = own or (group if part else "")
        names.append(part if group == part else f"{group} {part}".strip())
        group = group if part else ""
    return names


def _are_groups(groups: list[str], parts: list[str], shape: Shape) -> bool:
    upper, lower, joined = ([row[at] for at in shape.numeric] for row in (groups, parts, _joined(groups, parts)))
    given = [part for part in lower if part]
    is_title = not any(groups[1:]) or groups[0].endswith((":", "="))
    spans = len(set(upper) - {""}) < len(upper)
    if is_title or not spans or len(given) < 2 or not all(joined):
        return False
    tells_apart = len(set(joined)) > len(set(lower)) and len(set(upper) - {""}) > 1
    names_a_blank = any(group and not part for group, part in zip(groups, parts, strict=True)) and not any(
        map(is_number, upper)
    )
    return tells_apart or names_a_blank
