"""How a table was read, in words for its owner."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Question:
    """A choice about how to read a file.

    Attributes
    ----------
    option : str
        A keyword of `load_table`.
    text : str
        The question.
    choices : tuple of (value, str)
        Each value of the option with its label, the likeliest first.

    Examples
    --------
    >>> question = data.load_table(b"1,5\\n2,2\\n3,1\\n").report.questions[0]
    >>> question.option
    'separator'
    """

    option: str
    text: str
    choices: tuple[tuple[str | bool, str], ...]


class AmbiguousTable(ValueError):
    """The file has two readings, and nothing in it tells them apart.

    Attributes
    ----------
    question : Question
        Load the file again with this answered.

    Examples
    --------
    >>> try:
    ...     data.read_table(b"x\\ty\\n1,234\\t5,678\\n2,345\\t6,789\\n")
    ... except data.AmbiguousTable as doubt:
    ...     print(doubt.question.option)
    decimal
    """

    def __init__(self, question: Question) -> None:
        cure = " or ".join(f"{question.option}={value!r}" for value, _ in question.choices)
        super().__init__(f"{question.text} Choose {cure}.")
        self.question = question


@dataclass(frozen=True)
class Report:
    """How a file was read.

    Attributes
    ----------
    summary : str
        Its size and format, in a sentence.
    notes : tuple of str
        What was skipped or assumed.
    sheets, sheet : tuple of str, and str or None
        A workbook's sheets, and the one that was read.
    questions : tuple of Question
        Doubts that were settled by their first choice.
    omitted : tuple of str
        A few words for each thing in the file that is not in the frame. `skipped` joins them into one line.
    encoding : str or None
        The codec with which a text file was read.

    Examples
    --------
    >>> table = data.load_table(b"name;x\\na;1,5\\nb;2,5\\n")
    >>> table.report.summary
    '2 rows and 2 columns, from UTF-8 text with semicolons between cells and decimal commas.'
    """

    summary: str
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    questions: tuple[Question, ...] = ()
    omitted: tuple[str, ...] = ()
    encoding: str | None = None

    @property
    def skipped(self) -> str:
        """One line that names what was skipped, or "" if nothing was."""
        return f"Skipped: {'; '.join(self.omitted)}." if self.omitted else ""


@dataclass
class Findings:
    """A report's `notes` and `omitted`, while they are gathered."""

    notes: list[str] = field(default_factory=list)
    omitted: list[str] = field(default_factory=list)

    def skip(self, what: str, examples: str = "") -> None:
        self.notes.append(f"Skipped {what}{': ' * bool(examples)}{examples}.")
        self.omitted.append(what)
