"""Fails unless every import points down the layers, and enters a library package through its `__init__.py`."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LAYERS = {
    "": "core data < components estimators < app",
    "core": "types < progress checks < numerics < kde < run < engine < scores"
    " < selection seeding variance demos < automatic landscape rivals segmentation",
    "data": "limits messages column_patterns < report column_roles transforms < table globe"
    " < pictures < read preparing samples < xlsx < drawing export project",
    "components": "words server < model < analysis < ui < views < lessons exports"
    " < page answers batch < routes command saving < application site_command < notebook",
}
"""For each package, its parts from the bottom up. Parts of one layer may not import each other."""
LIBRARIES = ("core.", "data.", "components.server", "components.model", "components.analysis", "components.ui")
"""Packages whose modules are private."""
WITHOUT_DASH = ("data", "components.server", "components.model", "components.analysis")


def imports_of(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The line and full name of each import. `from a import b` counts as `a.b` where b is a module."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            name = ["meanshift_lab", *path.relative_to(ROOT).parts[: -node.level]] if node.level else []
            name += node.module.split(".") if node.module else []
            is_layered = name[0] == "meanshift_lab" and ".".join(name[1:]) in LAYERS
            for alias in node.names:
                is_part = is_layered and alias.name in LAYERS[".".join(name[1:])].split()
                yield node.lineno, [*name, alias.name] if is_part else name


def layer_of(package: str, part: str) -> int:
    for height, layer in enumerate([*LAYERS[package].split("<"), "__init__"]):
        if part in layer.split():
            return height
    sys.exit(f"Give {package}/{part} its layer in .ci/import_rule.py.")


def breach(own: list[str], name: list[str]) -> str | None:
    if name[0] != "meanshift_lab":
        if name[0] in LAYERS[""].split():
            return "its one name begins with meanshift_lab"
        if own[0] == "core" and name[0] != "numpy" and name[0] not in sys.stdlib_module_names:
            return "core has only NumPy and the standard library"
        return "this layer has no Dash" if name[0] == "dash" and ".".join(own).startswith(WITHOUT_DASH) else None
    other = [*name[1:], "__init__"]
    shared = next((depth for depth, (a, b) in enumerate(zip(own, other, strict=False)) if a != b), len(own))
    package = ".".join(own[:shared])
    if package in LAYERS and layer_of(package, other[shared]) >= layer_of(package, own[shared]):
        return "it is not in a lower layer"
    if shared < 2 and len(name) > 3 and ".".join(other).startswith(LIBRARIES):
        return f"only what {'.'.join(other[:2])} exports is for others"
    return None


SOURCES = [
    ROOT / "app.py",
    *(path for name in ("core", "data", "components", "estimators") for path in (ROOT / name).rglob("*.py")),
]
breaches = [
    f"{path.relative_to(ROOT)}:{line}: may not import {'.'.join(name)}: {reason}"
    for path in SOURCES
    for line, name in imports_of(path)
    if (reason := breach(list(path.relative_to(ROOT).with_suffix("").parts), name))
]
sys.exit("\n".join(breaches) or None)
