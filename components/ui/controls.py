"""Native controls bound to settings by name. assets/state/controls.mjs reads and fills them.

They are plain elements because dcc's dropdowns, radio items and sliders have no accessible names.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from dash import html
from plotly.io.json import to_json_plotly

Choices = Mapping[Any, str]


def attributes(**named: str) -> dict[str, Any]:
    """`aria_label="x"` as the keyword `aria-label`."""
    return {name.replace("_", "-"): value for name, value in named.items()}


def when(**conditions: str | Iterable[str]) -> dict[str, Any]:
    """Attributes that show an element only while each setting or fact has one of its values. "*" is any but ""."""
    allowed = {name: [value] if isinstance(value, str) else list(value) for name, value in conditions.items()}
    return {"hidden": True, **attributes(data_when=json.dumps(allowed))}


def unless(**conditions: str | Iterable[str]) -> dict[str, Any]:
    """Attributes that show an element exactly when `when` would hide it."""
    return when(**conditions) | attributes(data_negated="1")


def is_shown(props: Mapping[str, Any], texts: Mapping[str, str]) -> bool:
    """Whether the browser shows an element with these attributes, given the text of each setting and fact."""
    conditions = ((texts.get(name, ""), allowed) for name, allowed in json.loads(props.get("data-when", "{}")).items())
    holds = all(text in allowed or (text and "*" in allowed) for text, allowed in conditions)
    return holds != ("data-negated" in props)


def sets(**changes: str | None) -> dict[str, Any]:
    """Attributes that make a click change settings. None gives a setting its default again."""
    return attributes(data_set=json.dumps(changes))


def action(label: Any, name: str, **more: Any) -> html.Button:
    """A button for a command that the browser carries out."""
    return html.Button(label, **attributes(data_action=name), **more)


def options(choices: Choices) -> list[html.Option]:
    return [html.Option(label, value=str(value)) for value, label in choices.items()]


def labelled(label: str, *children: Any, **more: Any) -> html.Label:
    return html.Label([html.Span(label), *children], className="control", **more)


def select(field: str, label: str, choices: Choices | None = None, **more: Any) -> html.Label:
    """A feed can fill it through the output "<field>-select.children"."""
    return labelled(label, html.Select(options(choices or {}), name=field, id=f"{field}-select"), **more)


def segments(field: str, label: str, choices: Choices, *, tabs: bool = False, **more: Any) -> html.Div:
    """One of a few, as a row of buttons."""
    buttons = [html.Button(text, name=field, value=str(value)) for value, text in choices.items()]
    class_name = "tabs" if tabs else "segments"
    return html.Div(buttons, className=class_name, role="group", **attributes(aria_label=label), **more)


def native_input(**attributes_of_input: Any) -> html.Span:
    """Dash has no html.Input, so the browser puts one here."""
    return html.Span(className="input", **attributes(data_input=json.dumps(attributes_of_input)))


def checkbox(field: str, label: str, value: str | None = None, **more: Any) -> html.Label:
    """A flag or, with `value`, one item of a list."""
    item = {} if value is None else {"value": value, "data-item": ""}
    return html.Label([native_input(type="checkbox", name=field, **item), html.Span(label)], className="check", **more)


def typed(
    field: str, label: str, *beside: Any, placeholder: str = "", keypad: str = "decimal", **more: Any
) -> html.Label:
    box = native_input(type="text", name=field, inputmode=keypad, autocomplete="off", placeholder=placeholder)
    return labelled(label, box, *beside, **more)


def slider(
    field: str, label: str, low: float, high: float, *beside: Any, log: bool = True, whole: bool = False, **more: Any
) -> html.Div:
    """A slider with a typed value. The facts "<field>_low" and "<field>_high" replace its ends."""
    scale = json.dumps({"low": low, "high": high, "log": log, "whole": whole})
    track = native_input(
        type="range", name=field, min=0, max=100, **{"data-scale": scale, "aria-label": f"{label}, slider"}
    )
    return html.Div([typed(field, label), html.Div([track, *beside], className="row")], className="slider", **more)


def main_control(*controls: Any) -> html.Div:
    """On a phone these stay at the foot of the screen, in view with the picture. Show one at a time."""
    return html.Div(list(controls), className="main-control")


def hint(text: Any, **more: Any) -> html.P:
    return html.P(text, className="hint", **more)


def once_shown(name: str, content: Any, **more: Any) -> html.Div:
    """Holds its content back until it is first visible: each component that Dash has mounted slows every update."""
    return html.Div(id=f"{name}-holder", **attributes(data_pending=to_json_plotly(content)), **more)


def menu(label: str, children: list[Any], name: str) -> html.Details:
    return html.Details([html.Summary(label), html.Div(children, className="popup")], className="menu", id=name)
