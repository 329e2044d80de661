"""The server's guards, through Flask's test client: nothing here opens a socket."""

import gzip
import io
import mimetypes
import socket

import pytest
import segno

from meanshift_lab import app
from meanshift_lab.components import page
from meanshift_lab.components.application import Application
from meanshift_lab.components.model.request import Request, ServerState, Upload
from meanshift_lab.components.model.run import clustering
from meanshift_lab.components.model.settings import Settings
from meanshift_lab.components.server import Cache, listening, security
from meanshift_lab.components.ui import Feed
from tests import works

TABLE = b"a,b\n1.5,2\n1.6,2.2\n1.4,2.1\n9.5,8\n9.6,8.1\n9.4,8.3\n"


@pytest.fixture(scope="module")
def application():
    running = Application()
    yield running
    running.jobs.close()


@pytest.fixture
def client(application):
    return application.dash.server.test_client()


@pytest.fixture(autouse=True)
def no_dns(monkeypatch):
    monkeypatch.setattr(socket, "getfqdn", lambda name: name)


def final(send):
    """The first reply that is not "working"."""
    return next(reply for _ in range(200) if (reply := send().json)["state"] != "working")


def ask(client, query, upload=None, tab="tab"):
    return final(lambda: client.post("/feed/explore", json={"query": query, "upload": upload, "tab": tab}))


def hover(client, **arguments):
    return final(lambda: client.get("/row", query_string=arguments))


def test_a_foreign_host_or_origin_is_refused(client):
    assert client.get("/").status_code == 200
    assert client.get("/", headers={"Host": "127.0.0.1:8050"}).status_code == 200
    for path in ("/", "/_dash-layout", "/assets/main.mjs", "/qr.svg?query=?"):
        assert client.get(path, headers={"Host": "elsewhere.example"}).status_code == 400
    for origin in ("http://elsewhere.example", "null", "http://localhost:9"):
        assert client.post("/upload", data=TABLE, headers={"Origin": origin}).status_code == 403
    assert client.post("/upload", data=TABLE, headers={"Origin": "http://localhost"}).status_code == 200


def test_serving_a_network_accepts_the_machines_own_names_only():
    assert security.network_names("127.0.0.1") == security.network_names("::1") == []
    names = security.network_names("0.0.0.0")
    assert socket.gethostname().lower() in names
    client = Application(names=lambda: names).dash.server.test_client()
    assert {client.get("/", headers={"Host": f"{name}:8050"}).status_code for name in names} == {200}
    assert client.get("/", headers={"Host": "elsewhere.example"}).status_code == 400


def test_the_wsgi_application_serves_under_its_public_address(monkeypatch):
    monkeypatch.setenv("MEANSHIFT_LAB_URL", "https://example.org/lab")
    monkeypatch.setattr(app.Jobs, "start_ahead", lambda *_, **__: None)
    monkeypatch.setattr(Application, "prepare_lessons", lambda _: None)
    client = app.create_server().test_client()
    assert 'src="/lab/assets/main.mjs' in client.get("/lab/", headers={"Host": "example.org"}).text
    # A proxy may pass its own Host, while the browser's Origin stays the public one.
    assert client.post("/lab/upload", data=TABLE, headers={"Origin": "https://example.org"}).status_code == 200


def test_other_machines_get_the_scripts_compressed(client):
    path, asking = "/_dash-component-suites/plotly/package_data/plotly.min.js", {"Accept-Encoding": "gzip"}
    plain = client.get(path).data
    packed = client.get(path, headers=asking, environ_base={"REMOTE_ADDR": "192.0.2.7"}).data
    assert gzip.decompress(packed) == plain
    assert len(packed) < len(plain) / 2


def test_the_qr_code_is_that_of_the_public_link():
    client = Application(address="http://example.org:8050").dash.server.test_client()
    wanted = io.BytesIO()
    segno.make_qr("http://example.org:8050/?v=1&k=3", error="l").save(
        wanted, kind="svg", light="white", border=2, omitsize=True
    )
    assert client.get("/qr.svg", query_string={"query": "?v=1&k=3"}).data == wanted.getvalue()


def test_an_upload_is_reached_by_its_id_alone(client):
    upload = client.post("/upload?name=mine.csv", data=TABLE).json["id"]
    assert ask(client, {"sample": "upload"}, upload)["state"] == "done"
    assert ["a", "9.5"] in hover(client, sample="upload", upload=upload, row=3)["outputs"]["cells"]
    for other in (None, "guess"):
        assert ask(client, {"sample": "upload"}, other, tab="other")["field"] == "upload"
        assert hover(client, sample="upload", upload=other, row=3)["field"] == "upload"


def test_a_hover_computes_a_run_that_is_not_held_and_refuses_a_row_that_does_not_exist(client):
    assert ["Row", "20"] in hover(client, sample="blobs", size=20, row=19)["outputs"]["cells"]
    assert {hover(client, sample="blobs", size=20, row=row)["state"] for row in (20, -1, "x")} == {"failed"}


def test_a_reply_gives_numbers_as_they_were_understood(client):
    query = {"sample": "blobs", "size": " 40", "bandwidth": "0,30", "k": "auto", "blurring": "1", "pair": "0_1"}
    assert ask(client, query)["numbers"] == {"size": "40", "bandwidth": "0.3"}


def test_a_files_mark_depends_on_its_contents_alone(client):
    sent = [("a", TABLE), ("b", TABLE), ("a", TABLE.replace(b"9.5", b"9.4"))]
    first, renamed, edited = (client.post(f"/upload?name={name}", data=raw).json for name, raw in sent)
    assert first["mark"] == renamed["mark"] != edited["mark"]
    assert first["id"] != renamed["id"]


def test_a_fault_reaches_the_log_and_not_the_page(capfd):
    own, feed = Application(), Feed("faulty", (), (), works.faulty)
    replies = (own.answers.answer(feed, {"query": {}, "tab": "tab"}) for _ in range(200))
    reply = next(reply for reply in replies if reply["state"] != "working")
    own.jobs.close()
    assert reply["state"] == "failed"
    assert "secret" not in reply["message"]
    assert "secret" in capfd.readouterr().err


def test_an_upload_and_finished_replies_outlive_the_workers(application, client):
    upload = client.post("/upload?name=mine.csv", data=TABLE).json["id"]
    before = ask(client, {"sample": "upload"}, upload)
    for worker in application.jobs.workers:
        worker.kill()
        worker.join()
    assert ask(client, {"sample": "upload"}, upload)["outputs"] == before["outputs"]
    assert not application.jobs.workers
    assert ask(client, {"sample": "upload", "method": "kernel"}, upload)["state"] == "done"


def test_a_tabs_earlier_files_are_dropped_before_anyone_elses(application, client, monkeypatch):
    monkeypatch.setattr(application.lab, "uploads", Cache(35_000))
    others, own = client.post("/upload", data=b"0" * 10_000).json["id"], []
    for _ in range(5):
        own.append(client.post("/upload", data=b"1" * 10_000, query_string={"replaces": own}).json["id"])
    assert application.lab.upload(others)
    assert application.lab.upload(own[-1])
    assert sum(application.lab.upload(each) is not None for each in own) == 2


def test_a_prepared_stop_is_answered_without_a_job(application, client, monkeypatch):
    application.answers.prepare(list(page.lesson_questions(application.lab))[:1])
    monkeypatch.setattr(application.jobs, "watch", None)
    name, stops = next(iter(page.lessons.stop_queries().items()))
    assert ask(client, stops[0] | {"lesson": name, "stop": "1"})["state"] == "done"


def test_the_machines_full_name_in_the_dns_is_accepted(monkeypatch):
    monkeypatch.setattr(socket, "getfqdn", lambda name: {"192.0.2.9": "Laptop.Hall.example"}.get(name, name))
    client = Application(names=lambda: ["192.0.2.9"]).dash.server.test_client()
    assert client.get("/", headers={"Host": "laptop.hall.example:8050"}).status_code == 200
    assert client.get("/", headers={"Host": "laptop.elsewhere.example:8050"}).status_code == 400


def test_identical_runs_are_shared_and_uploads_are_not():
    lab = ServerState()
    lab.uploads.set("first", Upload("t.csv", TABLE))
    lab.uploads.set("second", Upload("t.csv", TABLE.replace(b"9.", b"7.")))
    run = lambda query, upload: clustering(Request(lab, Settings.parse(query), upload)).run  # noqa: E731
    assert run({"sample": "iris"}, None) is run({"sample": "iris", "panel": "table"}, "first")
    assert run({"sample": "upload"}, "first").points.max() == 9.6
    assert run({"sample": "upload"}, "second").points.max() == 8.3


def test_an_address_that_the_machine_gains_later_is_accepted(monkeypatch):
    monkeypatch.setattr(security, "NAMES_LAST", 0)
    names = []
    client = Application(names=lambda: names).dash.server.test_client()
    assert client.get("/", headers={"Host": "192.0.2.7:8050"}).status_code == 400
    names.append("192.0.2.7")
    assert client.get("/", headers={"Host": "192.0.2.7:8050"}).status_code == 200


def test_scripts_are_served_as_scripts_whatever_the_system_has_registered():
    mimetypes.add_type("text/plain", ".js")
    Application()
    assert mimetypes.guess_type("bundle.js")[0] == "text/javascript"


@pytest.mark.parametrize(("hard", "expected"), [(10_000, (4256, 2000)), (256, (256, 96))])
def test_connections_fit_under_the_limit_on_open_files(hard, expected, monkeypatch):
    resource = pytest.importorskip("resource")
    limits = [(256, hard)]
    monkeypatch.setattr(resource, "getrlimit", lambda _: limits[-1])
    monkeypatch.setattr(resource, "setrlimit", lambda _, limit: limits.append(limit))
    connections = listening._make_room_for_connections()
    assert (limits[-1][0], connections) == expected
