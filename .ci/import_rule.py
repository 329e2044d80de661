"""Fails unless imports point one way: app → components → data, core."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ALLOWED = {
    "core": lambda name: name == "numpy" or name in sys.stdlib_module_names,
    # Installed, core and data are meanshift_lab.core and .data, so they reach themselves by relative imports only.
    "data": lambda name: name not in {"..", "app", "components", "core", "data", "dash", "flask", "meanshift_lab"},
    "components": lambda name: name not in {"app", "meanshift_lab"},
}


def imports_of(path: Path) -> Iterator[tuple[int, str]]:
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name.split(".")[0]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level != 1:
            yield node.lineno, ".." if node.level else (node.module or "").split(".")[0]


breaches = [
    f"{path.relative_to(ROOT)}:{line}: {package} may not import {name}"
    for package, is_allowed in ALLOWED.items()
    for path in (ROOT / package).rglob("*.py")
    for line, name in imports_of(path)
    if not is_allowed(name)
]
sys.exit("\n".join(breaches) or None)
