"""From a file's bytes to a typed table.

`delimited` and `workbook` give a `Grid` of text cells. `find_table` finds the header and the data among titles and
notes, `cell_types` decides which columns are numbers, and `loading` joins these steps.
"""

from .cells import Cells
from .dialect import Dialect
from .find_table import Layout, Shape
from .grid import Grid
from .loading import load_table, read_grid, read_table
from .numerals import MISSING, NUMBER, parse_numbers
