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
        # dbt runs in the project's folder, where a relative part of the PATH would mean another place.
        self._command = Path(found).absolute() if found else None

    @cached_property
    def python(self) -> str | None:
        """The interpreter that can import this dbt, if there is one."""
        command = self._command
        if not command:
            spec = importlib.util.find_spec("dbt")
            # Any folder named dbt on Python's path would pass for the package.
            is_dbt = spec and any(Path(place, "cli").is_dir() for place in spec.submodule_search_locations or ())
            return sys.executable if is_dbt else None
        if command.suffix.lower() == ".exe" or command.parent.name == "shims":
            # Windows launchers and version managers' shims stand beside their interpreter.
            return shutil.which("python", path=os.pathsep.join((str(command.parent), str(command.parent.parent))))
        with command.open("rb") as script:
            named = _INTERPRETER.match(script.read(1000))
        return os.fsdecode(named[1]) if named else None

    @property
    def program(self) -> list[str]:
        """Empty if there is no dbt."""
        if self._command:
            return [str(self._command)]
        return [self.python, "-m", "dbt.cli.main"] if self.python else []

    @property
    def libraries(self) -> list[Path]:
        """The folders in which its packages are installed."""
        return sorted(Path(self.python).parent.parent.glob("lib/python*/site-packages")) if self.python else []

    @cached_property
    def line(self) -> tuple[int, ...]:
        """The major and minor version; empty if only running dbt would tell."""
        lines = {release_line(path.name) for folder in self.libraries for path in folder.glob("dbt_core-*")}
        return lines.pop() if len(lines) == 1 else ()
