"""The page's parts for a notebook or a script. The package `meanshift_lab` exports them.

`dashboard` serves the whole page on a table. `plots` gives single figures: `finished` hands a result to the code that
draws the page, and `animation` turns that code's canvas marks into Plotly traces. `frames` gives DataFrames.
"""

from meanshift_lab.components.notebook.dashboard import show
from meanshift_lab.components.notebook.frames import to_frame
from meanshift_lab.components.notebook.plots import plot_run, plot_scores, plot_sweep, plot_trail

__all__ = ["plot_run", "plot_scores", "plot_sweep", "plot_trail", "show", "to_frame"]
