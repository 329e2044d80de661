"""A lesson's words as components: Markdown, formulas between dollar signs, and quoted values in braces.

No text is ever given to the browser as HTML, and nothing is fetched, so pictures are not taken.
"""

import json
import re
from collections.abc import Callable
from html import unescape
from typing import Any
from xml.etree.ElementTree import Element

from dash import html
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from meanshift_lab.components.ui import attributes

Quote = Callable[[str], str]
"""Gives the value that a name in braces stands for."""

# "$5 and $6" is no formula.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
_PARSER.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
_QUOTED = re.compile(r"\{(\w+)\}")
_NOT_LAYOUT = ("href", "style", "class", "id", "xmlns")
"""Attributes that LaTeX's commands can set, and that could reach outside the formula."""


def rendered(text: str, quote: Quote) -> list[Any]:
    """A single paragraph gives only its contents, so that it fits in a heading."""
    root = SyntaxTreeNode(_PARSER.parse(text))
    is_one_paragraph = [block.type for block in root.children] == ["paragraph"]
    return _contents(root.children[0] if is_one_paragraph else root, quote)


def _contents(node: SyntaxTreeNode, quote: Quote) -> list[Any]:
    return [part for child in node.children for part in _parts(child, quote)]


def _parts(node: SyntaxTreeNode, quote: Quote) -> list[Any]:
    match node.type:
        case "text":
            pieces = enumerate(_QUOTED.split(node.content))
            return [html.B(quote(each), **attributes(data_figure=each)) if at % 2 else each for at, each in pieces]
        case "softbreak":
            return [" "]
        case "code_inline":
            return [html.Code(node.content)]
        case "fence" | "code_block":
            return [html.Pre(node.content)]
        case "math_inline" | "math_inline_double" | "math_block":
            return [_formula(node.content, "inline" if node.type == "math_inline" else "block")]
        case "link":
            return [html.A(_contents(node, quote), href=str(node.attrs["href"]), target="_blank", rel="noreferrer")]
        case "heading":
            return [html.H3(_contents(node, quote))]
        case "ordered_list":
            return [html.Ol(_contents(node, quote), start=str(node.attrs.get("start", 1)))]
        case "inline":
            return _contents(node, quote)
        case _:
            return [getattr(html, node.tag.capitalize())(_contents(node, quote) or None)]


def _formula(latex: str, display: str) -> html.Span:
    """Dash has no MathML elements, so assets/page/formulas.mjs makes them."""
    try:
        tree = _mathml(convert_to_element(latex, display=display))
    except Exception as error:  # the library's errors have no common class
        raise ValueError(f"The formula “{latex.strip()}” cannot be read. {error}".strip()) from None
    return html.Span(**attributes(data_formula=json.dumps(tree)))


def _mathml(element: Element) -> list[Any]:
    """The tag, the attributes and the children."""
    text = unescape(element.text or "")
    if element.tag == "mi" and re.fullmatch(r"\\[A-Za-z]+", text):
        raise ValueError(f"There is no command {text}.")
    kept = {name: value for name, value in element.attrib.items() if name not in _NOT_LAYOUT}
    return [element.tag, kept, *([text] if text else []), *map(_mathml, element)]
