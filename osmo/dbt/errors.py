import re
from collections.abc import Mapping

from osmo.compile.compiler import NEEDS_WAREHOUSE

_MAX_LENGTH = 400
_REMEDIES = (
    (r"Could not find adapter type (\w+)", r"dbt has no \1 adapter. Install dbt-\1 beside it, or pass --manifest."),
    (
        r"Could not find profile named '(.*?)'",
        r"dbt finds no profile named '\1'. Add it to profiles.yml, or pass --profiles-dir or --manifest.",
    ),
    (
        r"(?:'--profiles-dir'.*?|^Path )'(.*?)' does not exist",
        r"dbt finds no profiles.yml in the project or in \1. Create one, or pass --profiles-dir or --manifest.",
    ),
    (
        r"package\(s\) specified in .*|Run \"?dbt deps",
        r"Some of the project's packages are not installed. Run `dbt deps`.",
    ),
    (
        r"Env var required but not provided: '(\w+)'",
        r"dbt needs the environment variable \1. Set it, or pass --manifest.",
    ),
    (
        r"does not have a target named '(.*?)'",
        r"The profile has no target named '\1'. Check --target, and `target` in profiles.yml.",
    ),
    (r"Could not set lock on file", r"another program has the DuckDB file open. Close it, or pass --offline."),
    (NEEDS_WAREHOUSE, NEEDS_WAREHOUSE),
)
_SECRET_VALUE = re.compile(
    r"""(?i)((?:password|passphrase|token|secret|private_key)['"]?\s*[=:]\s*|://[^/\s:]+:)(?:'[^']*'|"[^"]*"|[^\s@,]+)"""
)


def summarize_error(error: str, replacements: Mapping[str, str]) -> str:
    """Turn dbt's error into one line that says what to do. `replacements` maps values to hide to what to show."""
    # dbt quotes the lines around a YAML error, and in profiles.yml those may contain passwords.
    lines = (
        line.strip() for line in error.splitlines() if not re.match(r"\s*(\d+\s*\||-{5,}|> (in|called by) )", line)
    )
    text = re.sub(r"(?i)^((Runtime |Database )?Error:? )+", "", " ".join(line for line in lines if line))
    for pattern, remedy in _REMEDIES:
        if found := re.search(pattern, text):
            return found.expand(remedy)
    for value in sorted((value for value in replacements if len(value) > 3), key=len, reverse=True):
        regex = r"\s+".join(map(re.escape, value.split()))
        text = replacements[value].join(re.split(rf"(?<![^\W_]){regex}(?![^\W_])", text)) if regex else text
    text = _SECRET_VALUE.sub(r"\1*****", text)
    return text if len(text) <= _MAX_LENGTH else text[:_MAX_LENGTH] + "..."
