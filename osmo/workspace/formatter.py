"""Run the user's formatter on the files that osmo wrote. They are correct already, so a failure is only a notice."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from osmo.progress import Warn
from osmo.text import command_words

TIMEOUT = 120
# On Windows, a command that is a batch file, as npm's are, may have 8,191 characters.
_MOST_CHARACTERS = 7000 if os.name == "nt" else 100_000
_BATCH_FILE_SYNTAX = re.compile(r"[&|<>^%!]")


def run_formatter(command: str, root: Path, paths: Sequence[str], warn: Warn) -> None:
    try:
        program, *options = command_words(command)
        program = program if Path(program).name != program else shutil.which(program) or program
        if program.lower().endswith((".bat", ".cmd")) and (odd := next(filter(_BATCH_FILE_SYNTAX.search, paths), "")):
            raise ValueError(f"a batch file would take part of {odd} for a command")
        for batch in _batches(paths):
            done = subprocess.run(
                [program, *options, *batch],
                cwd=root,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=TIMEOUT,
                check=False,
            )
            if done.returncode:
                last_line = (done.stdout + done.stderr).decode(errors="replace").strip().rpartition("\n")[2]
                warn(f"The formatter ended with status {done.returncode}. {last_line}".strip())
    except subprocess.TimeoutExpired:
        warn(f"The formatter was stopped after {TIMEOUT} seconds.")
    except (OSError, ValueError) as error:
        warn(f"The formatter could not be run: {error}")


def _batches(paths: Sequence[str]) -> Iterator[list[str]]:
    size = _MOST_CHARACTERS // (max(map(len, paths)) + 5)
    for first in range(0, len(paths), size):
        yield [f"./{path}" if path.startswith("-") else path for path in paths[first : first + size]]
