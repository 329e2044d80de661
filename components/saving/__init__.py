"""Pages that need no server: a run or a lesson as one HTML file, and the lessons as a static site.

A saved page is the live page, with its layout, scripts and styles. Only the server is replaced, by a recording of its
replies (assets/saved/start.mjs).
"""

from dataclasses import replace
from typing import Any

from meanshift_lab.components import exports, page
from meanshift_lab.components.model import Download, Request
from meanshift_lab.components.saving.pages import lesson_page, run_page
from meanshift_lab.components.ui import FACTS

PAGES = {"run-page": run_page, "lesson-page": lesson_page}


def _render_export(request: Request) -> dict[str, Any]:
    if request.settings.export not in PAGES:
        return exports.render(request)

    def make() -> Download:
        saved = PAGES[request.settings.export](request)
        return Download(saved.html(), saved.file_name)

    return {FACTS: {"download": request.publish("web page", exports.FEED.fields, make)}}


FEEDS = tuple(replace(feed, render=_render_export) if feed is exports.FEED else feed for feed in page.FEEDS)
"""The page's feeds. The web pages are added to its exports here, since they contain the page itself."""
