"""Tables in and out.

`load_table` reads a file as people save it, and reports how. `prepare` turns its measurements into points, and the
exports give the user's own cells back with a label for each row. It imports neither `core` nor Dash.
"""

from .column_roles import Column, unique_names
from .drawing import draw
from .export import frame_csv, labelled_csv, labelled_xlsx, needs_apostrophes, safe_file_name
from .limits import MAX_BYTES, MAX_CLUSTERED_COLUMNS, MAX_COLUMNS, MAX_ROWS, TOO_LARGE
from .pictures import Picture, is_picture
from .preparing import SCALINGS, Prepared, left_out_line, prepare, prepare_like
from .project import PROJECT_SUFFIX, Project, project_bytes, read_project
from .project import file_rows as file_rows
from .project import is_project as is_project
from .project import read_manifest as read_manifest
from .read import ENCODINGS, load_table, read_table
from .report import AmbiguousTable, Question, Report
from .samples import SAMPLES, Sample, load_sample
from .table import Table, table_from_frame

__all__ = [
    "ENCODINGS",
    "MAX_BYTES",
    "MAX_CLUSTERED_COLUMNS",
    "MAX_COLUMNS",
    "MAX_ROWS",
    "PROJECT_SUFFIX",
    "SAMPLES",
    "SCALINGS",
    "TOO_LARGE",
    "AmbiguousTable",
    "Column",
    "Picture",
    "Prepared",
    "Project",
    "Question",
    "Report",
    "Sample",
    "Table",
    "draw",
    "frame_csv",
    "is_picture",
    "labelled_csv",
    "labelled_xlsx",
    "left_out_line",
    "load_sample",
    "load_table",
    "needs_apostrophes",
    "prepare",
    "prepare_like",
    "project_bytes",
    "read_project",
    "read_table",
    "safe_file_name",
    "table_from_frame",
    "unique_names",
]
