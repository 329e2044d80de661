"""The server's guards, through Flask's test client: nothing here opens a socket."""

import gzip
import io
import mimetypes
import socket

import pytest
import segno

from meanshift_lab import app, core
from meanshift_lab.components.model.request import Request, ServerState, Upload
from meanshift_lab.components.model.run import clustering
from meanshift_lab.components.model.settings import Settings
from meanshift_lab.components.server import security

TABLE = b"a,b\n1.5,2\n1.6,2.2\n1.4,2.1\n9.5,8\n9.6,8.1\n9.4,8.3\n"


@pytest.fixture(scope="module")
def client():
    return app.create_app().server.test_client()


def final(send):
    """The first reply that is not "working"."""
    return next(reply for _ in range(100) if (reply := send().json)["state"] != "working")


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
    client = app.create_app(names=lambda: names).server.test_client()
    assert {client.get("/", headers={"Host": f"{name}:8050"}).status_code for name in names} == {200}
    assert client.get("/", headers={"Host": "elsewhere.example"}).status_code == 400


def test_the_wsgi_application_serves_under_its_public_address(monkeypatch):
    monkeypatch.setenv("MEANSHIFT_LAB_URL", "https://example.org/lab")
    monkeypatch.setattr(app, "_tune_for_many_users", lambda: None)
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
    client = app.create_app(address="http://example.org:8050").server.test_client()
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


def test_a_fault_reaches_the_log_and_not_the_page(client, monkeypatch, caplog):
    monkeypatch.setattr(core, "mean_shift", lambda *_, **__: {}["secret"])
    reply = ask(client, {"seed": "987"})
    assert reply["state"] == "failed"
    assert "secret" not in reply["message"]
    assert "secret" in caplog.text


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
    client = app.create_app(names=lambda: names).server.test_client()
    assert client.get("/", headers={"Host": "192.0.2.7:8050"}).status_code == 400
    names.append("192.0.2.7")
    assert client.get("/", headers={"Host": "192.0.2.7:8050"}).status_code == 200


def test_scripts_are_served_as_scripts_whatever_the_system_has_registered():
    mimetypes.add_type("text/plain", ".js")
    app.create_app()
    assert mimetypes.guess_type("bundle.js")[0] == "text/javascript"


@pytest.mark.parametrize(("hard", "expected"), [(10_000, (4064, 2000)), (256, (256, 96))])
def test_connections_fit_under_the_limit_on_open_files(hard, expected, monkeypatch):
    resource = pytest.importorskip("resource")
    limits = [(256, hard)]
    monkeypatch.setattr(resource, "getrlimit", lambda _: limits[-1])
    monkeypatch.setattr(resource, "setrlimit", lambda _, limit: limits.append(limit))
    connections = app._make_room_for_connections()
    assert (limits[-1][0], connections) == expected
