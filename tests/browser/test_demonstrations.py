"""The Over-sharpening and Theory views."""

import numpy as np
import pytest
from scipy import stats
from selenium.webdriver import Keys

from meanshift_lab.components.model.settings import EXPERIMENTS
from meanshift_lab.components.ui.charts import BLUE, ORANGE


def is_painted(page, chart, colour, x, y):
    """Whether the canvas has this colour at every one of the places."""
    drawn = np.array(page.colours_at(zip(x, y, strict=True), chart))
    return bool(((np.abs(drawn[:, :3] - list(bytes.fromhex(colour[1:]))).max(axis=1) < 12) & (drawn[:, 3] > 90)).all())


def fits_the_window(page):
    script = "const {scrollWidth, scrollHeight} = document.documentElement; return [scrollWidth, scrollHeight]"
    return page.js(script) == page.js("return [innerWidth, innerHeight]")


def fetched(page):
    return page.js("return performance.getEntriesByType('resource').map(({name}) => name)")


def typeset_symbols(page):
    page.wait(lambda: len(page.all("#statement mjx-container > svg")) == 2)
    script = """return [...document.querySelectorAll("#statement > :not([hidden]) [data-c]")].map((g) => g.dataset.c)"""
    return {chr(int(code, 16)) for code in page.js(script)}


def sharpened_estimate(values, h, steps, x):
    for _ in range(steps):
        weights = stats.norm.pdf(values[:, None], values, h / np.sqrt(2))
        values = weights @ values / weights.sum(axis=1)
    return stats.norm.pdf(x[:, None], values, h).mean(axis=1)


def test_over_sharpening_opens_at_step_0_and_scrubs_without_the_server(page):
    page.open(view="sharpening")
    assert page.text("#sharpening-headline").startswith("Before sharpening")
    assert fits_the_window(page)
    assert "over-sharpened" in page.one("#sharpening-score").text
    headlines, errors = [], []

    def scrub():
        for step in range(6):
            page.scrub(step, "sharpening")
            headlines.append(page.text("#sharpening-headline"))
            errors.append(float(page.text("#now-error")))

    assert page.requests_during(scrub) == []
    # A separate simulation of 20 other samples gave these, so they agree only within sampling noise.
    assert errors == pytest.approx([5.3, 2.0, 3.5, 12.1, 24.5, 32.5], rel=0.1, abs=1)
    assert [text.split(":")[0] for text in headlines[:3]] == ["Before sharpening", "The best step", "Over-sharpened"]
    assert float(headlines[5].split()[1]) == pytest.approx(errors[5] / errors[1], rel=0.05)

    page.choose("density", "uniform").type("n", 100).type("h", 0.3)
    assert max(page.figure("estimate")["data"][0]["y"]) == 0.25
    assert page.query.items() >= {"density": "uniform", "n": "100", "h": "0.3", "step": "5"}.items()
    assert page.text("#sharpening-frame") == "Step 5 of 8"
    assert "from 0.01 to 10" in page.type("h", 50).message
    assert page.value("h") == "0.3"


def test_a_file_is_sharpened_as_soon_as_it_arrives(page, tmp_path):
    rng = np.random.default_rng(1)
    table = np.column_stack([rng.normal(size=150), rng.normal(50, 4, 150), np.ones(150)])
    np.savetxt(tmp_path / "mine.csv", table, delimiter=",", header="width,mass,flat", comments="")
    page.open(view="sharpening", density="skewed", h=0.2).upload(tmp_path / "mine.csv")
    assert page.figure("estimate")["layout"]["xaxis"]["title"]["text"] == "width"
    assert page.all("#now-likelihood")
    assert not page.all("#now-error")

    page.choose("column", 2)
    assert page.all("#sharpening-obstacle")
    assert not page.all("#estimate")

    page.choose("column", 1).type("h", 2.5).scrub(2, "sharpening")
    x = np.linspace(45, 55, 7)
    assert is_painted(page, "estimate", BLUE, x, sharpened_estimate(table[:, 1], 2.5, 2, x))
    assert not is_painted(page, "estimate", BLUE, x, sharpened_estimate(table[:, 1], 2.5, 0, x))
    assert fits_the_window(page)


def test_formulas_are_typeset_offline_and_only_once_theory_is_opened(page):
    page.open(view="sharpening")
    assert not any("mathjax" in address for address in fetched(page))
    page.choose("view", "theory").one("#statement mjx-container")
    assert any("mathjax" in address for address in fetched(page))
    assert all(address.startswith(page.url) for address in fetched(page))
    own_symbols = {"supervision": "𝜓", "variance": "𝜎", "instability": "𝑠", "antidiffusion": "𝜆"}
    for name in reversed(EXPERIMENTS):
        page.choose("experiment", name)
        assert typeset_symbols(page) & set(own_symbols.values()) == {own_symbols[name]}
        assert not page.all("#statement [data-mjx-error]")
        assert fits_the_window(page)
        assert "step" not in page.query
        before = page.text("#theory-headline")
        assert page.requests_during(lambda: page.scrub(9, "theory")) == []
        assert page.text("#theory-headline") != before
    page.choose("view", "sharpening").choose("view", "theory")
    assert typeset_symbols(page) & set(own_symbols.values()) == {own_symbols["antidiffusion"]}


def test_each_experiment_draws_its_formula(page):
    page.open(view="theory").scrub(4, "theory")
    assert page.text("#theory-frame") == "t = -8"
    assert page.text("#theory-headline").endswith("σ = 0.800")
    tails = np.array([-4.6, 4.6])
    velocity = -(tails - [-2.2, 2.2]) / 16
    assert is_painted(page, "experiment-side", BLUE, tails, velocity)

    page.choose("experiment", "variance").type("a", 0.5).scrub(2, "theory")
    first = 1 / 1.25**2
    second = first**3 / (first + 0.25) ** 2
    assert is_painted(page, "experiment", ORANGE, [0, 1, 2], [1, first, second])
    assert page.text("#theory-headline") == f"Past the law's end: variance fell by {first - second:.3f}, not 0.500"

    page.choose("experiment", "instability")
    assert "too small to see" in page.text("#theory-headline")
    page.scrub(40, "theory")
    growth = np.exp(0.05**2 * 12**2 * float(page.text("#theory-frame").removeprefix("t = ")))
    verdict, times = page.text("#theory-headline").split(": ")
    assert verdict == "The ripple takes over"
    assert float(times.split()[0]) == pytest.approx(growth, rel=0.02)

    page.choose("experiment", "supervision").type("rate", 0)
    peaks = np.array([-2.2, 2.2])
    free = stats.norm.pdf(peaks[:, None], peaks, np.sqrt(2 * 0.2**2 * 12)) @ [0.6, 0.4]
    assert is_painted(page, "experiment", BLUE, peaks, free)
    page.type("rate", -0.05).type("place", 2)
    assert not is_painted(page, "experiment", BLUE, peaks, free)
    assert "mass of 1.60" in page.text("#theory-headline")


def test_a_presenter_chooses_and_steps_without_the_sidebar(page):
    page.open(view="sharpening", present=1).choose("density", "normal").keys(Keys.END, Keys.ARROW_LEFT)
    assert page.all(".sidebar :is(input, select, button)") == page.all(".main-control input")
    assert page.text("#sharpening-frame") == "Step 7 of 8"
    assert fits_the_window(page)
    page.choose("view", "theory").choose("experiment", "supervision").keys(Keys.ARROW_RIGHT)
    page.one("#statement mjx-container")
    assert page.query["step"] == "1"
    assert fits_the_window(page)
