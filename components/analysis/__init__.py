"""What an analyst does with a run, computed with no Dash, so that the page and the command share it.

`traits` and `categories` find what sets each cluster apart, and `descriptions` words it. `names` holds the user's own
words for the clusters, `rows` judges single rows, `new_rows` labels another file, `reading` tells what was
left out, and `files` writes the results.
"""

from .categories import Breakdown, breakdowns
from .descriptions import Description, descriptions, distinguishable, reason_of
from .files import labelled_new_rows, labelled_table, more_columns, opens_with, project_file, read_upload
from .names import MOST_CHARACTERS, NAMED, cluster_keys, cluster_names, name_column
from .new_rows import NEW, NewRows, new_rows, new_rows_line
from .reading import reading_lines
from .rows import BORDERLINE, RowLists, membership, oddities, row_lists
from .traits import MOST_DESCRIBED, ranked_columns
