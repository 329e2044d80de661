"""Whom the server answers: only requests addressed to this machine, and only its own pages."""

import ipaddress
import socket
import threading
from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

import flask
import psutil
from cachetools import TTLCache, cached
from werkzeug.exceptions import BadRequest, Forbidden

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
EVERY_INTERFACE = ("0.0.0.0", "::")
NAMES_LAST = 2.0
"""Seconds after which the machine's addresses are looked up again."""
HEADERS = {
    # Dash and Plotly write inline scripts and styles. Nothing may come from, or go to, another site.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' data: blob:",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def network_names(host: str) -> list[str]:
    """What other machines call a server that listens on `host`, the likeliest first. None for loopback."""
    if in_url(host) in LOOPBACK:
        return []
    name = socket.gethostname().lower()
    return [*(_own_addresses() if host in EVERY_INTERFACE else [in_url(host)]), name, f"{name.split('.')[0]}.local"]


@cached(TTLCache(64, ttl=60), lock=threading.Lock())
def _dns_name(name: str) -> str:
    """What the network's DNS calls one of this machine's own names or addresses."""
    return socket.getfqdn(name).lower()


def _own_addresses() -> list[str]:
    """The busiest interface comes first, since bridges of virtual machines and containers are mostly idle."""
    traffic = psutil.net_io_counters(pernic=True)
    found = [
        (address.version, -traffic[interface].bytes_recv if interface in traffic else 0, in_url(str(address)))
        for interface, entries in psutil.net_if_addrs().items()
        for entry in entries
        if entry.family in (socket.AF_INET, socket.AF_INET6)
        and not ((address := ipaddress.ip_address(entry.address)).is_loopback or address.is_link_local)
    ]
    return [name for *_, name in sorted(found)]


def guard(server: flask.Flask, names: Callable[[], Iterable[str]], address: str | None) -> None:
    public = urlsplit(address or "")

    # Flask's TRUSTED_HOSTS cannot match an IPv6 address, nor follow a laptop onto another network.
    @cached(TTLCache(1, ttl=NAMES_LAST), lock=threading.Lock())
    def trusted() -> set[str]:
        return {name.strip("[]").lower() for name in (*LOOPBACK, *names(), public.hostname) if name}

    @server.before_request
    def refuse_other_sites() -> None:
        host = urlsplit(f"//{flask.request.host}").hostname or ""
        # DNS can be slow, so it is asked only about a request that would otherwise be refused.
        if host not in trusted() and host not in (_dns_name(name.strip("[]")) for name in names()):
            raise BadRequest("This is not one of the server's own names. Use the address that it printed.")
        origin = flask.request.origin
        if origin is not None and urlsplit(origin).netloc not in {flask.request.host, public.netloc} - {""}:
            raise Forbidden("Mean-Shift Lab answers only its own pages.")

    @server.after_request
    def add_headers(response: flask.Response) -> flask.Response:
        response.headers.update(HEADERS)
        return response
