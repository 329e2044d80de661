"""The sizes past which a table is refused."""

MAX_BYTES = 200 * 2**20
MAX_ROWS = 2_000_000
MAX_CLUSTERED_COLUMNS = 200
MAX_COLUMNS = 16_384
MAX_LINE_BYTES = 4 * 2**20
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_SHEET_CELLS = 20_000_000
TOO_LARGE = f"The file is over the limit of {MAX_BYTES >> 20} MB. Save fewer rows or columns."
TOO_MANY_CELLS = (
    f"The sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells. Delete stray cells far from the table, "
    "or save it as CSV."
)


def check_bytes(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise ValueError(TOO_LARGE)


def check_shape(n_rows: int, n_columns: int) -> None:
    if n_rows > MAX_ROWS:
        raise ValueError(f"The table is over the limit of {MAX_ROWS:,} rows. Save a sample of it.")
    if n_columns > MAX_COLUMNS:
        raise ValueError(f"The table is over the limit of {MAX_COLUMNS:,} columns. Save only those that you need.")


def check_grid(n_lines: int, n_columns: int) -> None:
    """Refuse a huge file before it is parsed. Twice as many lines as rows are allowed, for blank lines and notes."""
    check_shape(n_lines // 2, n_columns)
    if n_lines * n_columns > MAX_BYTES:
        raise ValueError(f"The table is over the limit of {MAX_BYTES:,} cells. Save fewer rows or columns.")
