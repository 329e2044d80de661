"""Mean-Shift Lab: a dashboard and a library for mean shift.

`core` is the mathematics, `data` reads and writes tables, `estimators` is for scikit-learn, `components` is the page,
and `app` serves it. Programs start with `from meanshift_lab import core, data`. For notebooks, `show` opens the page on
a table, `plot_run`, `plot_scores`, `plot_trail` and `plot_sweep` give its figures, and `to_frame` gives DataFrames.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from meanshift_lab.components.notebook import plot_run, plot_scores, plot_sweep, plot_trail, show, to_frame

__version__ = "0.1.0"
__all__ = ["plot_run", "plot_scores", "plot_sweep", "plot_trail", "show", "to_frame"]


def __getattr__(name: str) -> object:
    """Everything is imported on first use, so that `core` loads nothing but NumPy."""
    if name in __all__:
        return getattr(import_module(f"{__name__}.components.notebook"), name)
    if name in ("core", "data", "estimators"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, "core", "data"})
