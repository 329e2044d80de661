"""Text into cells, once its dialect is known."""

import csv
import io
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from ...limits import MAX_LINE_BYTES, check_grid
from ...messages import quoted
from ..cells import Cells, in_parallel
from ..dialect import LONG_LINE

BLOCK_BYTES = MAX_LINE_BYTES
OPEN_QUOTE = "A quotation mark is opened and never closed{}. Close it or remove it."


def line_blocks(text: bytes, start: int, size: int) -> list[slice]:
    """Runs of whole lines, each of about `size` bytes."""
    ends = [start]
    while ends[-1] < len(text):
        ends.append(text.find(b"\n", ends[-1] + size) + 1 or len(text))
    return [slice(*span) for span in pairwise(ends)]


def records(lines: list[str], separator: str, quote: str) -> tuple[list[list[str]], list[int]]:
    """The rows of a few lines, and the line at which each starts; one more entry is the line after the last."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))  # the module has no limit per reader
    reader = csv.reader(lines, delimiter=separator, quotechar=quote)
    rows, first_lines = [], [0]
    try:
        for row in reader:
            rows.append(row)
            first_lines.append(reader.line_num)
    except csv.Error:
        raise ValueError(_overlong("".join(lines).encode(), quote, f", at {quoted(lines[first_lines[-1]])}")) from None
    return rows, first_lines


def split_cells(
    text: bytes, start: int, width: int, separator: str, quote: str
) -> tuple[list[Cells], NDArray[np.int32]]:
    """Every line from `start` as a row of `width` cells, by column; and how many cells each row really had."""
    has_quotes = text.find(quote.encode(), start) >= 0
    schema = pa.schema([(str(index), pa.string()) for index in range(width)])
    counts: list[int] = []

    def read(block: slice) -> tuple[pa.Table, dict[int, str]]:
        """The block's rows of the right length, and the others by their position."""
        batches = []
        ragged: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged[row.number - 1] = row.text
            return "skip"

        check_grid(sum(counts), width)
        for batch in pyarrow.csv.open_csv(
            pa.BufferReader(pa.py_buffer(text)[block]),
            # Only a reader with one thread knows the number of a ragged row.
            pyarrow.csv.ReadOptions(column_names=schema.names, use_threads=False, block_size=2 * BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char=quote if has_quotes else False,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=schema, check_utf8=False),
        ):
            batches.append(batch)
            counts.append(len(batch))
            check_grid(sum(counts) + len(ragged), width)
        counts.append(len(ragged))
        return pa.Table.from_batches(batches, schema), ragged

    try:
        # A quoted cell may span lines, so such a text cannot be cut at just any line end.
        blocks = in_parallel(read, line_blocks(text, start, len(text) if has_quotes else BLOCK_BYTES))
    except pa.ArrowInvalid:
        raise ValueError(_overlong(text, quote, f", somewhere after row {sum(counts):,}")) from None
    check_grid(sum(counts), width)
    mended = [_mended(table, ragged, separator, quote) for table, ragged in blocks or [(schema.empty_table(), {})]]
    columns = in_parallel(pa.ChunkedArray.combine_chunks, pa.concat_tables(table for table, _ in mended).columns)

    # After an unclosed quote, the following lines are read as one cell.
    for column in columns if has_quotes and text.count(quote.encode(), start) % 2 else []:
        spanning = column.filter(pc.match_substring(column, "\n"))
        if swallowed := spanning.filter(pc.match_substring(spanning, separator if width > 1 else "\n")):
            raise ValueError(OPEN_QUOTE.format(f", at {quoted(swallowed[-1].as_py().splitlines()[0])}"))
    return columns, np.concatenate([cell_counts for _, cell_counts in mended])


def _overlong(text: bytes, quote: str, where: str) -> str:
    """Why a row seems not to end."""
    for number, line in enumerate(io.BytesIO(text), 1):
        if len(line) >= MAX_LINE_BYTES:
            return LONG_LINE.format(number)
    if text.count(quote.encode()) % 2:
        return OPEN_QUOTE.format(where)
    return f"A quoted cell of many lines is over the limit of {MAX_LINE_BYTES >> 20} MB{where}. Shorten it."


def _mended(table: pa.Table, ragged: dict[int, str], separator: str, quote: str) -> tuple[pa.Table, NDArray[np.int32]]:
    """Put the ragged rows back: short ones padded, and extra cells joined to the last so that nothing is lost."""
    n_rows, width = table.shape
    cell_counts = np.full(n_rows + len(ragged), width, np.int32)
    if not ragged:
        return table, cell_counts
    rows = []
    for position, row in zip(ragged, records(list(ragged.values()), separator, quote)[0], strict=True):
        if "".join(row[width:]).strip():
            cell_counts[position] = len(row)
            rows.append([*row[: width - 1], separator.join(row[width - 1 :])])
        else:
            cell_counts[position] = min(len(row), width)
            rows.append(row[:width] + [""] * (width - len(row)))
    is_ragged = np.zeros(len(cell_counts), dtype=bool)
    is_ragged[list(ragged)] = True
    order = np.where(is_ragged, n_rows + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
    extras = pa.table(list(zip(*rows, strict=True)), schema=table.schema)
    return pa.concat_tables([table, extras]).take(order), cell_counts
