"""Clocks, data, tables of results, and a server in a process of its own."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

from meanshift_lab.core.types import Floats

ROOT = Path(__file__).resolve().parents[1]
EARLIER = os.environ.get("EARLIER_VERSION")
"""A folder that holds another version of `meanshift_lab`, to compare with."""


def seconds(work: Callable[[], object], repeats: int = 5, patience: float = 4) -> float:
    """The best of `repeats`, or of as many as begin within `patience` seconds."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < patience:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def blobs(n_rows: int, n_columns: int, seed: int = 0) -> Floats:
    """Six blobs of unit variance, whose centres are at least 6 apart."""
    random = np.random.default_rng(seed)
    reach = 30 if n_columns == 1 else 12
    while True:
        centres = random.uniform(-reach, reach, (6, n_columns))
        if np.linalg.norm(centres[:, None] - centres, axis=2)[np.triu_indices(6, 1)].min() >= 6:
            return centres[random.integers(6, size=n_rows)] + random.normal(size=(n_rows, n_columns))


def header(*titles: str) -> None:
    row(*titles)
    row(*["---"] * len(titles))


def two_digits(value: float) -> str:
    rounded = float(f"{value:.2g}")
    return f"{rounded:,.0f}" if abs(rounded) >= 10 else f"{rounded:#.2g}"


def row(*cells: object) -> None:
    texts = [two_digits(cell) if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)


def memory_of(pid: int) -> int:
    """The bytes of a server and its workers."""
    server = psutil.Process(pid)
    return sum(process.memory_info().rss for process in (server, *server.children()))


@contextmanager
def served(*options: str) -> Iterator[tuple[str, int]]:
    """The address and process id of a fresh `python app.py`, on loopback."""
    command = [sys.executable, str(ROOT / "app.py"), "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://localhost:\d+", server.stdout.readline())[0] + "/", server.pid
        finally:
            server.terminate()
