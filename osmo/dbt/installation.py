"""Find the user's dbt, without starting it."""

import importlib.util
import os
import re
import shutil
import sys
from functools import cached_property
from pathlib import Path

from osmo.project.manifest import release_line

_INTERPRETER = re.compile(rb"""\A#!(?:/bin/sh\n'''exec' ['"]?)?(/[^\n'"]*/python[\d.]*)(?=[\s'"])""")


class Installation:
    def __init__(self) -> None:
        found = shutil.which("dbt")
        # dbt runs in the project folder, where a relative PATH entry would point somewhere else.
        self._command = Path(found).absolute() if found else None

    @cached_property
    def python(self) -> str | None:
        """Return the Python interpreter that can import this dbt, if there is one."""
        command = self._command
        if not command:
            spec = importlib.util.find_spec("dbt")
            # Any folder named dbt on Python's path would be found as a namespace package.
            is_dbt = spec and any(Path(place, "cli").is_dir() for place in spec.submodule_search_locations or ())
            return sys.executable if is_dbt else None
        if command.suffix.lower() == ".exe" or command.parent.name == "shims":
            # Windows launchers and version managers' shims are installed next to their interpreter.
            return shutil.which("python", path=os.pathsep.join((str(command.parent), str(command.parent.parent))))
        with command.open("rb") as script:
            named = _INTERPRETER.match(script.read(1000))
        return os.fsdecode(named[1]) if named else None

    @property
    def program(self) -> list[str]:
        """Return the command that runs dbt, or an empty list if dbt is not installed."""
        if self._command:
            return [str(self._command)]
        return [self.python, "-m", "dbt.cli.main"] if self.python else []

    @property
    def libraries(self) -> list[Path]:
        return sorted(Path(self.python).parent.parent.glob("lib/python*/site-packages")) if self.python else []

    @cached_property
    def line(self) -> tuple[int, ...]:
        """Return dbt's major and minor version, or an empty tuple if only running dbt would tell."""
        lines = {release_line(path.name) for folder in self.libraries for path in folder.glob("dbt_core-*")}
        return lines.pop() if len(lines) == 1 else ()
