"""The page on a table, served from a thread of the user's own process."""

from __future__ import annotations

import html
import os
import sys
import threading
import warnings
import webbrowser
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode

import pandas as pd
from numpy.typing import ArrayLike

from meanshift_lab import data
from meanshift_lab.components import analysis, model
from meanshift_lab.components.application import Application, open_file
from meanshift_lab.components.model import FROM_PYTHON, UPLOAD, Request, Settings, Upload, clustering, dataset, new_id
from meanshift_lab.components.notebook.frames import Clustered
from meanshift_lab.components.ui import Message
from meanshift_lab.core.checks import as_whole

_by_cell: dict[str, list[tuple[int, Dashboard]]] = {}
"""For each cell of a notebook, the dashboards that it opened, each with its execution count."""


class Dashboard:
    """What `show` returns. Its results follow the page, and can still be read once it is closed.

    Attributes
    ----------
    url : str
        The page's address. It holds a secret, so that other users of the machine cannot open it.
    labels : pandas.Series
        The clusters now on screen, indexed like the table. A row that was left out has none.
    names : dict of int to str
        The names that clusters have been given on the page, for `labels.map`.
    result : Run, Auto, Clues or Fit
        The whole result, as `core` gives it.
    prepared : Prepared
        The points that were clustered, and the way back to the table.
    settings : dict of str
        The page's settings, as in its link.
    """

    def __init__(self, opened: Upload, index: pd.Index[Any] | None, settings: dict[str, Any], port: int) -> None:
        application = Application(opened=opened, path=f"/{new_id()}", on_shown=self._note)
        self._lab, self._index, self._opened = application.lab, index, next(iter(application.lab.opened))
        self._jobs = application.jobs
        try:
            self._note({"tab": "", "query": self._query(opened, settings), "upload": self._opened})
            self._server = application.listen("127.0.0.1", port).start()
        except BaseException:
            self._jobs.close()
            raise
        self._jobs.start_ahead(for_a_class=False)
        self.url = f"http://localhost:{self._server.port}{application.prefix}?{urlencode(self.settings)}"

    def __repr__(self) -> str:
        return f"Dashboard({self.url if self._server.thread.is_alive() else 'closed'})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def labels(self) -> pd.Series[int]:
        request = self._shown[1]
        n_rows, rows = len(model.table(request).frame), dataset(request).prepared.rows
        # Points that were drawn on the stage come after the table's rows.
        labels = pd.Series(clustering(request).run.labels, rows, "Int64", "cluster").reindex(range(n_rows))
        if not self._shows_own_table:
            warnings.warn(f"These labels are of {model.table(request).name}, which the page now shows.", stacklevel=2)
            return labels
        return labels if self._index is None else labels.set_axis(self._index)

    @property
    def names(self) -> dict[int, str]:
        return analysis.cluster_names(self._shown[1])

    @property
    def result(self) -> Clustered:
        request = self._shown[1]
        found = clustering(request)
        run = replace(found.run, columns=dataset(request).prepared.axes)
        return run if found.result is found.run else replace(found.result, run=run)

    @property
    def prepared(self) -> data.Prepared:
        prepared = dataset(self._shown[1]).prepared
        if self._index is None or not self._shows_own_table:
            return prepared
        # A point that was drawn on the stage has no label in the index.
        return replace(prepared, index=pd.Index(pd.Series(self._index.to_flat_index()).reindex(prepared.rows)))

    @property
    def settings(self) -> dict[str, str]:
        return dict(self._shown[0])

    @property
    def _shows_own_table(self) -> bool:
        request = self._shown[1]
        return request.settings.sample == UPLOAD and request.upload_id == self._opened

    def wait(self) -> None:
        """Block until Ctrl+C or `close`, so that a script stays alive to serve the page."""
        with self, suppress(KeyboardInterrupt):
            while self._server.thread.is_alive():
                self._server.thread.join(0.2)  # Windows cannot interrupt an endless wait

    def close(self) -> None:
        """Stop serving, and end the worker processes."""
        self._server.stop()
        self._jobs.close()

    def _note(self, message: Message) -> None:
        """The page's results are a function of its settings, so they are computed again here when they are read."""
        self._shown = message["query"], Request(self._lab, Settings.parse(message["query"]), message.get("upload"))

    def _query(self, opened: Upload, settings: dict[str, Any]) -> dict[str, str]:
        for name in settings:
            model.check_known(name, model.schema(), "setting")
        brought = model.without_outdated({"sample": UPLOAD} | analysis.opens_with(opened.raw), settings)
        return model.with_values(Request(self._lab, Settings(), self._opened), brought, settings)


def _as_upload(frame: pd.DataFrame, index: pd.Index[Any] | None) -> Upload:
    """As Parquet, which keeps every digit and needs no guessing. An index of names becomes a last column."""
    if index is not None and not pd.api.types.is_numeric_dtype(index):
        name = data.unique_names([*frame.columns, index.name or "row names"])[-1]
        frame = frame.assign(**{name: index.to_flat_index()})
    frame = frame.infer_objects()
    texts = [name for name, kind in frame.dtypes.items() if not pd.api.types.is_any_real_numeric_dtype(kind)]
    sparse = {name: kind.subtype for name, kind in frame.dtypes.items() if isinstance(kind, pd.SparseDtype)}
    raw = frame.astype(sparse | dict.fromkeys(texts, "str")).to_parquet(index=False)
    return Upload(FROM_PYTHON, data.load_table(raw).raw)  # what the page would refuse raises here


def show(
    table: pd.DataFrame | ArrayLike | str | os.PathLike[str], *, port: int = 0, height: int = 800, **settings: Any
) -> Dashboard:
    """Open the dashboard on a table: under the cell in Jupyter, and in a browser tab elsewhere. It returns at once.

    Parameters
    ----------
    table : DataFrame, array_like of shape (n, d), or path
        The page gets a copy. Every column of an array is clustered, and the measurements of any other table.
    port : int
        On the loopback interface. By default, any that is free.
    height : int
        In pixels, in a notebook.
    settings : optional
        To start from, by the names in the page's link, such as `method="kernel", bandwidth=0.5, columns=["x", "y"]`.

    Returns
    -------
    Dashboard
        Its `labels` are those now on screen. It serves until its `close`, or until its cell is run again.

    Examples
    --------
    >>> with meanshift_lab.show(data.load_sample("penguins").frame) as lab:  # doctest: +ELLIPSIS
    ...     lab.labels.nunique()
    Mean-Shift Lab is at http://localhost:...
    3
    """
    if isinstance(table, str | os.PathLike):
        opened, index = open_file(Path(table)), None
    else:
        frame = data.table_from_frame(table, "table").frame
        index = table.index if isinstance(table, pd.DataFrame | pd.Series) else None
        opened = _as_upload(frame, index)
        if not hasattr(table, "columns"):
            # Weights and known labels are set aside later.
            settings.setdefault("columns", range(frame.shape[1]))
    port, height = as_whole("The port", port, 0, 65_535), as_whole("The height", height, 100, 10_000)
    shell: Any = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if not hasattr(shell, "kernel"):
        dashboard = Dashboard(opened, index, settings, port)
        print(f"Mean-Shift Lab is at {dashboard.url}", flush=True)
        threading.Thread(target=webbrowser.open, args=(dashboard.url,), daemon=True).start()  # some browsers block
        return dashboard
    of_this_cell = _close_earlier_runs(shell)
    dashboard = Dashboard(opened, index, settings, port)
    of_this_cell.append((shell.execution_count, dashboard))
    _display(shell, dashboard.url, height)
    return dashboard


def _close_earlier_runs(shell: Any) -> list[tuple[int, Dashboard]]:
    """Running a cell again clears its output, and would otherwise leave a server and its workers behind."""
    cell = shell.get_parent().get("metadata", {}).get("cellId")
    opened = _by_cell.setdefault(cell, []) if cell else []
    while opened and opened[0][0] != shell.execution_count:
        opened.pop(0)[1].close()
    return opened


def _display(shell: Any, url: str, height: int) -> None:
    address = html.escape(url)
    inline = (
        f'<iframe src="{address}" title="Mean-Shift Lab" allow="clipboard-write; fullscreen" '
        f'style="width: 100%; height: {height}px; border: 0"></iframe>'
        f'<a href="{address}" target="_blank" rel="noreferrer">Open in a tab</a>'
    )
    shell.display_pub.publish({"text/html": inline, "text/plain": f"Mean-Shift Lab is at {url}"})
