"""Three people use the lab from end to end."""

import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from selenium.webdriver import Keys
from sklearn.metrics import adjusted_rand_score

from tests.browser.driver import Page


def test_a_lecturer_shows_over_sharpening_and_the_broken_ring_with_no_network(page):
    page.display(1920, 1080, still=True).open().press("Present").press("Lessons").press("4. Over-sharpening")
    assert page.keys(Keys.PAGE_DOWN).text("#sharpening-headline") == "Sharpening: 61% less error than step 0"
    assert page.keys(Keys.PAGE_DOWN, Keys.PAGE_DOWN).text("#sharpening-headline").startswith("Over-sharpened")
    page.press("Lessons").press("5. Converged, but wrong")
    headlines = [page.keys(Keys.PAGE_DOWN).text("#headline") for _ in range(3)]
    assert [headline.split()[0] for headline in headlines] == ["10", "4", "5"]
    for selector in ("#lesson-words", ".timeline.main", "#value-ari"):
        box = page.one(selector).rect
        assert box["y"] + box["height"] <= 1080
    assert not page.all(".sidebar :is(select, summary)")
    fetched = page.js("return performance.getEntriesByType('resource').map(({name}) => name)")
    assert all(address.startswith(page.url) for address in fetched)


def test_a_student_follows_a_link_and_then_brings_an_untidy_spreadsheet(page, tmp_path):
    assert page.follow(f"{page.url}?v=1&lesson=ring&stop=3").text("#headline").startswith("4 clusters")

    random, book = np.random.default_rng(0), openpyxl.Workbook()
    rows = [
        [
            f"{row:03d}",
            round(random.normal(length, 0.6), 1),
            round(random.normal(mass, 40)),
            "=ill" if row == 4 else None,
        ]
        for row, (length, mass) in enumerate([(12, 900)] * 40 + [(19, 1500)] * 30)
    ]
    rows[9][2] = "n/a"
    for cells in (["Field trip, May"], [], ["Tag", "Length (cm)", "Mass (g)", "Remark"], *rows):
        book.active.append(cells)
    book.active["D8"].data_type = "s"
    book.save(tmp_path / "fish.xlsx")

    assert page.upload(tmp_path / "fish.xlsx").text("#headline").startswith("2 clusters")
    assert not page.all("#lesson")
    assert "1 row left out" in page.text("#data-note")
    sheet = openpyxl.load_workbook(page.export("Your table with clusters (Excel)")).active
    header, *exported = sheet.values
    assert header == ("Tag", "Length (cm)", "Mass (g)", "Remark", "cluster")
    assert [list(row[:4]) for row in exported] == rows
    assert [row[4] for row in exported] == [0] * 9 + [None] + [0] * 30 + [1] * 30
    assert sheet["D6"].data_type == "s"


def test_the_student_can_use_firefox(firefox, server, tmp_path):
    page = Page(firefox, server.url).display()
    test_a_student_follows_a_link_and_then_brings_an_untidy_spreadsheet(page, tmp_path)
    page.leave()


def test_an_analyst_gets_labels_variances_and_reasons_for_a_large_table_with_gaps(page, tmp_path):
    random, sigmas = np.random.default_rng(0), np.array([1.0, 2.0, 0.5])
    truth = random.choice(3, 100_000, p=[0.5, 0.3, 0.2])
    values = random.normal(0, 8, (3, 10))[truth] + sigmas[truth, None] * random.normal(size=(100_000, 10))
    frame = pd.DataFrame(values.round(3)).add_prefix("m").mask(random.random(values.shape) < 0.001)
    frame.insert(0, "id", np.arange(100_000))
    frame.to_csv(tmp_path / "plant.csv", index=False)
    is_complete = frame.notna().all(axis=1)

    assert page.open().upload(tmp_path / "plant.csv").text("#headline").startswith("3 clusters")
    assert f"{(~is_complete).sum():,} rows left out" in page.text("#data-note")
    assert "dips in the density" in page.text("#explanation")
    variances = pd.read_csv(page.export("Variances"))
    assert variances.filter(like="sd: ").to_numpy() == pytest.approx(np.repeat(sigmas[:, None], 10, axis=1), rel=0.05)
    page.choose("panel", "trail")
    assert [float(row[2]) for row in page.rows("#sigma-table")] == pytest.approx(variances["trail_sigma"], rel=0.005)

    labelled = page.export("Your table with clusters (CSV)").read_bytes()
    script = page.export("Python script")
    subprocess.run([sys.executable, script, tmp_path / "plant.csv"], cwd=tmp_path, check=True)
    assert (tmp_path / "plant-clusters.csv").read_bytes() == labelled
    exported = pd.read_csv(tmp_path / "plant-clusters.csv")
    assert exported.drop(columns="cluster").equals(frame)
    assert exported["cluster"].notna().equals(is_complete)
    assert adjusted_rand_score(truth[is_complete], exported["cluster"][is_complete]) > 0.99

    assert page.choose("panel", "stability").text("#stability .finding").startswith("Stable")
