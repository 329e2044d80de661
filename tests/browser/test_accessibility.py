from pathlib import Path

import pytest

from meanshift_lab.components.model.settings import PANELS, VIEWS

AXE = Path(__file__).resolve().parents[2] / "node_modules" / "axe-core" / "axe.min.js"
pytestmark = pytest.mark.skipif(not AXE.exists(), reason="axe-core comes from npm, which `make lint` runs")
STATES = [
    *({"view": view} for view in VIEWS if view != "explore"),
    *({"sample": "iris", "panel": panel} for panel in PANELS),
    {"lesson": "climb", "present": "1"},
    {"pinned": "sample=blobs", "tool": "spray", "bandwidth": "-1"},
]


@pytest.mark.parametrize("query", STATES, ids=lambda query: "-".join(query.values()))
def test_axe_finds_nothing_serious_and_nothing_overflows(page, query):
    page.open(**query).driver.execute_script(AXE.read_text(encoding="utf-8"))
    page.js("for (const details of document.querySelectorAll('.sidebar details, #show-menu')) details.open = true")
    audit = """const { violations } = await axe.run(arguments[0]);
        return violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
            .map(({ id, nodes }) => [id, nodes.slice(0, 3).map(({ html }) => html.slice(0, 150))]);"""
    overflow = "const root = document.documentElement; return root.scrollWidth - root.clientWidth"
    assert page.js(audit, {"resultTypes": ["violations"]}) == []
    assert page.js(overflow) == 0
    page.display(390, 844, dark=True).settle()
    assert page.js(audit, {"resultTypes": ["violations"], "runOnly": ["color-contrast"]}) == []
    page.wait(lambda: page.js(overflow) == 0)
