import threading
from contextlib import contextmanager

import pytest

from meanshift_lab.components.answers import Answers


@pytest.fixture
def gate(monkeypatch):
    """Within `gate(name)` that feed says "working" once, and then its finished reply is held back until the end.

    It gives an event that is set once a reply is being held.
    """

    @contextmanager
    def holding(name):
        answer, has_begun, is_held, is_over = Answers.answer, *(threading.Event() for _ in range(3))

        def held(answers, feed, message):
            if feed.name == name and "query" in message and not has_begun.is_set():
                has_begun.set()
                return {"state": "working", "fraction": 0.5, "crowded": False}
            reply = answer(answers, feed, message)
            if feed.name == name and reply["state"] == "done":
                is_held.set()
                is_over.wait()
            return reply

        with monkeypatch.context() as patch:
            patch.setattr(Answers, "answer", held)
            try:
                yield is_held
            finally:
                is_over.set()

    return holding
