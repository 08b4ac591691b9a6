"""Remember that dbt could not parse a project, so that a run which can do without need not wait to hear it again."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from osmo.cache import Cache, digest, stamp
from osmo.dbt.installation import Installation
from osmo.dbt.process import DbtError
from osmo.project.config import DbtOptions, ProjectConfig, profiles_dir
from osmo.project.listing import list_inputs

# The cause may lie in nothing that is watched here, such as a lack of memory.
_SECONDS_KEPT = 3600
_SHELL_STATE = ("_", "OLDPWD", "PWD", "SHLVL")


class _Refusal(Struct, frozen=True):
    state: str
    detailed: bool
    time: float
    error: str


@contextmanager
def refusal_remembered(folder: ProjectConfig, options: DbtOptions, cache: Cache, *, detailed: bool) -> Iterator[None]:
    """Raises the DbtError that the block raised last time, if nothing has changed since."""
    last = cache.load("refusal", _Refusal)
    # A run that wants no details may get by without dbt.
    is_apt = last and (detailed or not last.detailed) and 0 <= time.time() - last.time < _SECONDS_KEPT
    if last and is_apt and last.state == _state(folder, options):
        raise DbtError(last.error)
    try:
        yield
    except DbtError as error:
        cache.store("refusal", _Refusal(_state(folder, options), detailed, time.time(), str(error)))
        raise


def _state(folder: ProjectConfig, options: DbtOptions) -> str:
    dbt = Installation()
    # Installing an adapter changes this folder.
    libraries = Path(dbt.python).parent.parent.glob("lib/*/site-packages") if dbt.python else ()
    watched = (profiles_dir(folder.root, options) / "profiles.yml", folder.target / "manifest.json", *libraries)
    environment = sorted(item for item in os.environ.items() if item[0] not in _SHELL_STATE)
    stamps = [stamp(path) for path in watched]
    return digest(list_inputs(folder).files, options, stamps, environment, dbt.program)
