"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from meanshift_lab import core, data
from meanshift_lab.components.lessons import LESSONS
from meanshift_lab.components.model.settings import Settings, schema

ROOT = Path(__file__).resolve().parents[1]
PAGES = {str(path.relative_to(ROOT)): path for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]}
TEXTS = {name: path.read_text(encoding="utf-8") for name, path in PAGES.items()}


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if "```python" in text])
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = data.load_sample("blobs").frame
    frame.to_excel("survey.xlsx", index=False)
    frame.to_csv("survey.csv", index=False)
    names = {"core": core, "points": frame[["x", "y"]].to_numpy(), "labels": frame["truth"].to_numpy()}
    given = set(names)
    for example in re.findall(r"```python\n(.*?)```", TEXTS[name], re.DOTALL):
        exec(example, names)
    assert set(names) - given - {"__builtins__"}


def test_links_between_pages_and_the_files_that_are_named_exist():
    for name, text in TEXTS.items():
        for target in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert (PAGES[name].parent / target).exists(), f"{name} links to {target}"
        for path in re.findall(r"`((?:assets|components|core|data|tests|\.ci)/[a-z_/.]+)`", text):
            assert (ROOT / path).exists(), f"{name} names {path}"


def test_links_to_the_page_are_valid_settings():
    queries = [dict(parse_qsl(link)) for text in TEXTS.values() for link in re.findall(r"`\?([^`]+)`", text)]
    assert {query.get("lesson") for query in queries} == {None, *LESSONS}
    for query in queries:
        assert set(query) <= set(schema())
        assert Settings.parse(query) != Settings()
