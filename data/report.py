"""How a table was read, in words for its owner."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    """A choice for the user. `option` is a keyword of `load_table`; `choices` pairs each of its values with a label."""

    option: str
    text: str
    choices: tuple[tuple[str | bool, str], ...]


class AmbiguousTable(ValueError):
    """The file has two readings and nothing in it tells them apart. Load it again with `question` answered."""

    def __init__(self, question: Question) -> None:
        cure = " or ".join(f"{question.option}={value!r}" for value, _ in question.choices)
        super().__init__(f"{question.text} Choose {cure}.")
        self.question = question


@dataclass(frozen=True)
class Report:
    """`questions` are doubts that were settled the likelier way, which is their first choice."""

    summary: str
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    questions: tuple[Question, ...] = ()
