import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from osmo.progress import Progress

TIMEOUT = 120


def run_formatter(command: str, root: Path, paths: Sequence[str], progress: Progress) -> None:
    """The files are already right, so a formatter that fails is only worth a notice."""
    try:
        arguments = [*shlex.split(command), *(f"./{path}" if path.startswith("-") else path for path in paths)]
        done = subprocess.run(
            arguments, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT, check=False
        )
    except subprocess.TimeoutExpired:
        progress.notice(f"The formatter was stopped after {TIMEOUT} seconds.")
    except (OSError, ValueError) as error:
        progress.notice(f"The formatter could not be run: {error}")
    else:
        if done.returncode:
            said = (done.stdout + done.stderr).decode(errors="replace").strip().rpartition("\n")[2]
            progress.notice(f"The formatter ended with status {done.returncode}. {said}".strip())
