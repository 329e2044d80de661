"""Work for worker processes, which find it by its name."""

import os
import time

import numpy as np
import psutil

from meanshift_lab.components import answers

render = answers._render


def whereabouts(link):
    return os.getpid(), psutil.Process().nice()


def until_told(link):
    """Busy until the web process answers yes."""
    while not link.ask("may I end?"):
        sum(range(100_000))
        link.progress(0.5)
    return whereabouts(link)


def deaf(link):
    """Never reports progress, as in a long call to a library."""
    link.ask("begun")
    while True:
        sum(range(100_000))


def greedy(link):
    """Takes up to 3 GB."""
    held = []
    for _ in range(300):
        held.append(np.ones(1_250_000))
        time.sleep(0.01)


def endless_clues(feed, settings, *more):
    """Stands in for a feed's job."""
    return until_stopped(more[-1]) if vars(settings).get("method") == "clues" else render(feed, settings, *more)


def until_stopped(link):
    while True:
        link.progress(0.4)
        time.sleep(0.01)


def faulty(request):
    return {}["secret"]
