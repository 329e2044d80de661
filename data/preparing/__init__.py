"""From a frame to points.

`selection` chooses the columns and rows, `scaling` takes logs, scales and reduces a wide table, and `result` keeps the
way back to the table.
"""

from .api import SCALINGS, prepare
from .result import Prepared, left_out_line
