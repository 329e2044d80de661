"""A seeded random walk through the real page, over a network that delays and reorders, checked after every move.

`python -m tests.browser.state.walk FIRST_SEED LAST_SEED [--moves 50] [--firefox]` makes a long one.
"""

import argparse
import json
import random
import re
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest import mock

import flask
import numpy as np
import pandas as pd

from meanshift_lab.components import answers, routes
from meanshift_lab.components.exports import EXPORTS
from meanshift_lab.components.model import Upload
from tests.browser.driver import Page, Server, start_browser, start_firefox
from tests.browser.state import rules
from tests.browser.state.rules import SCHEMA, query_of

HANDS = Path(__file__).with_name("hands.mjs")
CANCEL = '[data-status="working"] > .feed-status > .feed-action'
REFUSED = ["", "-1", "wide", "1,500", "1e200", "200000000"]
SMALL_SAMPLES = ["upload", "iris", "mixture", "prostate"]
LINKS = [
    "?sample=broken_ring&k=900",
    "?sample=iris&columns=0,99&panel=table",
    "?view=nowhere&sample=iris",
    "?sample=iris&step=999&tool=sink&panel=clusters",
    "?sample=blobs&size=60&bandwidth=0,9&point=3&panel=table",
    "?lesson=prostate&stop=2",
]
CONTROLS = {
    # Each selector has its weight, and the texts that may be typed or chosen.
    '[name="sample"]': (4, SMALL_SAMPLES),
    '[name="method"]': (4, None),
    '[name="columns"], [name="sheet"]': (5, None),
    'main select[name]:not([name="sample"])': (6, None),
    'input[type="checkbox"][name]': (2, None),
    'input[type="range"][name]': (2, None),
    '[name="size"]': (2, ["40", "90", " 60"]),
    'input[type="text"]:is([name="bandwidth"], [name="h"], [name="radius"])': (4, ["0.3", "0,55", "0.8", "1.7"]),
    'input[type="text"]:is([name="k"], [name="steps"], [name="n"])': (3, ["3", "12", "30", "400"]),
    'input[type="text"][name]': (4, REFUSED),
    '[name="panel"]:is([value="table"], [value="clusters"])': (2, None),
    'main button[name]:not([name="method"])': (1, None),
    '[name="view"]:not([value="theory"])': (1, None),
    '[name="view"][value="explore"][aria-pressed="false"], #leave': (3, None),
    '[name="view"], #present': (1, None),
    "main [data-set]": (4, None),
    '[data-action="follow-any"], [data-action="new-draw"]': (1, None),
    ".timeline.main input": (4, None),
    ".timeline.main button": (3, None),
    '[data-action="turn-lesson"]': (5, None),
    "#message button:not(:first-of-type), #message button:only-of-type, .feed-action": (1, None),
}


def delayed(application, chance):
    """Holds requests and replies back at random, so that both can overtake each other."""

    def pause():
        time.sleep(chance.choices([0, chance.uniform(0, 0.08), 0.4], [60, 37, 3])[0])

    def respond(environ, start_response):
        if not environ["PATH_INFO"].startswith(("/feed", "/download", "/upload")):
            return application(environ, start_response)
        pause()
        body = application(environ, start_response)
        pause()
        return body

    return respond


class Walk:
    def __init__(self, browser, folder, seed, oracle=None):
        self.chance, self.folder, self.seed = random.Random(seed), Path(folder), seed
        self.oracle = oracle or rules.Oracle()
        self.marks, self.log, self.addresses = {}, [], []
        self.chosen = set()
        """Pairs of a file's name and a setting that was chosen from that file's own columns or sheets."""
        self.opened = self.new_file() if seed % 3 == 0 else None
        self.held = set()
        """The files that the server has."""
        self.start_server(0)
        self.page = Page(browser, self.server.url).display(1000, 620, still=True)
        self.seen = None

    def start_server(self, port):
        opened = self.opened and Upload(self.opened.name, self.opened.read_bytes())
        self.server = Server(port, opened=opened, address="http://example.org/")
        flask_app = self.server.app.dash.server
        flask_app.add_url_rule("/hands.mjs", view_func=lambda: flask.send_file(HANDS))
        flask_app.wsgi_app = delayed(flask_app.wsgi_app, random.Random(self.chance.random()))

    def run(self, n_moves, first=()):
        """Makes the `first` moves and then random ones. Gives how often each kind was made."""
        moves, weights = zip(*MOVES.items(), strict=True)
        try:
            self.page.open(**({} if self.opened else {"sample": "iris", "panel": "table"}))
            self.check()
            made = [*first, *self.chance.choices(moves, weights, k=n_moves)]
            for move in made:
                self.log.append(move.__name__)
                move(self)
            return Counter(move.__name__ for move in made)
        except Exception as error:
            error.add_note("\n".join([f"Seed {self.seed}, after:", *map(str, self.log[-14:])]))
            raise
        finally:
            self.page.leave()
            self.server.stop()

    def hands(self, call, *arguments):
        script = f"return (await load('../hands')).{call}(...arguments)"
        return self.page.js(script, *arguments)

    def gesture(self, selector=None, texts=None, **more):
        if selector is None:
            (selector,) = self.chance.choices(list(CONTROLS), [weight for weight, _ in CONTROLS.values()])
            texts = CONTROLS[selector][1]
        after = self.chance.choice([0, 0, 15, 60, 150])
        chances = {"which": self.chance.random(), "what": self.chance.random()}
        return {"selector": selector, "texts": texts, "after": after, **chances, **more}

    def act(self, *gestures):
        done = self.hands("act", gestures)
        self.log.append([f"{each.get('name') or 'press'}: {each['label'][:30]}" for each in done])
        for each in done:
            if named := re.match(r"(f\d+)_", each["label"]):
                self.chosen.add((named[1], each["name"]))
        return done

    def act_at_random(self, fewest=1):
        """Gestures on controls that are hidden come to nothing, so it tries until one has happened."""
        while not self.act(*(self.gesture() for _ in range(self.chance.randint(fewest, 3)))) and fewest:
            pass

    def new_file(self):
        """A small table whose columns and sheets bear its name. One in four is a workbook."""
        stem, random_values = f"f{len(self.marks)}", np.random.default_rng(self.chance.randrange(2**32))

        def frame():
            groups = np.arange(36) % random_values.integers(2, 4)
            values = random_values.normal(size=(36, random_values.integers(2, 5))) + 9 * groups[:, None] + 5
            return pd.DataFrame(values.round(2)).assign(kind=[f"kind {each}" for each in groups]).add_prefix(f"{stem}_")

        path = self.folder / f"{stem}.{'xlsx' if self.chance.random() < 0.25 else 'csv'}"
        if path.suffix == ".csv":
            frame().to_csv(path, index=False)
        else:
            with pd.ExcelWriter(path) as book:
                for sheet in "ab":
                    frame().to_excel(book, sheet_name=f"{stem}_{sheet}", index=False)
        upload = Upload(path.name, path.read_bytes())
        self.marks[path.name] = routes.mark_of(upload)
        self.oracle.lab.opened[self.marks[path.name]] = upload
        return path

    @property
    def query(self):
        return query_of(self.seen["address"])

    def check(self, *, keeps_file=True):
        """Waits for rest, and checks the three rules."""
        before = self.seen
        self.page.settle()
        seen = self.seen = json.loads(self.hands("look"))
        self.log.append(f"  -> {seen['address']} {seen['message'] or ''}")
        self.addresses.append(seen["address"])
        assert seen["errors"] == []
        step = rules.check_one_story(seen, self.oracle, self.marks.get(seen["file"]))
        rules.check_lesson(seen, self.oracle, step)

        query, names = self.query, {mark: name for name, mark in self.marks.items()}
        is_listed = lambda each: each and each["feeds"].get("data", "hidden") is None  # noqa: E731
        if query.get("sample") == "upload":
            name = names[query["file"]]
            assert seen["file"] == name or not is_listed(seen)
            for setting in {setting for _, setting in self.chosen} & query.keys():
                if re.fullmatch(r"[\d,]+", query[setting]):
                    assert (name.split(".")[0], setting) in self.chosen, f"{setting} was chosen for another file"
        if keeps_file and is_listed(before) and is_listed(seen) and before["file"] in self.held:
            assert seen["file"] == before["file"]

    # The moves

    def change(self):
        """It drifts to small data and the plainest panel, where moves are quick."""
        if self.query.get("sample") not in SMALL_SAMPLES[:2] and "lesson" not in self.query:
            self.act(self.gesture('[name="sample"]', SMALL_SAMPLES[:2]))
        if self.query.get("panel") != "table" and self.chance.random() < 0.5:
            self.act(self.gesture('[name="panel"][value="table"]'))
        self.act_at_random()
        self.check(keeps_file=not self.seen["message"])

    def type_one_value(self):
        """A page that ignored its user would keep every rule, so a value is either taken or refused aloud."""
        name, text = self.chance.choice([("bandwidth", "0.45"), ("k", "9"), ("size", "70"), ("h", "0.35")])
        if not self.act(self.gesture(f'input[type="text"][name="{name}"]', [text])):
            self.act(self.gesture('[name="method"], [name="density"]'))
            return self.check()
        self.check()
        boxes = [each["value"] for each in self.seen["controls"] if each["name"] == name]
        assert text in boxes or self.seen["message"]

    def name_a_cluster(self):
        """In the middle of other changes. A name belongs to its data, and outlasts a reload."""
        self.act(self.gesture('[name="view"][value="explore"]'), self.gesture('[name="panel"][value="clusters"]'))
        self.check()
        self.act(self.gesture("[data-rename]", ["Mine", "<b>=x&y", ""]))
        self.act_at_random(0)
        self.check(keeps_file=not self.seen["message"])
        before = self.seen
        self.page.driver.refresh()
        self.check(keeps_file=False)
        assert self.seen["names"] == before["names"] or self.seen["address"] != before["address"]

    def cancel(self):
        with mock.patch.object(answers, "PATIENCE", 0):
            fresh = self.gesture(
                'input[type="text"]:is([name="bandwidth"], [name="h"])', [f"{self.chance.uniform(0.3, 2):.3f}"]
            )
            first = self.chance.choice([self.gesture('[name="method"], [name="columns"]'), self.gesture()])
            self.act(first, fresh, self.gesture(CANCEL, patience=250) | {"after": self.chance.choice([0, 0, 10, 40])})
        self.check(keeps_file=not self.seen["message"])

    def upload(self):
        """A new file, an earlier one or a bad one, in the middle of other changes."""
        kind = self.chance.choice(["new", "new", "earlier", "bad"])
        if kind == "bad":
            (path := self.folder / "bad.csv").write_text("name,town\nAnn,Leeds\nBo,York\n")
        else:
            earlier = kind == "earlier" and self.marks
            path = self.folder / self.chance.choice(list(self.marks)[-2:]) if earlier else self.new_file()
        self.log.append(path.name)
        self.act_at_random(0)
        count = "return performance.getEntriesByType('resource').filter(({name}) => name.includes('/upload?')).length"
        self.page.js("performance.clearResourceTimings()")
        self.page.driver.find_element("id", "file-picker").send_keys(str(path))
        is_hasty = self.chance.random() < 0.5
        if is_hasty:
            self.act(*(self.gesture('[name="columns"], main select[name]:not([name="sample"]), #pin') for _ in "abc"))
        self.page.wait(lambda: self.page.js(count))
        self.held.add(path.name)
        self.check(keeps_file=False)
        if kind != "bad" and not is_hasty and not self.seen["message"]:
            assert self.query["file"] == self.marks[path.name]

    def leave_the_file_and_return(self):
        if self.query.get("sample") != "upload" or self.seen["file"] not in self.held or "view" in self.query:
            return self.upload()
        of_data = lambda: {  # noqa: E731
            name: text
            for name, text in self.query.items()
            if name == "file" or ("sample" in SCHEMA[name]["clearedBy"] and name not in ("lesson", "stop"))
        }
        before = of_data()
        self.act(self.gesture('[name="sample"]', ["iris"]))
        self.check()
        if self.chance.random() < 0.2:
            self.page.driver.refresh()
            self.check()
        if self.act(self.gesture('[name="sample"]', ["upload"])):
            self.check()
            assert of_data() == before

    def take_a_lesson(self):
        turns = [self.gesture("#lesson-next") for _ in range(self.chance.randrange(4))]
        lessons = self.chance.choice(["[data-visit]", '[data-visit$="sharpen"], [data-visit$="prostate"]'])
        self.act(self.gesture(lessons), *turns)
        self.check()
        assert self.seen["quoted"]

    def stray_and_restore(self):
        if "lesson" not in self.query:
            self.take_a_lesson()
        self.change()
        if self.act(self.gesture("#lesson-strayed button")):
            self.check()
            assert self.seen["quoted"]
        if self.chance.random() < 0.7:
            self.act(self.gesture('[name="view"][value="explore"]'), self.gesture('[name="sample"]', ["iris"]))
            self.check()

    def go_back_or_forward(self):
        self.act_at_random(0)
        driver = self.page.driver
        for _ in range(self.chance.randint(1, 3)):
            (driver.back if self.chance.random() < 0.75 else driver.forward)()
            if not driver.current_url.startswith(self.server.url):
                driver.forward()
        self.check(keeps_file=False)

    def reload(self):
        before, is_hasty = self.query, self.chance.random() < 0.3
        is_held = "file" not in before or any(self.marks.get(name) == before["file"] for name in self.held)
        if is_hasty:
            self.act_at_random()
        self.page.driver.refresh()
        self.check(keeps_file=not is_hasty)
        assert is_hasty or not is_held or self.query == before

    def follow_a_link(self):
        """In this tab or as if in a new one, and perhaps cancelled while it loads."""
        link = self.server.url + self.chance.choice(self.chance.choice([LINKS, self.addresses]))
        self.log.append(link)
        if self.chance.random() < 0.3:
            self.page.js("sessionStorage.clear()")
            self.held.clear()
        with mock.patch.object(answers, "PATIENCE", 0.02):
            self.page.driver.get(link)
            if self.chance.random() < 0.4:
                self.act(self.gesture(CANCEL, patience=800))
        self.check(keeps_file=False)

    def restart(self):
        self.server.stop()
        self.held.clear()
        self.act_at_random(0)
        self.start_server(self.server.port)
        if self.chance.random() < 0.4:
            self.page.driver.refresh()
        self.check()

    def export(self):
        if self.query.get("view", "explore") != "explore" or "present" in self.query:
            return self.change()
        self.page.js("""window.saved = null;
            HTMLAnchorElement.prototype.click = function () {
              fetch(this.href).then(async (response) => (saved = [...new Uint8Array(await response.arrayBuffer())]));
            };""")
        self.act(self.gesture("#message button:last-of-type"), self.gesture('[data-export="csv"]'))
        self.page.wait(lambda: self.page.message.replace("The server is back.", "") or self.page.js("return saved"))
        self.check()
        if saved := self.page.js("return saved"):
            assert bytes(saved) == EXPORTS["csv"].make(self.oracle.request(self.query | {"names": self.seen["names"]}))
        else:
            assert "no longer holds" in self.seen["message"]


MOVES = {
    Walk.change: 56,
    Walk.type_one_value: 5,
    Walk.name_a_cluster: 3,
    Walk.cancel: 9,
    Walk.upload: 9,
    Walk.leave_the_file_and_return: 3,
    Walk.take_a_lesson: 1,
    Walk.stray_and_restore: 3,
    Walk.go_back_or_forward: 8,
    Walk.reload: 2,
    Walk.follow_a_link: 2,
    Walk.restart: 2,
    Walk.export: 5,
}


def main():
    parser = argparse.ArgumentParser(description="Walk the page at random, once for each seed.")
    parser.add_argument("first", type=int)
    parser.add_argument("last", type=int)
    parser.add_argument("--moves", type=int, default=50)
    parser.add_argument("--firefox", action="store_true")
    arguments = parser.parse_args()
    oracle, start = rules.Oracle(), start_firefox if arguments.firefox else start_browser
    with tempfile.TemporaryDirectory() as folder, start(folder) as browser:
        for seed in range(arguments.first, arguments.last + 1):
            print(seed, dict(Walk(browser, folder, seed, oracle).run(arguments.moves)), flush=True)


if __name__ == "__main__":
    main()
