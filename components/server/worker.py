"""One worker process, and the web process's end of the pipe to it.

loky starts the process on every system without running the user's main module again. Its pool is not used: that
cannot stop a running job, and one death there fails everyone's jobs.
"""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any, Literal

import psutil
from loky.backend.context import LokyContext

Kind = Literal["start", "stop", "answer", "ready", "progress", "question", "done", "failed", "died"]
"""Of a message. The web process sends the first three, and hears the others."""

REPORT_EVERY = 0.05
NICENESS = 19
ENVIRONMENT = {
    # The products are small, and the workers already fill the cores.
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "PYTHONSAFEPATH": "1",
}


class Cancelled(Exception):
    """The job was told to stop."""


class Link:
    """A running job's line to the web process."""

    def __init__(self, send: Callable[[Kind, Any], None], *, is_background: bool) -> None:
        self.is_background, self.is_stopped = is_background, False
        self.answers: SimpleQueue[Any] = SimpleQueue()
        self._send, self._reported = send, time.monotonic()

    def progress(self, fraction: float) -> None:
        if self.is_stopped:
            raise Cancelled
        if time.monotonic() - self._reported > REPORT_EVERY:
            self._reported = time.monotonic()
            self._send("progress", fraction)

    def ask(self, question: Any) -> Any:
        """What the job's `answer` gives in the web process."""
        self._send("question", question)
        return self.answers.get()


Work = Callable[[Link], Any]


def _lower_priority() -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICENESS)


def _serve(pipe: Any, preload: Sequence[str], is_background: bool) -> None:
    """The worker's main loop. Each job gets a thread, so that the loop can hear of a stop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the web process ends this one
    if is_background:
        _lower_priority()
    for name in preload:
        import_module(name)
    gc.freeze()  # or each full collection would walk through all that was imported
    links: dict[int, Link] = {}
    sending = threading.Lock()

    def send(kind: Kind, number: int, value: Any) -> None:
        with sending, suppress(OSError):
            pipe.send((kind, number, value))

    def run(number: int, work: Work) -> None:
        try:
            send("done", number, work(links[number]))
        except Exception as error:
            send("failed", number, error)
        finally:
            del links[number]

    def start(number: int, work: Work) -> None:
        links[number] = Link(lambda kind, value: send(kind, number, value), is_background=is_background)
        threading.Thread(target=run, args=(number, work)).start()

    send("ready", 0, None)
    with suppress(EOFError, OSError):
        while True:
            kind, number, value = pipe.recv()
            if kind == "start":
                start(number, value)
            elif kind == "answer":
                links[number].answers.put(value)
            elif link := links.get(number):
                link.is_stopped = True
            del value  # it may be a large file
    os._exit(0)  # the web process has gone


class Worker:
    """Starts a process that has imported `preload`. `hear` is called, in a thread of its own, with each message."""

    def __init__(
        self, preload: Sequence[str], hear: Callable[["Worker", Kind, int, Any], None], *, is_background: bool
    ) -> None:
        self.is_background, self.is_ready = is_background, False
        context = LokyContext()  # by name, it could be the copy in joblib
        self._pipe, far_end = context.Pipe()
        # Only a long job gains from more threads, to read its file and for its sums.
        environment = ENVIRONMENT if is_background else ENVIRONMENT | {"OMP_NUM_THREADS": "1"}
        self._process = context.Process(target=_serve, args=(far_end, preload, is_background), env=environment)
        self._process.start()
        far_end.close()
        self.process = psutil.Process(self._process.pid)
        # Sending a large file waits for the worker, and nobody else should.
        self._outbox = ThreadPoolExecutor(1, "outbox")
        self._listener = threading.Thread(target=self._listen, args=(hear,), daemon=True)
        self._listener.start()

    def send(self, kind: Kind, number: int, value: Any = None) -> None:
        self._outbox.submit(self._pipe.send, (kind, number, value))

    def memory(self) -> int:
        with suppress(psutil.Error):
            return int(self.process.memory_info().rss)
        return 0

    def cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            return float(sum(self.process.cpu_times()[:2]))
        return 0.0

    def kill(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()

    def join(self) -> None:
        self._listener.join()

    def _listen(self, hear: Callable[["Worker", Kind, int, Any], None]) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    hear(self, *self._pipe.recv())
        finally:
            self.kill()
            hear(self, "died", 0, None)
            self._process.join()
            self._outbox.shutdown()
            self._pipe.close()
