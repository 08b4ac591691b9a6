"""Find the user's dbt and tell which kind it is, where possible without starting it."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from osmo.cache import Cache, digest
from osmo.files import stamp
from osmo.project.manifest import release_line

_INTERPRETER = re.compile(rb"""\A#!(?:/bin/sh\n'''exec' ['"]?)?(/[^\n'"]*/python[\d.]*)(?=[\s'"])""")
_WINDOWS_INTERPRETER = re.compile(rb"""[A-Za-z]:\\[^\0\r\n"<>|:]{0,1000}?python[\d.]*\.exe""")
# The Cloud CLI's distribution is also named dbt, with versions that start with 1.
_DISTRIBUTION = re.compile(r"dbt_core-|dbt(_oss)?-[2-9]")
_STATED_VERSION = re.compile(r"(?:^dbt\S*|installed:) +(\d+\.\d+)", re.MULTILINE)
_VERSION_SECONDS = 30
_LAUNCHER_BYTES = 300_000
_LIBRARIES = ("lib/python*/*-packages", "Lib/site-packages", "site-packages")


class Installation:
    def __init__(self, cache: Cache | None = None) -> None:
        self._cache = cache or Cache()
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
        if command.parent.name == "shims":
            return _python_beside(command)
        if command.suffix.lower() != ".exe":
            named = _INTERPRETER.match(self._start)
            return os.fsdecode(named[1]) if named else None
        # A launcher holds its interpreter's path. pipx and uv copy it away from there, and `--user` puts it elsewhere.
        paths = (os.fsdecode(path) for path in _WINDOWS_INTERPRETER.findall(self._start))
        return next((path for path in paths if Path(path).is_file()), None) or _python_beside(command)

    @property
    def program(self) -> list[str]:
        """Return the command that runs dbt, or an empty list if dbt is not installed."""
        if self._command:
            return [str(self._command)]
        return [self.python, "-m", "dbt.cli.main"] if self.python else []

    @cached_property
    def libraries(self) -> list[Path]:
        """Return the folders in which dbt's Python packages may be installed."""
        if not self.python:
            return []
        python = Path(self.python)
        homes = (
            *([self._command.resolve().parent.parent] if self._command else ()),
            python.parent.parent,
            python.parent,
        )
        found = (sorted(folder for pattern in _LIBRARIES for folder in home.glob(pattern)) for home in homes)
        return next(filter(None, found), [])

    @cached_property
    def line(self) -> tuple[int, ...]:
        """Return dbt's major and minor version, or an empty tuple if only a slow script or dbt Cloud could tell."""
        return self._installed_line or (() if self._is_script else self._stated_line)

    @property
    def is_v2(self) -> bool:
        return (self._installed_line or self._stated_line) >= (2,)

    @property
    def is_cloud(self) -> bool:
        return not self._installed_line and "cloud cli" in self._version.lower()

    @cached_property
    def _installed_line(self) -> tuple[int, ...]:
        names = (path.name for folder in self.libraries for path in folder.glob("dbt*.dist-info"))
        lines = {release_line(name) for name in names if _DISTRIBUTION.match(name)}
        return lines.pop() if len(lines) == 1 else ()

    @property
    def _stated_line(self) -> tuple[int, ...]:
        stated = None if self.is_cloud else _STATED_VERSION.search(self._version)
        return release_line(stated[1]) if stated else ()

    @cached_property
    def _version(self) -> str:
        """Return what `dbt --version` prints. A script may start another dbt each time, so its answer is not kept."""
        table, key = self._cache.table("dbt-version", str), digest(self.program, [stamp(one) for one in self.program])
        if (known := table.get("dbt", key) or "") or not self.program:
            return known
        with suppress(OSError, subprocess.TimeoutExpired):
            done = subprocess.run(
                [*self.program, "--version"],
                env=os.environ | {"DBT_DISABLE_VERSION_CHECK": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_VERSION_SECONDS,
                check=False,
            )
            printed = "" if done.returncode else done.stdout.decode(errors="replace")
            return printed if self._is_script else table.put("dbt", key, printed)
        return ""

    @property
    def _is_script(self) -> bool:
        return not self._command or self._start.startswith(b"#!") or self._command.suffix.lower() in (".bat", ".cmd")

    @cached_property
    def _start(self) -> bytes:
        assert self._command
        with self._command.open("rb") as file:
            return file.read(_LAUNCHER_BYTES)


def _python_beside(command: Path) -> str | None:
    return shutil.which("python", path=os.pathsep.join((str(command.parent), str(command.parent.parent))))
