"""The commands that are timed, and the environment in which every command runs."""

import os
import re
import subprocess
import sys
from pathlib import Path

REFACTOR = ("osmo", "yaml", "refactor")
# With --check, a run that should find nothing to do fails if it does.
UNCHANGED = (*REFACTOR, "--check")
UNCHANGED_OFFLINE = (*UNCHANGED, "--offline")
PULL_REQUEST = (
    (*REFACTOR, "--offline", "--dry-run", "--format", "markdown", "--base", "HEAD~1"),
    ("osmo", "check", "--format", "github", "--base", "HEAD~1"),
)
HOOK = ("osmo", "hook")
# Each is timed on a warm cache, with {model} and {column} filled in.
QUESTIONS = {
    "explain": ("osmo", "explain", "{model}.{column}"),
    "lineage": ("osmo", "lineage", "{model}.{column}"),
    "impact": ("osmo", "impact", "{model}.{column}"),
    "check": ("osmo", "check", "--fail-on", "never"),
    "todo": ("osmo", "yaml", "todo"),
    "search": ("osmo", "graph", "search", "{column}"),
    "graph-links": ("osmo", "graph", "links"),
    "critical-path": ("osmo", "graph", "critical-path"),
}
PEER_REFACTOR = ("yaml", "refactor", "--auto-apply", "--log-level", "ERROR")

# These would lead dbt or git from a copy back to the original.
_LOCATIONS = re.compile(r"GIT_\w+|DBT_(ENGINE_)?(PROJECT_DIR|TARGET_PATH|LOG_PATH)")
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not _LOCATIONS.fullmatch(name)},
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
    # An installed package has its bytecode, so compiling it in every run would be no fair measure.
    "PYTHONDONTWRITEBYTECODE": "",
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
}


class BenchmarkError(Exception):
    """No honest figure can be given."""


def failure(command: tuple[str, ...], status: int, output: str) -> BenchmarkError:
    return BenchmarkError(f"`{' '.join(command)}` failed (exit code {status}):\n{output[-3000:]}")


def run(folder: Path, *command: str) -> str:
    """Run a step that is not timed, and return its standard output."""
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, check=False)
    if done.returncode:
        raise failure(command, done.returncode, done.stdout + done.stderr)
    return done.stdout
