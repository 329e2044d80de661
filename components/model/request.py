"""What one server holds, and one request's view of it."""

import functools
import hashlib
import secrets
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from meanshift_lab.components.model.settings import UPLOAD, Settings
from meanshift_lab.components.server import Cache
from meanshift_lab.core.progress import Progress, ignore_progress, part_of

T = TypeVar("T")
LARGE_ROWS = 50_000
LARGE_BYTES = 2_000_000
BUDGET = 1_000_000_000
FROM_PYTHON = "table from Python"
"""The name of the upload that holds a DataFrame or an array given to `show`."""


@dataclass(frozen=True)
class Upload:
    name: str
    raw: bytes


@dataclass(frozen=True)
class Download:
    content: bytes
    file_name: str | None = None


@dataclass(frozen=True)
class OwnLessons:
    """A teacher's lessons by name, and their tables by id. Every visitor is given both."""

    lessons: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, Upload] = field(default_factory=dict)


@dataclass
class ServerState:
    address: str | None = None
    """Where other people reach this server, if they can."""
    opened: dict[str, Upload] = field(default_factory=dict)
    """The file from the command line, by its id. It never expires."""
    uploads: Cache = field(default_factory=lambda: Cache(BUDGET))
    results: Cache = field(default_factory=lambda: Cache(BUDGET))
    """Stages in a worker, and finished replies in the web process."""
    own: OwnLessons = field(default_factory=OwnLessons)

    def own_lessons(self) -> dict[str, Any]:
        return self.own.lessons

    def upload(self, upload_id: str | None) -> Upload | None:
        return (self.opened | self.own.tables).get(upload_id or "") or self.uploads.get(upload_id)

    def upload_name(self, upload_id: str | None) -> str | None:
        return upload.name if (upload := self.upload(upload_id)) else None


def new_id() -> str:
    return secrets.token_urlsafe(24)


@dataclass(frozen=True)
class Request:
    """Everything on the page is a function of the settings and the tab's upload."""

    lab: ServerState
    settings: Settings
    upload_id: str | None = None
    progress: Progress = ignore_progress
    published: dict[str, Download] = field(default_factory=dict)
    """The downloads that this request's answer points to, by their keys."""
    stages: dict[Hashable, Any] = field(default_factory=dict)
    """What this request has used, so that it computes nothing twice even if the cache cannot hold it all."""

    @property
    def upload(self) -> Upload | None:
        """A worker is sent the whole file each time, so only a cached stage should ask."""
        return self.lab.upload(self.upload_id)

    @property
    def is_large(self) -> bool:
        if (pinned := vars(self.settings).get("pinned")) and self.under(pinned).is_large:
            return True
        if (other := self.lab.upload(vars(self.settings).get("other"))) and len(other.raw) > LARGE_BYTES:
            return True
        if vars(self.settings).get("sample") != UPLOAD:
            return (vars(self.settings).get("size") or 0) > LARGE_ROWS
        return (upload := self.upload) is not None and len(upload.raw) > LARGE_BYTES

    def under(self, settings: Settings) -> "Request":
        return replace(self, settings=settings)

    def during(self, start: float, end: float) -> "Request":
        """The same request, reporting its progress as a stretch of the whole."""
        return replace(self, progress=part_of(self.progress, start, end))

    def key(self, name: str, fields: tuple[str, ...]) -> str:
        """Names a result. With an upload it is as hard to guess as the upload's id."""
        return hashlib.sha256(repr(self._identity(name, fields)).encode()).hexdigest()[:40]

    def _identity(self, name: str, fields: tuple[str, ...]) -> Hashable:
        settings = self.settings.only(fields)
        held = [settings, vars(settings).get("pinned") or settings]
        uses_upload = any(vars(each).get("sample") == UPLOAD for each in held)
        return name, settings, self.upload_id if uses_upload else None

    def cached(self, name: str, fields: tuple[str, ...], compute: Callable[["Request"], T]) -> T:
        """Compute once for each value of `fields`, which are the only settings that `compute` may read."""

        def work() -> tuple[T, dict[str, Download]]:
            self.progress(0.0)  # raises if the job was cancelled
            own = replace(self, settings=self.settings.only(fields), published={})
            return compute(own), own.published

        key = self._identity(name, fields)
        if (found := self.stages.get(key)) is None:
            found = self.stages[key] = self.lab.results.get_or_compute(key, work, lambda: self.progress(0.0))
        value, published = found
        self.published.update(published)
        return value

    def publish(self, name: str, fields: tuple[str, ...], make: Callable[[], Download]) -> str:
        """Hold bytes for the browser to fetch, and give their address."""
        key = self.key(f"download {name}", fields)
        self.published[key] = self.lab.results.get_or_compute(key, make, lambda: self.progress(0.0))
        return f"download/{key}"


def cached_on(*fields: str) -> Callable[[Callable[[Request], T]], Callable[[Request], T]]:
    """Make a function a stage of the model: `Request.cached` under its own name."""

    def decorate(compute: Callable[[Request], T]) -> Callable[[Request], T]:
        name = f"{compute.__module__}.{compute.__name__}"
        return functools.wraps(compute)(lambda request: request.cached(name, fields, compute))

    return decorate
