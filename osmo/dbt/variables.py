"""The environment variables and vars that dbt is given. Only a command that connects gets the real credentials."""

import json
import os
import re
from collections.abc import Iterable

from osmo.dbt.errors import summarize_error
from osmo.project.credentials import MASK, credentials_in, is_credential, masked, texts_in
from osmo.project.snapshot import Snapshot, variable_names

# The user's values for these variables would change dbt's output, or point dbt at the user's own files.
_DROPPED = re.compile(
    r"DBT_(ENGINE_)?(SEND_ANONYMOUS_USAGE_STATS|USE_COLORS|DEBUG|QUIET|LOG_\w+|WRITE_\w+|WARN_ERROR\w*|DEFER|EMPTY"
    r"|PARTIAL_PARSE_FILE_\w+|PROJECT_DIR|TARGET_PATH)"
)


class Variables:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._vars = snapshot, snapshot.options.vars
        self._names: set[str] = set()

    def add(self, names: Iterable[str]) -> None:
        """Note that the project reads these environment variables."""
        self._names.update(names)

    @property
    def credentials(self) -> list[str]:
        """Return the secret values that the project could leak into its SQL or its manifest."""
        # If only a project's manifest is available, no file shows which variables it reads.
        read = self._read() if self._snapshot.config.data else os.environ
        return [value for name, value in (*read.items(), *texts_in(self._vars)) if is_credential(name, value)]

    def environment(self, connecting: bool) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not _DROPPED.fullmatch(name)}
        read = {} if connecting else self._read()
        masks = {name: MASK for name, value in read.items() if is_credential(name, value)}
        return inherited | masks | {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_USE_COLORS": "false"}

    def vars_argument(self, connecting: bool) -> list[str]:
        return (
            ["--vars", json.dumps(self._vars if connecting else masked(self._vars), default=str)] if self._vars else []
        )

    def summarize_error(self, error: str) -> str:
        """Return dbt's error as one line that shows none of these values."""
        profiles = self._snapshot.profiles
        hidden = [value for name, value in os.environ.items() if is_credential(name, value)]
        hidden += [*self.credentials, *credentials_in(profiles.decode(errors="replace"))]
        replacements = {value: f"<var {name}>" for name, value in texts_in(self._vars)}
        replacements |= {value: f"${name}" for name, value in self._read(*variable_names(profiles)).items()}
        return summarize_error(error, replacements | dict.fromkeys(hidden, MASK))

    def _read(self, *more: str) -> dict[str, str]:
        values = self._snapshot.variables
        return {name: values[name] for name in sorted({*self._names, *more}) if name in values}
