"""What was read and left out, for the report and the command."""

from collections import defaultdict
from collections.abc import Callable

from meanshift_lab import data
from meanshift_lab.components.model import Dataset
from meanshift_lab.components.words import clipped

MOST_NAMED_COLUMNS = 40


def reading_lines(source: Dataset, settled: Callable[[data.Question], str]) -> list[str]:
    """`settled` says how a doubt about the file was settled."""
    report, prepared, used = source.table.report, source.prepared, set(source.prepared.columns)
    unused = defaultdict(list)
    for column in source.table.columns:
        if column.name not in used:
            unused[column.reason or "by choice"].append(column.name)
    return [
        report.summary,
        *report.notes,
        *(f"{doubt.text} {settled(doubt)}" for doubt in report.questions),
        f"Clustered: {_some(list(prepared.columns))}.",
        *(f"Not clustered ({reason}): {_some(names)}." for reason, names in unused.items()),
        *prepared.notes,
        *([] if prepared.left_out else ["No row of data was left out."]),
    ]


def _some(names: list[str]) -> str:
    more = len(names) - MOST_NAMED_COLUMNS
    return ", ".join(map(clipped, names[:MOST_NAMED_COLUMNS])) + f" and {more:,} more" * (more > 0)
