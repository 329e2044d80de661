"""The scripts and styles that every saved page shares, packed as text."""

import base64
import functools
import gzip
import posixpath
import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

import orjson
from dash import Dash, html

ASSETS = Path(__file__).resolve().parents[2] / "assets"
START = ASSETS / "saved" / "start.mjs"
_RELATIVE_IMPORT = re.compile(r'(?<=")\.\.?/[\w./-]+\.mjs(?=")')


def packed(contents: Mapping[str, bytes]) -> str:
    """A script that hands files to start.mjs: a line with their names and lengths, then their bytes, compressed.

    They are written in Base85, with a full stop for "<", so no text in a file can end the script or be read as markup.
    Base64 would make a page 7% larger.
    """
    listing = orjson.dumps([(name, len(content)) for name, content in contents.items()])
    archive = gzip.compress(b"".join([listing, b"\n", *contents.values()]), compresslevel=6, mtime=0)
    text = base64.b85encode(archive).decode().replace("<", ".")
    return f'(window.archives ??= []).push("{text}");'


@functools.cache
def program() -> str:
    styles = b"\n".join(path.read_bytes() for path in sorted(ASSETS.rglob("*.css")))
    modules = {f"assets/{path.relative_to(ASSETS).as_posix()}": path for path in sorted(ASSETS.rglob("*.mjs"))}
    sources = {name: _with_full_imports(name, path) for name, path in modules.items() if path != START}
    return packed(_dash_files() | {"styles": styles} | sources)


def late_scripts(*names: str) -> dict[str, bytes]:
    """The parts of Dash's components that it fetches when they are first shown."""
    return {f"scripts/{name}": (files("dash") / "dcc" / f"async-{name}.js").read_bytes() for name in names}


def _with_full_imports(name: str, path: Path) -> bytes:
    """A module that is loaded from memory has no folder, so its imports go through an import map."""
    folder, source = posixpath.dirname(name), path.read_text(encoding="utf-8")
    return _RELATIVE_IMPORT.sub(lambda found: posixpath.normpath(f"{folder}/{found[0]}"), source).encode()


def _dash_files() -> dict[str, bytes]:
    """What Dash's own page loads, in its order, and the scripts that it would fetch for the first chart."""
    empty = Dash(__name__, update_title=None, include_assets_files=False, url_base_pathname="/")
    empty.layout = html.Div()
    client = empty.server.test_client()
    index = client.get("/").text
    addresses = re.findall(r'<script src="(/_dash-component-suites/dash/(?!dash_table)[^"]+)"', index)
    scripts = [
        (files("plotly") / "package_data" / "plotly.min.js").read_bytes(),
        *(client.get(address).data for address in addresses),
    ]
    (config,) = re.findall(r'<script id="_dash-config"[^>]*>(.*?)</script>', index)
    named = {f"scripts/{number}": script for number, script in enumerate(scripts)}
    # The graph shares some of its code with the date picker.
    return named | late_scripts("datepicker", "graph") | {"_dash-config": config.encode(), "_dash-dependencies": b"[]"}
