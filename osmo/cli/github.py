"""Keep one comment on a GitHub pull request up to date."""

import json
from collections.abc import Iterator
from functools import cached_property
from http.client import HTTPException
from itertools import count
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from osmo.errors import OsmoError

_PAGE = 100
_TIMEOUT = 30


class Refused(OsmoError):
    """The token may not do this."""


class GitHub:
    def __init__(self, api: str, repository: str, token: str) -> None:
        self._api, self._issues, self._token = api.rstrip("/"), f"/repos/{repository}/issues", token

    def keep_comment(self, pull_request: int, marker: str, text: str) -> None:
        """`marker` is a line that readers do not see, and by which the next run finds the comment."""
        body = f"{marker}\n{text}"
        marked = (one for one in self._comments(pull_request) if (one.get("body") or "").startswith(marker))
        # Anyone can paste the marker into a comment of theirs.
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

    def _is_ours(self, renderer: dict[str, Any]) -> bool:
        return renderer.get("login") == self._login if self._login else renderer.get("type") == "Bot"

    @cached_property
    def _login(self) -> str:
        """Empty for a workflow's or an app's token, which is no user's."""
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
