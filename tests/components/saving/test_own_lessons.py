import json
import re
from pathlib import Path

import pytest

from meanshift_lab.components import lessons
from meanshift_lab.components.application import Application
from meanshift_lab.components.lessons.markdown import rendered
from meanshift_lab.components.lessons.own import read_lessons
from meanshift_lab.components.model import Request, ServerState, Settings
from meanshift_lab.components.ui import to_json
from meanshift_lab.data import load_sample
from tests.teacher import LESSONS, write_lessons


def test_a_worker_shows_the_twelfth_stop_on_the_teacher_s_table(tmp_path):
    more = "".join(f'[[birds.stops]]\nwords = "Stop {number} has {{clusters}}."\n' for number in range(3, 13))
    own = read_lessons(write_lessons(tmp_path, LESSONS + more))
    query = lessons.stop_queries(own.lessons)["birds"][11] | {"lesson": "birds", "stop": "12"}
    assert (query["sample"], query["columns"], query["blurring"]) == ("upload", "1,2", "1")
    application = Application(own=own)
    try:
        client, reply = application.dash.server.test_client(), {"state": "working"}
        while reply["state"] == "working":
            reply = client.post("/feed/lesson", json={"tab": "", "query": query}).json
    finally:
        application.jobs.close()
    text, figure, _ = reply["outputs"]["lesson-words.children"]
    assert (text, figure["props"]["children"], reply["facts"]["strayed"]) == ("Stop 12 has ", "2", "")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('title = "Birds', "title = Birds", "at line 3, column 9"),
        ("question =", "qestion =", "line 4 (lesson “birds”): There is no key “qestion”. Did you mean “question”?"),
        ("birds.csv", "bats.csv", "line 5 (lesson “birds”): “bats.csv” cannot be opened"),
        ('"wing"', '"wings"', "line 6 (lesson “birds”): There is no column “wings”. Did you mean “wing”?"),
        ("bandwidth = 1.5", "bandwidth = -1", "line 6 (lesson “birds”): The bandwidth"),
        ("step = 0", "stepp = 0", "line 9 (lesson “birds”, stop 1): There is no setting “stepp”"),
        ('colour = "island"', 'columns = "island"', "line 9 (lesson “birds”, stop 1): "),
        (r"\frac", r"\fracc", "line 10 (lesson “birds”, stop 1): The formula"),
        ("{clusters}", "{klusters}", "line 18 (lesson “birds”, stop 2): There is no value {klusters}"),
        ("{clusters}", "{in_probe}", "line 18 (lesson “birds”, stop 2): {in_probe} cannot be measured"),
        ('"There are {clusters}."', "2", "line 18 (lesson “birds”, stop 2): “words” must be text"),
        ('words = "There are {clusters}."', "", "line 17 (lesson “birds”, stop 2): “words” is missing"),
        ("step = 0", "point = 80", "line 9 (lesson “birds”, stop 1): "),
        ('colour = "island"', "colour = 9", "line 9 (lesson “birds”, stop 1): "),
        ('words = "There', 'intro = "{none}"\nwords = "There', "line 18 (lesson “birds”, stop 2): There is no value"),
        ('words = "There', 'focus = "tre"\nwords = "There', "line 18 (lesson “birds”, stop 2): There is no focus"),
        ('words = "There', 'focus = "tree"\nwords = "There', 'stop 2): This focus needs the setting panel = "choose"'),
        ("step = 0", 'play = "window"', "line 8 (lesson “birds”, stop 1): The window is in the Variance trail"),
        ("[birds", "[ring", "line 2 (lesson “ring”): This name is taken"),
    ],
)
def test_a_mistake_is_given_its_place(tmp_path, right, wrong, message):
    with pytest.raises(ValueError, match=f"lessons.toml.*{re.escape(message)}"):
        read_lessons(write_lessons(tmp_path, LESSONS.replace(right, wrong)))


def test_a_copied_link_gives_a_stop_its_settings(tmp_path):
    link = "http://localhost:8050/?v=1&sample=iris&columns=0%2C2&present=1&step=2"
    own = read_lessons(
        write_lessons(
            tmp_path, f'[a]\ntitle = "A"\nsettings = {{k = 5}}\n[[a.stops]]\nwords = "B"\nsettings = "{link}"'
        )
    )
    assert lessons.stop_queries(own.lessons) == {"a": [{"sample": "iris", "columns": "0,2", "step": "2"}]}


def test_the_manual_s_example_finds_three_clusters(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "sharing.md").read_text(encoding="utf-8")
    load_sample("penguins").frame.to_csv(tmp_path / "penguins.csv", index=False)
    own = read_lessons(write_lessons(tmp_path, re.search(r"```toml\n(.*?)```", manual, re.S)[1]))
    query = lessons.stop_queries(own.lessons)["penguins"][1] | {"lesson": "penguins", "stop": "2"}
    request = Request(ServerState(own=own), Settings.parse(query))
    assert lessons.render(request)["lesson-words.children"][1].children == "3"


def test_markdown_runs_no_script_and_fetches_nothing():
    text = r"<script>a</script> ![b](http://b/c.png) [d](javascript:e) $\href{javascript:f}{g} \text{<img src=h>}$"
    parts = [part for part in json.loads(to_json(rendered(text, str))) if not isinstance(part, str)]
    link, formula = parts
    assert (link["type"], link["props"]["href"]) == ("A", "http://b/c.png")
    assert "javascript" not in formula["props"]["data-formula"]
    assert re.search(r'\["mtext", \{\}, "<img.+src=h>"\]', formula["props"]["data-formula"])
