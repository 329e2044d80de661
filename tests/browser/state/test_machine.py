"""The pure state machine, without the page around it."""

from pathlib import Path

WALK = Path(__file__).with_name("machine_walk.mjs").read_text(encoding="utf-8").replace("export ", "")


def test_random_events_and_reordered_replies_keep_the_machines_promises(page):
    script = f"""{WALK}
        const loaded = await Promise.all(["machine", "places", "readings"].map((name) => load(`state/${{name}}`)));
        const config = JSON.parse(document.getElementById("page").dataset.config);
        return Array.from({{length: 40}}, (_, seed) => walk(Object.assign({{}}, ...loaded), config, seed, 500));"""
    walks = page.open(sample="iris", panel="table").js(script)
    for kind in ("replied", "cancelled", "uploaded", "stepped", "restsOnAFile"):
        assert sum(counts.get(kind, 0) for counts in walks) > 20, kind
