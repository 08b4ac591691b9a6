"""The steps of action.yml: `report`, `comment` and `check`. Inputs are environment variables."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from osmo.cache import digest
from osmo.cli.github import GitHub, Refused
from osmo.cli.output import use_utf8
from osmo.errors import OsmoError
from osmo.report.markup import annotation
from osmo.text import command_words

_REFUSED = " A fork's token cannot comment; other jobs need `pull-requests: write`."
# `python -m osmo` would take a folder named osmo in the checkout for the package.
_OSMO = "import sys; sys.path[:] = filter(None, sys.path); from osmo.cli.main import main; main()"


def report() -> int:
    offline = [] if _input("ONLINE") == "true" else ["--offline"]
    command = _osmo("yaml", "refactor", "--dry-run", "--format=markdown", *offline, *_words("REFACTOR_ARGS"))
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    _report_file().write_bytes(done.stdout)
    with Path(os.environ["GITHUB_STEP_SUMMARY"]).open("ab") as summary:
        summary.write(done.stdout)
    return done.returncode


def comment() -> int:
    """Post the comment. A failure to post does not fail the job, because the job summary has the report too."""
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    number = (event.get("pull_request") or {}).get("number")
    text = _report_file().read_text(encoding="utf-8") if _report_file().is_file() else ""
    if not number or not text:
        return 0
    github = GitHub(os.environ["GITHUB_API_URL"], os.environ["GITHUB_REPOSITORY"], _input("TOKEN"))
    try:
        github.keep_comment(int(number), f"<!-- osmo {_key()} -->", text)
    except OsmoError as error:
        cause = _REFUSED if isinstance(error, Refused) else ""
        message = f"No comment was written: {str(error).rstrip('.')}.{cause} See the job summary."
        print(annotation("warning", message, title="osmo"))
    return 0


def check() -> int:
    online = ["--online"] if _input("ONLINE") == "true" else []
    return subprocess.run(_osmo("check", "--format=github", *online, *_words("CHECK_ARGS")), check=False).returncode


def _osmo(*arguments: str) -> list[str]:
    target = os.environ.get("GITHUB_BASE_REF")
    base = _input("BASE") or (target and f"origin/{target}")
    command = [sys.executable, "-c", _OSMO, *arguments, *_words("ARGS")]
    if base:
        command.append(f"--base={base}")
    if folder := _input("PROJECT_DIR"):
        command.append(f"--project-dir={folder}")
    return command


def _input(name: str) -> str:
    return os.environ.get(f"OSMO_{name}", "").strip()


def _words(name: str) -> list[str]:
    try:
        return command_words(_input(name))
    except ValueError as error:
        raise OsmoError(f"The input {name.lower().replace('_', '-')} cannot be split into words: {error}.") from None


def _key() -> str:
    """Return a key for the project folder, so that each project in a repository gets its own comment."""
    return digest(os.path.normpath(_input("PROJECT_DIR")))[:12]


def _report_file() -> Path:
    return Path(os.environ["RUNNER_TEMP"], f"osmo-report-{_key()}.md")


def main() -> NoReturn:
    use_utf8()
    try:
        sys.exit({"report": report, "comment": comment, "check": check}[sys.argv[1]]())
    except OsmoError as failure:
        print(annotation("error", str(failure), title="osmo"))
        sys.exit(2)
