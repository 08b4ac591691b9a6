import re
from collections.abc import Mapping

from osmo.compile.compiler import NEEDS_WAREHOUSE

_MAX_LENGTH = 400
PACKAGES_MISSING = "Some of the project's packages are not installed. Run `dbt deps`."
_TIMESTAMP = re.compile(r"^(?:\x1b\[\d*m)?\d\d:\d\d:\d\d\S*  ", re.MULTILINE)
# Each of dbt 2's errors starts a line, and runs up to a stack trace, the next message or the summary.
_V2_ERROR = re.compile(
    r"^(?:\[error\]|error:) *(?:\[\w+ \(dbt\d+\)\]:|dbt\d+:)"
    r"(.*?)(?=^ +\d+: |^\[?(?:error|warning)|^suggestion|^=====|\Z)",
    re.MULTILINE | re.DOTALL,
)
_V1_ERROR = re.compile(
    r"^(?:Encountered an error:|Error: |(?=(?:Compilation|Parsing|Runtime|Database) Error))", re.MULTILINE
)
_REMEDIES = (
    (r"Could not find adapter type (\w+)", r"dbt has no \1 adapter. Install dbt-\1 beside it, or pass --manifest."),
    (
        r"(?:Could not find profile named|^Profile(?= '.*' not found)) '(.*?)'",
        r"dbt finds no profile named '\1'. Add it to profiles.yml, or pass --profiles-dir or --manifest.",
    ),
    (
        r"(?:'--profiles-dir'.*?|^Path )'(.*?)' does not exist",
        r"dbt finds no profiles.yml in the project or in \1. Create one, or pass --profiles-dir or --manifest.",
    ),
    (r"package\(s\) specified in .*|Run \"?dbt deps", PACKAGES_MISSING),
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


def error_in(output: str) -> str:
    """Return the cause of a failed dbt command from all that it printed."""
    output = _TIMESTAMP.sub("", output.replace("\r\n", "\n"))
    if errors := _V2_ERROR.findall(output):
        more = f" (and {len(errors) - 1} more)" if len(errors) > 1 else ""
        return re.sub(r"\s*--> (\S+)", r" (\1)", errors[0].strip()).replace(" (<cmdline>)", "") + more
    if start := _V1_ERROR.search(output):
        return output[start.end() :].partition("Traceback (most recent")[0]
    # A Python traceback and a shell both give the cause last.
    return output.strip().rpartition("\n")[2]


def blames_project(output: str) -> bool:
    """Return whether dbt got as far as to find a fault in the project's files."""
    return bool(_V2_ERROR.search(output) or re.search(r"(Compilation|Parsing|Runtime) Error", output))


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
