"""Draws the README's picture from the real page: `make picture`."""

import tempfile
from pathlib import Path

from tests.browser.driver import Page, Server, start_browser

server = Server()
with tempfile.TemporaryDirectory() as folder, start_browser(folder, "--hide-scrollbars") as browser:
    page = Page(browser, server.url).display(1366, 768).open(sample="broken_ring", k=200, step=2)
    page.screenshot(Path(__file__).with_name("explore.png"))
server.stop()
