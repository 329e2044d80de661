"""The page, its routes and its guards, wired into one Dash application."""

import mimetypes
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from dash import Dash

from meanshift_lab import data
from meanshift_lab.components import page, routes, saving
from meanshift_lab.components.analysis import read_upload
from meanshift_lab.components.answers import Answers
from meanshift_lab.components.model import OwnLessons, ServerState, Upload
from meanshift_lab.components.server import Cache, Jobs, Listener, bundles, security
from meanshift_lab.components.ui import Message

ASSETS = Path(__file__).resolve().parents[1] / "assets"
UPLOADS_SHARE, REPLIES_SHARE, ARRIVING_SHARE = 1 / 8, 1 / 8, 1 / 32
"""Of the server's memory. The rest is for the workers."""


class Application:
    """`address` is where people reach the page, path included, and `names` gives further hosts that it answers to.

    Without an address, `path` is where the page is. With `on_shown`, each tab reports the settings that it shows.
    """

    def __init__(
        self,
        jobs: Jobs | None = None,
        *,
        address: str | None = None,
        names: Callable[[], Iterable[str]] = tuple,
        opened: Upload | None = None,
        own: OwnLessons | None = None,
        path: str = "",
        on_shown: Callable[[Message], None] | None = None,
    ) -> None:
        self.jobs = jobs or Jobs(__name__)
        self.prefix = urlsplit(address or path).path.rstrip("/") + "/"
        # Every visitor is given the opened file, so its id is no secret. It stays the same over a restart.
        files = {f"opened-{routes.mark_of(opened)}": opened} if opened else {}
        uploads, replies = (Cache(int(share * self.jobs.memory)) for share in (UPLOADS_SHARE, REPLIES_SHARE))
        self.lab = ServerState(address and address.rstrip("/") + "/", files, uploads, replies, own or OwnLessons())
        self.answers = Answers(self.lab, self.jobs)
        for extension in (".js", ".mjs"):  # Windows may have them registered as plain text
            mimetypes.add_type("text/javascript", extension)
        self.dash = Dash(
            __name__,
            title="Mean-Shift Lab",
            update_title=None,
            assets_folder=str(ASSETS),
            assets_ignore=r"(?<!^main)\.mjs$",  # main.mjs imports the others
            url_base_pathname=self.prefix,
        )
        self.dash.index_string = self.dash.index_string.replace("<html>", '<html lang="en">')
        self.dash.layout = page.layout(self.lab, routes.config(self.lab) | {"reportsShown": bool(on_shown)})
        security.guard(self.dash.server, names, address)
        routes.register(self.dash.server, self.answers, saving.FEEDS, self.prefix)
        bundles.register(self.dash.server, self.prefix)
        if on_shown:
            routes.register_shown(self.dash.server, on_shown, self.prefix)

    def listen(self, host: str, port: int) -> Listener:
        return Listener(self.dash.server, host, port, int(ARRIVING_SHARE * self.jobs.memory))

    def prepare_lessons(self) -> None:
        """Begin to compute what the lessons' stops show, before anyone asks."""
        threading.Thread(target=self.answers.prepare, args=(page.lesson_questions(self.lab),), daemon=True).start()


def open_file(path: Path) -> Upload:
    """The file as an upload. One that cannot be read raises here, where the user who named it sees the message."""
    upload = read_upload(path)
    with suppress(data.AmbiguousTable):  # the page will ask
        (data.read_project if data.is_project(upload.raw) else data.load_table)(upload.raw)
    return upload
