"""From a file's bytes to a typed table.

`text` and `workbook` give a `Grid` of text cells. `find_table` and `headers` find the names and the data among
titles and notes, `cell_types` decides which columns are numbers, `totals` finds summary rows, and `loading` joins these
steps. `typed_files` reads ARFF and Parquet, which declare their own names and types.
"""

from .cells import Cells
from .dialect import ENCODINGS, Dialect
from .find_table import Layout, Shape
from .grid import Grid
from .loading import load_table, read_grid, read_table
from .numerals import MISSING, NUMBER, parse_numbers
