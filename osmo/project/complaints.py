"""Turn dbt's many-line errors into one line that says what to do."""

import os
import re

_MAX_LENGTH = 400
_REMEDIES = (
    (r"Could not find adapter type (\w+)", r"dbt has no \1 adapter. Install dbt-\1 beside it, or pass --manifest."),
    (
        r"Could not find profile named '(.*?)'",
        r"dbt finds no profile named '\1'. Add it to profiles.yml, or pass --profiles-dir or --manifest.",
    ),
    (
        r"'--profiles-dir'.*?'(.*?)' does not exist",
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
    (r"it queries the warehouse while it compiles", r"\g<0>"),
)
_SECRET_NAME = re.compile(r"SECRET|PASS|TOKEN|KEY|CREDENTIAL|PWD_|_PWD", re.IGNORECASE)
_SECRET_VALUE = re.compile(r"(?i)((?:password|token|secret)['\"]?\s*[=:]\s*|://[^/\s:]+:)[^\s@,]+")


def complaint(error: str) -> str:
    # dbt quotes the lines around a YAML error, and those of profiles.yml hold passwords.
    lines = (
        line.strip() for line in error.splitlines() if not re.match(r"\s*(\d+\s*\||-{5,}|> (in|called by) )", line)
    )
    text = re.sub(r"^((Runtime|Database) Error:? )+", "", " ".join(line for line in lines if line))
    for pattern, remedy in _REMEDIES:
        if found := re.search(pattern, text):
            return found.expand(remedy)
    for name, value in os.environ.items():
        if len(value) > 3 and _SECRET_NAME.search(name):
            text = text.replace(value, "*****")
    text = _SECRET_VALUE.sub(r"\1*****", text)
    return text if len(text) <= _MAX_LENGTH else text[:_MAX_LENGTH] + "..."
