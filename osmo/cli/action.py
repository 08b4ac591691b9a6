"""The steps of action.yml: `python -m osmo.cli.action report|comment|check`. Inputs are environment variables."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from functools import cached_property
from http.client import HTTPException
from itertools import count
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from osmo.cache import digest
from osmo.errors import OsmoError
from osmo.report.markup import annotation

_PAGE = 100
_TIMEOUT = 30
_REFUSED = " A fork's token cannot comment; other jobs need `pull-requests: write`."


class Refused(OsmoError):
    """The token lacks the permission for this request."""


class GitHub:
    def __init__(self, api: str, repository: str, token: str) -> None:
        self._api, self._issues, self._token = api.rstrip("/"), f"/repos/{repository}/issues", token

    def keep_comment(self, pull_request: int, marker: str, text: str) -> None:
        """Create or update the comment. `marker` is a hidden line by which the next run finds it."""
        body = f"{marker}\n{text}"
        marked = (one for one in self._comments(pull_request) if (one.get("body") or "").startswith(marker))
        # Check the author, because anyone can paste the marker into their own comment.
        own = next((one for one in marked if self._is_ours(one.get("user") or {})), None)
        if own is None:
            self._call("POST", f"{self._issues}/{pull_request}/comments", {"body": body})
        elif own["body"].strip() != body.strip():
            self._call("PATCH", f"{self._issues}/comments/{own['id']}", {"body": body})

    def _comments(self, pull_request: int) -> Iterator[dict[str, Any]]:
        for page in count(1):
            comments = self._call("GET", f"{self._issues}/{pull_request}/comments?per_page={_PAGE}&page={page}")
            yield from comments
            if len(comments) < _PAGE:
                return

    def _is_ours(self, author: dict[str, Any]) -> bool:
        return author.get("login") == self._login if self._login else author.get("type") == "Bot"

    @cached_property
    def _login(self) -> str:
        """Return the token's user name. It is empty for a workflow's or an app's token, which has no user."""
        try:
            return str(self._call("GET", "/user")["login"])
        except Refused:
            return ""

    def _call(self, method: str, path: str, payload: object = None) -> Any:
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json", "User-Agent": "osmo"}
        request = Request(self._api + path, json.dumps(payload).encode() if payload else None, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urlopen(request, timeout=_TIMEOUT) as response:
                return json.load(response)
        except HTTPError as error:
            raise (Refused if error.code in (401, 403, 404) else OsmoError)(f"GitHub answered {error.code}") from None
        except (OSError, HTTPException, json.JSONDecodeError) as error:
            raise OsmoError(f"GitHub gave no answer ({error})") from None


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
    """Return a key for the project folder, so that each project in a repository gets its own comment."""
    return digest(os.path.normpath(_input("PROJECT_DIR")))[:12]


def _report_file() -> Path:
    return Path(os.environ["RUNNER_TEMP"], f"osmo-report-{_key()}.md")


if __name__ == "__main__":
    try:
        sys.exit({"report": report, "comment": comment, "check": check}[sys.argv[1]]())
    except OsmoError as failure:
        print(annotation("error", str(failure), title="osmo"))
        sys.exit(2)
