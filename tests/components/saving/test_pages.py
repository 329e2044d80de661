import base64
import gzip
import re

import pytest

from meanshift_lab.components import site_command
from meanshift_lab.components.model import Request, ServerState, Settings, Upload
from meanshift_lab.components.saving.pages import lesson_page, run_page
from tests.teacher import MARKUP, write_lessons

SECRET, OTHER_SECRET = "id-of-the-upload", "id-of-the-new-rows"


def unpacked(saved):
    return gzip.decompress(base64.b85decode(re.search(r'push\("(.*)"\)', saved.archive)[1].replace(".", "<")))


@pytest.fixture
def asking(tmp_path):
    write_lessons(tmp_path)
    raw = (tmp_path / "birds.csv").read_bytes()
    lab = ServerState(opened={SECRET: Upload("<b>birds.csv", raw), OTHER_SECRET: Upload("more.csv", raw)})
    return lambda **query: Request(lab, Settings.parse(query), SECRET)


def test_the_largest_lesson_is_under_5_mb():
    assert len(lesson_page(Request(ServerState(), Settings(lesson="picture"))).html()) < 5_000_000


def test_a_page_names_the_files_that_it_holds_and_gives_no_way_to_the_server_s_copies(asking):
    saved = run_page(asking(sample="upload", panel="new_rows", other=OTHER_SECRET))
    assert "holds data from <b>birds.csv and more.csv" in saved.holds
    assert b"<b>" not in saved.html().replace(saved.archive.encode(), b"")
    assert b'"new-counts.children"' in unpacked(saved)
    assert b"id-of-the" not in unpacked(saved)


def test_a_pinned_run_of_a_file_counts_as_its_data(asking):
    assert "birds.csv" in run_page(asking(sample="iris", pinned="sample=upload")).holds


def test_a_page_of_a_sample_has_nothing_of_the_tab_s_file(asking):
    saved = run_page(asking(sample="iris"))
    assert saved.holds == "This page holds sample data only."
    assert b"birds" not in unpacked(saved)


def test_only_the_open_panel_is_saved(asking):
    preview = b'"table-preview.children"'
    assert preview in unpacked(run_page(asking(sample="upload", panel="table")))
    assert preview not in unpacked(run_page(asking(sample="upload", panel="trail")))


def test_a_site_can_be_written_again_but_overwrites_nobody_else_s_page(tmp_path, capsys):
    site = tmp_path / "site"
    words = [str(site), "--lessons", str(write_lessons(tmp_path)), "--only", "birds"]
    assert [site_command.main(words), site_command.main(words)] == [0, 0]
    assert "birds.html: This page holds data from birds.csv" in capsys.readouterr().out
    assert sorted(path.suffix for path in site.iterdir()) == [".html", ".html", ".js"]
    assert all(MARKUP not in page.read_text() and "<b>and" not in page.read_text() for page in site.glob("*.html"))
    (site / "index.html").write_text("My course")
    assert site_command.main(words) == 1
    assert "would be overwritten" in capsys.readouterr().err
    assert (site / "index.html").read_text() == "My course"
