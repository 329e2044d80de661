"""Counts and users' text, as the messages write them."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"


def listed(texts: Sequence[str]) -> str:
    more = f" and {len(texts) - 4:,} more" if len(texts) > 4 else ""
    return ", ".join(map(quoted, texts[:4])) + more
