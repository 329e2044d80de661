"""What the result on the stage rests on: doubts about the file that change its numbers, and what was left out."""

from typing import Any

from dash import html

from meanshift_lab import data
from meanshift_lab.components.model import UPLOAD, Request, as_text, dataset, table
from meanshift_lab.components.ui import hint, sets


def notes(request: Request) -> list[Any]:
    if request.settings.sample != UPLOAD:
        return []
    loaded = table(request)
    source = dataset(request)
    left_out = " ".join(loaded.report.notes) if source.picture else data.left_out_line(loaded, source.prepared)
    return [*map(_question, loaded.report.questions), *([hint(left_out, id="left-out")] if left_out else [])]


def _question(question: data.Question) -> html.Div:
    (taken, label), *others = question.choices
    answers = [
        html.Button(text, **sets(**{question.option: as_text(value)}))
        for value, text in [*others, (taken, "Keep this")]
    ]
    return html.Div([html.P(f"{question.text} Taken as: {label}"), *answers], className="row question")
