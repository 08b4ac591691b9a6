"""Build Markdown, CSV and GitHub workflow commands in which the user's text is never read as markup."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# GitHub's parser counts backticks only up to a limit, so a longer run could close any fence.
_LONG_RUN = re.compile(r"`{40,}")


def code(text: str) -> str:
    """Return a code span, inside which nothing is read as markup, a link or a mention."""
    line = _LONG_RUN.sub("```...", " ".join(text.split()))
    fence = "`" * (max(map(len, re.findall(r"`+", line)), default=0) + 1)
    return line and (f"{fence} {line} {fence}" if "`" in line or line.endswith("\\") else f"`{line}`")


def fenced(text: str, language: str) -> str:
    body = _LONG_RUN.sub("```...", text).removesuffix("\n")
    fence = "`" * (max(map(len, ("``", *re.findall(r"`+", body)))) + 1)
    return f"{fence}{language}\n{body}\n{fence}\n"


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    # A pipe ends a cell even inside a code span, and a backslash before it would cancel its escape.
    cells = [[cell.replace("\\|", "\\ |").replace("|", "\\|") for cell in row] for row in rows]
    lines = [headings, ["---"] * len(headings), *cells]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) if rows else ""


def as_csv(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([headings, *(map(_inert, row) for row in rows)])
    return text.getvalue()


def _inert(cell: object) -> object:
    """Prefix a space so that a spreadsheet does not run the cell as a formula. The dictionary reader strips it."""
    return f" {cell}" if str(cell).startswith(("=", "+", "-", "@", "\t", "\r")) else cell


_IN_MESSAGES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_MESSAGE = str.maketrans(_IN_MESSAGES)
_PROPERTY = str.maketrans(_IN_MESSAGES | {":": "%3A", ",": "%2C"})


def annotation(level: str, message: str, **properties: object) -> str:
    listed = ",".join(f"{name}={str(value).translate(_PROPERTY)}" for name, value in properties.items())
    return f"::{level} {listed}::{message.translate(_MESSAGE)}"
