"""Draws the README's animation and the manual's picture from the real page: `make picture`."""

import shutil
import tempfile
from pathlib import Path

from tests.browser.driver import Page, Server, start_browser

server, docs = Server(), Path(__file__).parent
with tempfile.TemporaryDirectory() as folder, start_browser(folder, "--hide-scrollbars") as browser:
    page = Page(browser, server.url)
    page.display(1366, 768).open(sample="broken_ring", k=200, step=2).screenshot(docs / "explore.png")
    page.display(1100, 620).open(sample="blobs", size=600)
    shutil.copy(page.export("GIF"), docs / "climb.gif")
server.stop()
