"""Keep one comment on a pull request up to date, through GitHub's REST API."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from http.client import HTTPException
from itertools import count
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from osmo.errors import OsmoError
from osmo.text import shortened

_PAGE = 100
_TIMEOUT = 30
_TRIES = 3
# GitHub asks for a minute's wait where it states no time. A longer wait would hold up the job.
_LONGEST_WAIT = 60


class Refused(OsmoError):
    """The token lacks the permission for this request."""


class _TryLater(OsmoError):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class GitHub:
    def __init__(self, api: str, repository: str, token: str) -> None:
        self._api, self._issues, self._token = api.rstrip("/"), f"/repos/{repository}/issues", token

    def keep_comment(self, pull_request: int, marker: str, text: str) -> None:
        """Create or update the comment. `marker` is a hidden line by which the next run finds it."""
        # Each try starts by looking for the comment, since a request that failed may still have created it.
        for tries_left in reversed(range(_TRIES)):
            try:
                return self._write(pull_request, marker, f"{marker}\n{text}")
            except _TryLater as error:
                if not tries_left or error.seconds > _LONGEST_WAIT:
                    raise
                time.sleep(error.seconds)
        return None

    def _write(self, pull_request: int, marker: str, body: str) -> None:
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
            raise _failure(error) from None
        except (OSError, HTTPException, json.JSONDecodeError) as error:
            raise _TryLater(f"GitHub gave no answer ({error})", 1) from None


def _failure(error: HTTPError) -> OsmoError:
    reason, headers = "", error.headers
    with suppress(OSError, HTTPException, ValueError, LookupError, TypeError):
        reason = shortened(str(json.load(error)["message"]), 200)
    message = f"GitHub answered {error.code}" + (f" ({reason})" if reason else "")
    # A rate limit may have the same status as a missing permission.
    if (seconds := headers.get("retry-after", "")).isdigit():
        return _TryLater(message, int(seconds))
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdigit():
        return _TryLater(message, max(int(reset) - time.time(), 1))
    if error.code == 429 or "rate limit" in reason.lower():
        return _TryLater(message, _LONGEST_WAIT)
    if error.code >= 500:
        return _TryLater(message, 1)
    return Refused(message) if error.code in (401, 403, 404) else OsmoError(message)
