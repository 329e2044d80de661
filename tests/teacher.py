"""A teacher's table, and her lesson on it."""

import numpy as np
import pandas as pd

MARKUP = "</script><img src=x onerror=window.broken=1>"
LESSONS = rf"""
[birds]
title = "Birds <b>and</b> beaks"
question = "How many *kinds* of bird?"
table = "birds.csv"
settings = {{ columns = ["beak", "wing"], method = "kernel", bandwidth = 1.5, blurring = true }}

[[birds.stops]]
settings = {{ step = 0, colour = "island" }}
words = '''
Each bird moves to $m_k = \frac{{1}}{{n}} \sum_{{k}} x_{{k}}$, with **h** = {{bandwidth}}.

- {MARKUP}
- It costs $5 or $6.
'''

[[birds.stops]]
words = "There are {{clusters}}."
"""


def write_lessons(folder, text=LESSONS):
    """Two kinds of bird, far apart. Gives the path of the lessons."""
    kind = np.repeat([0, 1], 40)
    beak, wing, weight = np.random.default_rng(0).normal(20 + 9 * kind, 1, (3, 80)).round(2)
    table = {"island": np.where(kind, "North", "South"), "beak": beak, "wing": wing, MARKUP: weight}
    pd.DataFrame(table).to_csv(folder / "birds.csv", index=False)
    (folder / "lessons.toml").write_text(text, encoding="utf-8")
    return folder / "lessons.toml"
