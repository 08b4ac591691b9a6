"""The steps of action.yml: `python -m osmo.cli.action report|comment|check`. All input comes by environment."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from osmo.cache import digest
from osmo.cli.github import GitHub, Refused
from osmo.errors import OsmoError
from osmo.report.annotations import annotation

_REFUSED = " A fork's token cannot comment; other jobs need `pull-requests: write`."


def report() -> int:
    offline = [] if _input("ONLINE") == "true" else ["--offline"]
    command = _osmo("yaml", "refactor", "--dry-run", "--format=markdown", *offline, *_words("REFACTOR_ARGS"))
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    _report_file().write_bytes(done.stdout)
    with Path(os.environ["GITHUB_STEP_SUMMARY"]).open("ab") as summary:
        summary.write(done.stdout)
    return done.returncode


def comment() -> int:
    """Never fails the job: the report is in its summary anyway."""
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
        print(annotation("warning", f"No comment was written: {error}.{cause} See the job summary.", title="osmo"))
    return 0


def check() -> int:
    online = ["--online"] if _input("ONLINE") == "true" else []
    return subprocess.run(_osmo("check", "--format=github", *online, *_words("CHECK_ARGS")), check=False).returncode


def _osmo(*arguments: str) -> list[str]:
    target = os.environ.get("GITHUB_BASE_REF")
    base = _input("BASE") or (target and f"origin/{target}")
    # With -P, a folder named osmo in the checkout is not taken for the package.
    command = [sys.executable, "-P", "-m", "osmo", *arguments, *_words("ARGS")]
    if base:
        command.append(f"--base={base}")
    if folder := _input("PROJECT_DIR"):
        command.append(f"--project-dir={folder}")
    return command


def _input(name: str) -> str:
    return os.environ.get(f"OSMO_{name}", "").strip()


def _words(name: str) -> list[str]:
    try:
        return shlex.split(_input(name))
    except ValueError as error:
        raise OsmoError(f"The input {name.lower().replace('_', '-')} cannot be split into words: {error}.") from None


def _key() -> str:
    """Each project of a repository has a comment of its own."""
    return digest(os.path.normpath(_input("PROJECT_DIR")))[:12]


def _report_file() -> Path:
    return Path(os.environ["RUNNER_TEMP"], f"osmo-report-{_key()}.md")


if __name__ == "__main__":
    try:
        sys.exit({"report": report, "comment": comment, "check": check}[sys.argv[1]]())
    except OsmoError as failure:
        print(annotation("error", str(failure), title="osmo"))
        sys.exit(2)
