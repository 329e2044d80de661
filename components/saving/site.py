"""The lessons as files for any web server, or for a folder that is handed out."""

import zlib
from collections.abc import Sequence
from pathlib import Path

from meanshift_lab.components import lessons
from meanshift_lab.components.model import Request, ServerState, Settings
from meanshift_lab.components.saving.pages import TEMPLATES, lesson_page
from meanshift_lab.components.saving.program import program
from meanshift_lab.components.words import count
from meanshift_lab.core.progress import Progress, part_of

CONTENTS = "index.html"
OURS = b'<meta name="generator" content="Mean-Shift Lab'


def write_site(folder: Path, lab: ServerState, names: Sequence[str], progress: Progress) -> list[str]:
    """Write a list of the lessons, a page for each, and the script that they share. Gives lines for the user.

    Without `names`, every lesson is written. Nothing is written until everything is computed.
    """
    chosen = {name: lessons.lesson_named(lab, name) for name in names or lessons.lessons_of(lab)}
    for path in (folder / CONTENTS, *(folder / f"{name}.html" for name in chosen)):
        if path.exists() and OURS not in path.read_bytes():
            raise ValueError(f"{path} is not from Mean-Shift Lab, and would be overwritten. Choose another folder.")
    pages = []
    for at, name in enumerate(chosen):
        share = part_of(progress, at / len(chosen), (at + 1) / len(chosen))
        pages.append(lesson_page(Request(lab, Settings(lesson=name), progress=share), CONTENTS))
    entries = list(zip(pages, chosen.values(), strict=True))
    shared = program().encode()
    # A browser that has cached another release's script must not use it.
    address = f"lab-{zlib.crc32(shared):08x}.js"
    files = {CONTENTS: TEMPLATES.get_template("contents.html").render(entries=entries).encode(), address: shared}
    files |= {page.file_name: page.html(address) for page in pages}
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    size = sum(map(len, files.values())) / 1e6
    return [
        f"Wrote {count(len(pages), 'lesson')} ({size:.1f} MB). Open {folder / CONTENTS}.",
        *(f"{page.file_name}: {page.holds}" for page, lesson in entries if "table" in lesson),
    ]
