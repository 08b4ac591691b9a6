"""Format numbers, lists and tables for messages, and split commands into words."""

import os
import re
import shlex
from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    plural = re.sub(r"(?<![aeiou])y$", "ie", re.sub(r"is$", "e", noun)) + "s"
    return f"{count:,} {noun if count == 1 else plural}"


def percent(part: int, whole: int) -> str:
    """Format a percentage, rounded down so that 100% means all."""
    return f"{part * 1000 // whole / 10 if whole else 100:g}%"


def shortened(text: str, width: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width - 3].rstrip()}..."


def listing(names: Sequence[str], most: int, separator: str = ", ") -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return separator.join(names[:most]) + more


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Format rows as indented lines with aligned columns. An empty column takes no space."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    padded = ((cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width) for row in rows)
    return [f"  {'  '.join(cells)}".rstrip() for cells in padded]


def command_words(command: str) -> list[str]:
    """Split a command as a shell would. On Windows a backslash is part of a path, and escapes nothing."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", "" if os.name == "nt" else "\\"
    return list(words)


def trim_common_start(first: str, second: str) -> tuple[str, str]:
    """Drop most of a long common start from two texts, so that the difference still shows when they are shortened."""
    shared, shorter = 0, min(len(first), len(second))
    while shared < shorter and first[shared] == second[shared]:
        shared += 1
    start = first.rfind(" ", 0, shared - 30) + 1 if shared > 60 else 0
    return (f"... {first[start:]}", f"... {second[start:]}") if start else (first, second)
