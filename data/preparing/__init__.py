"""From a frame to points.

`selection` chooses the columns and rows, `scaling` takes logs, scales and reduces a wide table, and `result` keeps the
way back to the table. `new_rows` takes another table through the same steps.
"""

from .api import SCALINGS, prepare
from .new_rows import prepare_like
from .result import Prepared, left_out_line
