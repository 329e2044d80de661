"""The HTTP server itself, on loopback."""

import socket
import threading
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection

import flask
import pytest
from dash.testing.wait import until

from meanshift_lab.components.server import Listener

MB = 1_000_000


@contextmanager
def serving(host):
    application = flask.Flask(__name__)
    application.config["MAX_CONTENT_LENGTH"] = 50 * MB
    application.add_url_rule("/", "size", lambda: str(len(flask.request.get_data())), methods=["POST"])
    server = Listener(application, host, 0, arriving_budget=5 * MB).start()
    yield server
    server.stop()


def post(host, server, body):
    connection = HTTPConnection(host, server.port, timeout=30)
    connection.request("POST", "/", body)
    return int(connection.getresponse().read())


def test_arriving_uploads_wait_their_turn_while_small_requests_pass():
    with serving("127.0.0.1") as server, ExitStack() as stack:

        def held():
            requests = [getattr(channel, "request", None) for channel in list(server.channels.values())]
            return sum(request.body_bytes_received for request in requests if request)

        stalled = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        stalled.sendall(b"POST / HTTP/1.1\r\nContent-Length: 7000000\r\n\r\n" + bytes(6 * MB))
        until(lambda: held() == 6 * MB, 30)
        sizes = []
        others = [
            threading.Thread(target=lambda: sizes.append(post("127.0.0.1", server, bytes(20 * MB)))) for _ in range(3)
        ]
        for other in others:
            other.start()
        until(lambda: held() > 6.3 * MB, 30)
        assert [post("127.0.0.1", server, b"abc") for _ in range(20)] == [3] * 20
        assert not sizes
        assert held() < 8 * MB
        stalled.close()
        for other in others:
            other.join(30)
        assert sizes == [20 * MB] * 3


def test_a_port_that_is_in_use_is_refused():
    with serving("127.0.0.1") as server, pytest.raises(OSError, match="in use"):
        Listener(flask.Flask(__name__), "127.0.0.1", server.port, MB)


def test_every_interface_of_ipv6_includes_ipv4():
    if not socket.has_dualstack_ipv6():
        pytest.skip("this machine has no IPv6")
    with serving("::") as server:
        assert post("127.0.0.1", server, b"abc") == 3
