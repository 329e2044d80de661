"""Links as lecturers have stored them. Each must go on giving what it gave."""

import json
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from meanshift_lab.components import lessons
from meanshift_lab.components.model.request import Request, ServerState
from meanshift_lab.components.model.run import clustering
from meanshift_lab.components.model.settings import Settings
from meanshift_lab.components.page import VIEW_MODULES

KEPT = json.loads(Path(__file__).with_name("kept_links.json").read_text(encoding="utf-8"))
STAGING = ("scores", "hide_answer", "play")
"""How a lesson's stop presents its run, which is no part of the result."""


def outcome(link):
    """The settings that the link means, and the clusters of its run."""
    query = dict(parse_qsl(link, keep_blank_values=True))
    if "lesson" in query:
        query = lessons.stop_queries()[query["lesson"]][int(query.get("stop", 1)) - 1] | query
    request = Request(ServerState(), Settings.parse(query))
    settings = request.settings
    lead = next(feed for feed in VIEW_MODULES[settings.view].FEEDS if feed.leads)
    assert lead.render(request)
    result = {"settings": settings.texts(tuple(name for name in query if name not in ("pinned", *STAGING)))}
    if settings.pinned:
        result["pinned_sizes"] = clustering(request.under(settings.pinned)).run.sizes.tolist()
    return result | ({"sizes": clustering(request).run.sizes.tolist()} if settings.view == "explore" else {})


@pytest.mark.parametrize("link", KEPT)
def test_a_kept_link_gives_what_it_gave(link):
    assert outcome(link) == KEPT[link]
