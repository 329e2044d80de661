"""`python app.py` as a process of its own: ending it, and two of them behind the manual's nginx."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import psutil
import pytest
from dash.testing.wait import until

ROOT = Path(__file__).resolve().parents[1]
TABLE = b"a,b\n1.5,2\n1.6,2.2\n1.4,2.1\n9.5,8\n9.6,8.1\n9.4,8.3\n"
PATIENCE = 120

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="they send POSIX signals")


@contextmanager
def served(*options):
    command = [sys.executable, str(ROOT / "app.py"), "--port", "0", "--workers", "1", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # Test runners are often started with Ctrl-C ignored, which their children would inherit.
    hear_ctrl_c = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, **pipes, start_new_session=True, preexec_fn=hear_ctrl_c) as server:
        try:
            server.port = int(re.search(r"localhost:(\d+)", server.stdout.readline())[1])
            yield server
        finally:
            server.kill()


class Visitor:
    """Keeps cookies, as a browser does."""

    def __init__(self, url):
        self.url, self._opener = url, build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    def fetch(self, path, body=None):
        request = Request(self.url + path, body, {"Content-Type": "application/json"})
        with self._opener.open(request, timeout=PATIENCE) as response:
            return response.read()

    def ask(self, query, upload=None):
        message = {"query": query, "upload": upload, "tab": str(id(self))}
        return json.loads(self.fetch("feed/explore", json.dumps(message).encode()))

    def final(self, query, upload=None):
        return next(reply for _ in range(300) if (reply := self.ask(query, upload))["state"] != "working")

    def upload(self):
        return json.loads(self.fetch("upload?name=mine.csv", TABLE))["id"]


def has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("how", ["Ctrl-C", "kill -9"])
def test_ending_the_server_ends_its_busy_workers(how):
    with served() as server:
        visitor = Visitor(f"http://localhost:{server.port}/")
        assert visitor.final({})["state"] == "done"
        assert visitor.ask({"sample": "blobs", "size": "2000000"})["state"] == "working"
        family = psutil.Process(server.pid).children()
        assert not any(child.net_connections("inet") for child in family)
        if how == "Ctrl-C":
            os.killpg(server.pid, signal.SIGINT)
            assert server.wait(PATIENCE) == 0
            assert server.stderr.read() == ""
        else:
            server.kill()
        until(lambda: all(map(has_ended, family)), PATIENCE)


@contextmanager
def nginx(folder, port, servers):
    """With the manual's recipe, in which only the addresses are replaced."""
    recipe = re.search(r"```nginx\n(.*?)```", (ROOT / "docs" / "serving.md").read_text(), re.S)[1]
    own = {"listen 80;": f"listen 127.0.0.1:{port};"}
    own |= {f"192.0.2.{n}:8050": f"127.0.0.1:{server.port}" for n, server in enumerate(servers, 1)}
    for theirs, ours in own.items():
        assert theirs in recipe
        recipe = recipe.replace(theirs, ours)
    temporary = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    settings = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {temporary} {recipe} }}"
    (folder / "nginx.conf").write_text(settings)
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "errors"]) as proxy:
        try:
            until(lambda: psutil.Process(proxy.pid).net_connections("inet"), PATIENCE)
            yield
        finally:
            proxy.kill()


NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


@pytest.mark.skipif(not NGINX, reason="nginx is missing. `sh tests/need.sh proxy` installs it where it can.")
def test_two_servers_behind_nginx_keep_their_visitors_and_stand_in_for_each_other(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, own_file = f"http://127.0.0.1:{port}/lab/", {"sample": "upload"}
    with ExitStack() as stack:
        servers = [stack.enter_context(served("--url", url)) for _ in range(2)]
        stack.enter_context(nginx(tmp_path, port, servers))
        visitors = [Visitor(url) for _ in range(24)]
        assert all(b"/lab/assets/main.mjs" in visitor.fetch("") for visitor in visitors)
        uploads = [visitor.upload() for visitor in visitors]
        states = lambda: [each.final(own_file, upload) for each, upload in zip(visitors, uploads, strict=True)]  # noqa: E731
        assert {reply["state"] for reply in states()} == {"done"}
        direct = Visitor(f"http://127.0.0.1:{servers[0].port}/lab/")
        is_on_first = [direct.final(own_file, upload)["state"] == "done" for upload in uploads]
        assert 0 < sum(is_on_first) < len(visitors)

        servers[0].kill()
        servers[0].wait()
        assert [reply.get("field") == "upload" for reply in states()] == is_on_first
        moved = visitors[is_on_first.index(True)]
        assert moved.final({"sample": "iris"})["state"] == "done"
        assert moved.final(own_file, moved.upload())["state"] == "done"
