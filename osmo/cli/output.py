"""Print results to standard output, and progress to standard error."""

import os
import sys
from contextlib import ExitStack
from io import TextIOWrapper
from typing import Any

import click
import msgspec

from osmo.progress import Progress

_DIFF_COLOURS = {"+": "32", "-": "31", "@": "36"}


class TerminalProgress(Progress):
    """On a terminal, work of a known size gets a progress bar. Any other work gets one line when it starts."""

    def __init__(self, *, quiet: bool = False) -> None:
        super().__init__()
        self._quiet, self._announced = quiet, set[str]()
        self._open = ExitStack()
        self._bar: Any = None

    def step(self, work: str, done: int = 0, total: int = 0) -> None:
        if self._quiet:
            return
        if self._bar and self._bar.label == work:
            self._bar.update(done - self._bar.pos)
        elif total and sys.stderr.isatty():
            self.end_bar()
            self._bar = self._open.enter_context(click.progressbar(length=total, label=work, file=sys.stderr))
            self._bar.update(done)
        elif work not in self._announced:
            self.show(f"{work}...")
        self._announced.add(work)

    def show(self, notice: str) -> None:
        self.end_bar()
        click.echo(notice, err=True)

    def end_bar(self) -> None:
        if self._bar:
            self._bar.update(self._bar.length - self._bar.pos)
        self._open.close()
        self._bar = None


def use_utf8() -> None:
    """Python would write to a pipe on Windows in a code page that lacks most characters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def emit(text: str) -> None:
    """Write the result as UTF-8, without translating line endings."""
    sys.stdout.flush()
    sys.stdout.buffer.write((text if not text or text.endswith("\n") else f"{text}\n").encode(errors="replace"))
    sys.stdout.buffer.flush()


def emit_diff(diff: str) -> None:
    def paint(line: str) -> str:
        is_header = line.startswith(("diff ", "--- a/", "--- /", "+++ ", "new ", "deleted "))
        colour = "1" if is_header else _DIFF_COLOURS.get(line[:1])
        return f"\x1b[{colour}m{line}\x1b[0m" if colour else line

    emit("\n".join(map(paint, diff.split("\n"))) if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else diff)


def as_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=str)).decode()
