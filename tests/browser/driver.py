"""Drives the page as a person would. The browser tests, the page benchmark and the README's picture share it."""

import json
import os
import re
import shutil
import time
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from dash.testing.browser import Browser
from dash.testing.wait import until
from selenium.webdriver import ActionChains, ChromeOptions, FirefoxOptions, Keys
from selenium.webdriver.support.select import Select

from meanshift_lab.components.application import Application

FLAGS = """--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync
--disable-renderer-backgrounding"""
PATIENCE = float(os.environ.get("PAGE_PATIENCE", "40"))
# Firefox gives a driver's scripts their own copies of modules, so the importing is left to a script of the page.
LOAD = """
const load = (name) => {
  const text = "window.importInPage = (url) => import(url)";
  if (!window.importInPage) document.head.append(Object.assign(document.createElement("script"), { text }));
  return window.importInPage(new URL(`assets/${name}.mjs`, location.href).href);
};"""
IS_SETTLED = """
const done = arguments[0];
const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => !each.closest("[hidden]"));
const isDrawn = (chart) => chart.dataset.loading === "false" && !chart.querySelector(".dash-graph--pending");
const isSettled = () => document.documentElement.dataset.address === "written"
  && !document.getAnimations().length
  && shown(".chart").filter((chart) => chart.offsetParent).every(isDrawn)
  && !shown('[aria-busy="true"], [data-moving="true"], [data-status="waiting"], [data-status="working"]').length;
let [calm, scrolled] = [0, scrollY];
const deadline = performance.now() + 5000;
(function look() {
  calm = isSettled() && scrolled === scrollY ? calm + 1 : 0;
  scrolled = scrollY;
  if (calm > 3 || performance.now() > deadline) done(calm > 3);
  else setTimeout(look, 20);
})();
"""


def link_in(message):
    return re.search(r"http\S+", message)[0]


class Server:
    """The real server, in a thread, on a free port of the loopback interface."""

    def __init__(self, port=0, **options):
        self.app = Application(**options)
        self._listener = self.app.listen("127.0.0.1", port).start()
        self.port = self._listener.port
        self.url = f"http://localhost:{self.port}{self.app.prefix}"

    def stop(self):
        self._listener.stop()
        self.app.jobs.close()


def start_browser(downloads, *flags):
    """A missing browser is an error, never a skip. Without a driver on PATH, Selenium fetches one."""
    if driver := shutil.which("chromedriver"):
        os.environ.setdefault("SE_CHROMEDRIVER", driver)
    options = ChromeOptions()
    if chromium := shutil.which("chromium") or shutil.which("chromium-browser"):
        options.binary_location = chromium
    for flag in (*FLAGS.split(), *flags):
        options.add_argument(flag)
    browser = Browser("Chrome", headless=True, options=[options], download_path=str(downloads), percy_run=False)
    browser.driver.implicitly_wait(0)
    return browser


def geckodriver():
    """Firefox's driver, from the PATH or from where tests/need.sh puts it. None if it or Firefox is missing."""
    own = Path(__file__).resolve().parents[2] / ".venv" / "gecko" / "bin"
    has_firefox = shutil.which("firefox") or shutil.which("firefox-esr")
    return has_firefox and (shutil.which("geckodriver") or shutil.which("geckodriver", path=own))


def start_firefox(downloads):
    os.environ.setdefault("SE_GECKODRIVER", geckodriver())
    options = FirefoxOptions()
    options.binary_location = shutil.which("firefox") or shutil.which("firefox-esr")
    options.enable_bidi = True  # which can switch the network off
    options.set_preference("ui.prefersReducedMotion", 1)
    browser = Browser("Firefox", headless=True, options=[options], download_path=str(downloads), percy_run=False)
    browser.driver.implicitly_wait(0)
    return browser


class Page:
    def __init__(self, browser, url):
        self.browser, self.driver, self.url = browser, browser.driver, url
        self._media = {}

    def display(self, width=1366, height=768, *, dark=False, still=False):
        if self.driver.name == "firefox":  # it emulates no devices
            self.driver.set_window_size(width, height)
            return self
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self._media = {
            "prefers-color-scheme": "dark" if dark else "light",
            "prefers-reduced-motion": "reduce" if still else "",
        }
        return self._emulate(self._media)

    def _emulate(self, features):
        if self.driver.name != "firefox":
            media = [{"name": name, "value": value} for name, value in features.items()]
            self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": media})
        return self

    def open(self, **query):
        return self.follow(self.url + (f"?{urlencode(query)}" if query else ""))

    def follow(self, link):
        """Arrives under reduced motion, so that nothing has to be watched playing by itself."""
        self.leave()._emulate(self._media | {"prefers-reduced-motion": "reduce"}).driver.get(link)
        return self.settle()._emulate(self._media)

    def reload(self):
        self.driver.refresh()
        return self.settle()

    def leave(self):
        """Leaves the tab as good as new: without a page, and without the files that it has kept."""
        self.driver.execute_script("if (location.protocol === 'http:') sessionStorage.clear()")
        self.driver.get("about:blank")
        return self

    def settle(self):
        """Waits until everything visible belongs to the current settings and is at rest."""
        until(lambda: self.driver.execute_async_script(IS_SETTLED), PATIENCE, poll=0, msg="the page to settle")
        return self

    def wait(self, condition):
        return until(condition, PATIENCE, poll=0.03)

    def js(self, script, *arguments):
        """Runs the body of an async function, in which `load("canvas/overlay")` gives one of the page's modules."""
        wrapped = f"{LOAD} return (async () => {{ {script} }})();"
        return self.driver.execute_script(wrapped, *arguments)

    def all(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].filter((each) => each.checkVisibility())"
        return self.driver.execute_script(script, selector)

    def one(self, selector):
        return self.wait(lambda: self.all(selector))[0]

    def text(self, selector):
        return self.driver.execute_script("return document.querySelector(arguments[0]).innerText.trim()", selector)

    def rows(self, selector):
        """The cells of a table's body, as text."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .map((row) => [...row.cells].map((cell) => cell.innerText.trim()))"""
        return self.driver.execute_script(script, f"{selector} tbody tr")

    @property
    def message(self):
        return self.driver.execute_script("return document.querySelector('#message p')?.innerText ?? ''")

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.driver.current_url).query, keep_blank_values=True))

    def click(self, selector):
        element = self.one(selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'nearest'})", element)
        element.click()
        return self.settle()

    def button(self, label):
        """The visible button or menu with this text."""
        script = """return [...document.querySelectorAll("button, summary, a")]
            .find((each) => each.checkVisibility() && each.innerText.trim().startsWith(arguments[0]))"""
        return self.wait(lambda: self.driver.execute_script(script, label))

    def press(self, label):
        self.button(label).click()
        return self.settle()

    def choose(self, field, value):
        for fold in self.all(f'details:not([open], .menu):has(button[name="{field}"][value="{value}"]) > summary'):
            fold.click()
        control = self.one(f'select[name="{field}"], button[name="{field}"][value="{value}"]')
        if control.tag_name == "select":
            Select(control).select_by_value(str(value))
        else:
            control.click()
        return self.settle()

    def tick(self, field, value=None):
        return self.click(f'input[name="{field}"]' + ("" if value is None else f'[value="{value}"]'))

    def type(self, field, text, *, settle=True):
        box = self.one(f'input[type="text"][name="{field}"]')
        self.driver.execute_script("arguments[0].focus(); arguments[0].select()", box)
        box.send_keys(str(text) or Keys.DELETE, Keys.ENTER)
        return self.settle() if settle else self

    def value(self, field):
        return self.one(f'select[name="{field}"], input[type="text"][name="{field}"]').get_attribute("value")

    def keys(self, *keys):
        ActionChains(self.driver, duration=0).send_keys(*keys).perform()
        return self.settle()

    def upload(self, path):
        """Through the picker. Returns once the page has taken the file or has said why not."""
        self.js("(await load('state/store')).dispatch({type: 'dismissed'})")
        held = lambda: self.js("return (await load('state/store')).state.wanted.file?.id")  # noqa: E731
        before = held()
        self.driver.find_element("id", "file-picker").send_keys(str(path))
        self.wait(lambda: self.message or held() != before)
        return self.settle()

    def scrub(self, frame, timeline="steps"):
        script = """const slider = document.querySelector(`[data-timeline="${arguments[0]}"] input`);
            slider.value = arguments[1];
            for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type, {bubbles: true}));"""
        self.driver.execute_script(script, timeline, frame)
        return self.settle()

    def export(self, label, chart=None):
        """The path of the file that an entry of the Export menu saves."""
        self.button("Export").click()
        if chart:
            Select(self.one("#chart-to-save")).select_by_value(chart)
        return self.download(self.button(label))

    def download(self, button):
        folder = Path(self.browser.download_path)
        for old in folder.iterdir():
            old.unlink()
        button.click()
        whole = lambda: [path for path in folder.glob("[!.]*") if path.suffix not in (".crdownload", ".part")]  # noqa: E731
        return self.wait(lambda: [path for path in whole() if path.stat().st_size])[0]

    def figure(self, chart):
        """The traces and layout that Plotly has drawn."""
        script = """const plot = document.querySelector(`#${arguments[0]} .js-plotly-plot`);
            return JSON.stringify([plot.data, plot.layout]);"""
        traces, layout = json.loads(self.driver.execute_script(script, chart))
        return {"data": traces, "layout": layout}

    def pixel(self, x, y, chart="stage"):
        """Where a place on a chart's axes is on its canvas."""
        script = """const plot = document.querySelector(`#${arguments[0]} .js-plotly-plot`);
            const axes = (await load("canvas/axes")).axesOf(plot);
            return [axes.x.toPixel(arguments[1]), axes.y.toPixel(arguments[2])];"""
        return self.js(script, chart, float(x), float(y))

    def colours_at(self, places, chart="stage"):
        """The canvas's red, green, blue and opacity at each place on the axes."""
        script = """const chart = document.querySelector(`[data-chart="${arguments[0]}"]`);
            const {x, y} = (await load("canvas/axes")).axesOf(chart.querySelector(".js-plotly-plot"));
            const canvas = chart.querySelector("canvas");
            const {data, width} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
            return arguments[1].map(([a, b]) => 4 * (Math.floor(y.toPixel(b)) * width + Math.floor(x.toPixel(a))))
                .map((at) => [...data.slice(at, at + 4)]);"""
        return self.js(script, chart, [[float(x), float(y)] for x, y in places])

    def point_at(self, *places, chart="stage", press=True):
        """Clicks at one place on the axes, drags through several, or with `press=False` only hovers."""
        element = self.one(f'[data-chart="{chart}"]')
        script = "arguments[0].scrollIntoView({block: 'nearest'}); return arguments[0].getBoundingClientRect()"
        box = self.driver.execute_script(script, element)
        actions = ActionChains(self.driver, duration=0)
        pointer = actions.w3c_actions.pointer_action
        for index, place in enumerate(places):
            x, y = self.pixel(*place, chart)
            pointer.move_to_location(round(box["left"] + x), round(box["top"] + y))
            if press and index == 0:
                pointer.pointer_down()
        if press:
            pointer.pointer_up()
        actions.perform()
        return self.settle()

    def requests_during(self, act):
        """The addresses that the page asks for while `act` runs."""
        self.driver.execute_script("performance.clearResourceTimings()")
        act()
        time.sleep(0.15)
        return self.driver.execute_script("return performance.getEntriesByType('resource').map(({name}) => name)")

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def screenshot(self, path, selector=None):
        if selector:
            self.driver.execute_script("arguments[0].scrollIntoView()", self.one(selector))
        self.driver.save_screenshot(str(path))
        return self
