"""Install other versions of dbt and its adapters, each into a folder of its own in the user's cache.

As a script, this installs the environments that are named, so that the tests can then run with no network.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

SCRIPTS = "Scripts" if os.name == "nt" else "bin"
PYPI = {
    **{f"dbt-1.{minor}": (f"dbt-core==1.{minor}.*", f"dbt-duckdb==1.{minor}.*") for minor in (8, 9, 10, 11, 12)},
    # Later releases download their program while they install.
    "dbt-2": ("--no-build", "--no-deps", "dbt==2.0.0rc196"),
    **{name: ("dbt-core==1.12.*", f"dbt-{name}") for name in ("postgres", "snowflake", "trino", "bigquery")},
    "databricks": ("dbt-databricks==1.12.*",),
    "spark": ("dbt-core==1.12.*", "dbt-spark[session]"),
    # The ends of the range in pyproject.toml.
    "sqlglot-30.8": ("sqlglot==30.8.0",),
    "sqlglot-30.41": ("sqlglot==30.41.*",),
    "fakesnow": ("fakesnow[server]==0.12.1", "snowflake-connector-python<5"),
}
CONDA_FORGE = ("libduckdb", "trino-server")
HELPERS = {"dbt-2": ["libduckdb"], "snowflake": ["fakesnow"], "trino": ["trino-server"]}
# dbt 1.12 needs this only for --use-v2-parser, and it too downloads a program.
OVERRIDES = 'dbt-core-experimental-parser; sys_platform == "never"'


def installed(name):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "osmo-tests"
    cache.mkdir(parents=True, exist_ok=True)
    place = cache / f"{name}-{sys.implementation.cache_tag}"
    wanted = repr(PYPI.get(name))
    with FileLock(f"{place}.lock"):
        if not (mark := place / "installed").exists() or mark.read_text() != wanted:
            shutil.rmtree(place, ignore_errors=True)
            (_from_conda_forge if name in CONDA_FORGE else _from_pypi)(name, place)
            mark.write_text(wanted)
    return place


def with_dbt(name):
    """The variables that make this environment's dbt the one on the PATH."""
    return {"PATH": f"{installed(name) / SCRIPTS}{os.pathsep}{os.environ['PATH']}"}


def _from_pypi(name, place):
    subprocess.run([find_uv_bin(), "venv", "--quiet", "--python", sys.executable, place], check=True)
    (place / "overrides.txt").write_text(OVERRIDES)
    options = ("--quiet", "--compile-bytecode", "--python", place, "--override", "overrides.txt")
    subprocess.run([find_uv_bin(), "pip", "install", *options, *PYPI[name]], cwd=place, check=True)


def _from_conda_forge(name, place):
    if not shutil.which("micromamba"):
        sys.exit(f"Install micromamba, which is needed to get {name} from conda-forge.")
    subprocess.run(
        ["micromamba", "create", "--quiet", "--yes", "--prefix", place, "-c", "conda-forge", name], check=True
    )


if __name__ == "__main__":
    for platform in sys.argv[1:]:
        for needed in (platform, *HELPERS.get(platform, ())):
            print(f"Installing {needed}", file=sys.stderr)
            installed(needed)
