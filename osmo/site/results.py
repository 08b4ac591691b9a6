"""Say what dbt's last run means for each node. A node passes only if all its tests ran, on the SQL that it has now."""

import re
from collections import Counter
from collections.abc import Sequence

from osmo.site.shapes import Test
from osmo.text import counted

_STATUSES = {"success": "pass", "no-op": "pass", "reused": "pass", "runtime error": "error", "partial success": "error"}
_KIND_OF_ERROR = re.compile(r"\s*((?:[A-Z]\w+ )+Error)\b")
# A message that starts like this quotes code. Others may quote the data, as that of a failed cast does.
_ABOUT_CODE = re.compile(
    r"\s*(?:(?:Binder|Catalog|Parser) Error|(?:column|relation|function|object) \S+ does not exist|invalid identifier"
    r"|unrecognized name|syntax error|\[(?:UNRESOLVED_COLUMN|TABLE_OR_VIEW_NOT_FOUND)|not found: (?:table|dataset))",
    re.IGNORECASE,
)


def plain_status(status: str) -> str:
    return _STATUSES.get(status, status)


def error_text(message: str, *, may_quote_code: bool) -> str:
    """Return the kind of an error, and the warehouse's reason only if that is sure to hold no data."""
    kind = _KIND_OF_ERROR.match(message)
    reasons = (line.strip() for line in message.splitlines()[1:3] if may_quote_code and _ABOUT_CODE.match(line))
    reason = next(reasons, "dbt's log has the message.")
    return f"{kind[1]}: {reason}" if kind else reason


def outcome(built: str, is_changed: bool, tests: Sequence[Test]) -> tuple[str, str]:
    """Return a node's status, and a phrase for it. `built` is the status of its own build, if the run had it."""
    counts, all_tests = Counter(test.status for test in tests), counted(len(tests), "test")
    ran = counts["pass"]
    is_stale = (is_changed and built == "pass") or any(test.stale for test in tests)
    if built == "error":
        return "error", "build failed"
    if failing := counts["fail"] + counts["error"]:
        return "fail", f"{failing:,} of {all_tests} failing"
    if built == "skipped":
        return "skipped", "build skipped"
    if counts["warn"]:
        return "warn", f"{counts['warn']:,} of {all_tests} warning"
    if is_stale:
        return "stale", "may have changed since the run"
    if 0 < ran < len(tests):
        return "partial", f"{ran:,} of {all_tests} ran"
    if ran:
        return "pass", f"{all_tests} passed"
    return "", f"{all_tests} not run" if tests else ""
