"""ARFF and Parquet files, which declare their columns' names and types."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..limits import MAX_UNPACKED_BYTES, check_grid, check_shape
from .dialect import decode

PARQUET = b"PAR1"
is_arff = re.compile(rb"(?i)(?:\xef\xbb\xbf)?(?:[ \t]*(?:%[^\r\n]*)?[\r\n])*+[ \t]*@relation\s").match
_DECLARATION = re.compile(r"""(?im)^[ \t]*(@\w+)[ \t]+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*(.*?)\s*?$""")


def read_arff(raw: bytes, encoding: str | None) -> tuple[pd.DataFrame, str]:
    """The frame, and the encoding that was used."""
    import arff

    text, dialect = decode(raw, encoding)
    source = _DECLARATION.sub(_plainly_declared, text.decode())
    check_grid(text.count(b"\n"), source.count("\n@attribute"))
    try:
        content = arff.loads(source)
    except (arff.ArffException, ValueError, IndexError) as error:
        line = f" at line {number:,}" if (number := getattr(error, "line", 0)) > 0 else ""
        raise ValueError(f"The ARFF file cannot be read{line}. Check that its rows fit its attributes.") from None
    kinds = {name: "float64" if kind == "REAL" else "str" for name, kind in content["attributes"]}
    return pd.DataFrame(content["data"], columns=list(kinds), dtype=object).astype(kinds), dialect.encoding


def _plainly_declared(line: re.Match[str]) -> str:
    """liac-arff knows no dates, ranges or comments in a declaration, and cuts the fractions off an "integer"."""
    keyword, name, kind = line[1].lower(), line[2], line[3]
    if keyword != "@attribute":
        return "@relation table" if keyword == "@relation" else line[0]
    if kind.startswith("{"):
        return f"{keyword} {name} {kind.rpartition('}')[0]}}}"
    return f"{keyword} {name} {'real' if re.match('(?i)numeric|real|integer', kind) else 'string'}"


def read_parquet(raw: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(raw))
        about = file.metadata
        check_shape(about.num_rows, about.num_columns)
        check_grid(about.num_rows, about.num_columns)
        if sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)) > MAX_UNPACKED_BYTES:
            raise ValueError(f"Unpacked, the file is over the limit of {MAX_UNPACKED_BYTES >> 20} MB. Save fewer rows.")
        table = file.read()
    except (pa.ArrowException, OSError):
        raise ValueError("The Parquet file is damaged or incomplete. Save it again.") from None
    names = ["row names" if name.startswith("__index_level_") else name for name in table.column_names]
    return pd.DataFrame(dict(enumerate(map(_series, table.columns)))).set_axis(names, axis="columns")


def _series(column: pa.ChunkedArray) -> "pd.Series[float] | pd.Series[str]":
    """Numbers, or text for every other type and for whole numbers that a float would round."""
    kind = column.type
    is_whole = pa.types.is_integer(kind) and (pc.max(column).as_py() or 0) < 2**53
    if pa.types.is_decimal(kind) or pa.types.is_float16(kind):
        column = column.cast(pa.float64())
    elif pa.types.is_nested(kind) or "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType):
        column = pa.chunked_array([[None if cell is None else str(cell) for cell in column.to_pylist()]], pa.string())
    elif not is_whole and not pa.types.is_floating(kind):
        column = column.cast(pa.string())
    series: pd.Series[float] = column.to_pandas()
    return series
