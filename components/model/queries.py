"""Settings as people write them, on the command line, in a lesson or for `show`, turned into a link's text."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any

import pandas as pd

from meanshift_lab.components.model.parsers import as_text
from meanshift_lab.components.model.points import column_position, table
from meanshift_lab.components.model.request import Request
from meanshift_lab.components.model.settings import COLUMN_SETTINGS, TABLE, Settings, schema

MOST_OFFERED = 80
_CLEARED_BY = {name: set(entry["clearedBy"]) for name, entry in schema().items()}


def check_known(name: str, known: Collection[str], what: str) -> None:
    if name not in known:
        close = get_close_matches(name, known, n=1)
        advice = f"Did you mean “{close[0]}”?" if close else f"Choose among {', '.join(list(known)[:MOST_OFFERED])}."
        raise ValueError(f"There is no {what} “{name}”. {advice}")


def without_outdated(query: Mapping[str, str], changed: Collection[str]) -> dict[str, str]:
    """As in the browser, a change of some settings clears those that it outdates."""
    return {name: text for name, text in query.items() if _CLEARED_BY[name].isdisjoint(changed)}


def with_values(request: Request, query: Mapping[str, str], values: Mapping[str, Any]) -> dict[str, str]:
    """The query with further settings. A value may be a list, and may name a column of the request's table."""
    given = {name: _as_tuples(value) for name, value in values.items()}
    query = {**query, **{name: as_text(value) for name, value in given.items()}}
    if named := [name for name in COLUMN_SETTINGS if name in given]:
        frame = table(request.under(Settings.parse({name: query[name] for name in TABLE if name in query}))).frame
        query |= {name: as_text(_positions(frame, name, given[name])) for name in named}
    return query


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if pd.api.types.is_list_like(value) else value


def _positions(frame: pd.DataFrame, setting: str, value: Any) -> Any:
    """A column's name becomes its position. Positions, and words such as "pc1", stay."""
    if isinstance(value, tuple):
        return tuple(_positions(frame, setting, each) for each in value)
    if not isinstance(value, str):
        return value
    if value in frame.columns:
        return column_position(frame, value)
    try:
        Settings.parse({setting: value})
    except ValueError:
        check_known(value, list(frame.columns), "column")
    return value
