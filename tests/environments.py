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
HELPERS = {"dbt-2": ["libduckdb"], "snowflake": ["fakesnow"], "trino": ["trino-server"]}
# dbt 1.12 needs this only for --use-v2-parser, and it too downloads a program.
OVERRIDES = 'dbt-core-experimental-parser; sys_platform == "never"'
MINGW = "x86_64-w64-mingw32-gcc"
# Wheels that are written in Rust call this function, which Wine 8 lacks.
RANDOM_BYTES = """
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return SystemFunction036(bytes, count); }
"""


def installed(name):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "osmo-tests"
    cache.mkdir(parents=True, exist_ok=True)
    place = cache / f"{name}-{sys.implementation.cache_tag}"
    wanted = repr(PYPI.get(name))
    with FileLock(f"{place}.lock"):
        if not (mark := place / "installed").exists() or mark.read_text() != wanted:
            shutil.rmtree(place, ignore_errors=True)
            if name == "windows":
                _for_wine(place)
            elif name in PYPI:
                _from_pypi(name, place)
            else:
                _from_conda_forge(place, name)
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


def _from_conda_forge(place, *arguments):
    _require("micromamba")
    subprocess.run(["micromamba", "create", "-q", "-y", "--prefix", place, "-c", "conda-forge", *arguments], check=True)


def _for_wine(place):
    _require("wine", MINGW)
    _from_conda_forge(place, "--platform", "win-64", "python=3.11")
    shutil.rmtree(place / "lib", ignore_errors=True)
    options = ("--python-platform", "windows", "--python-version", "3.11", "--target", place / "Lib/site-packages")
    lock = ("--no-deps", "--requirement", Path(__file__).parents[1] / "requirements.lock")
    subprocess.run(
        [find_uv_bin(), "pip", "install", "--quiet", "--python", sys.executable, *options, *lock], check=True
    )
    library = ("-shared", "-o", place / "bcryptprimitives.dll", "-x", "c", "-", "-ladvapi32")
    subprocess.run([MINGW, *library], input=RANDOM_BYTES.encode(), check=True)


def _require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        sys.exit(f"Install {' and '.join(missing)}, or leave this platform out of PLATFORMS.")


if __name__ == "__main__":
    for platform in sys.argv[1:]:
        for needed in (platform, *HELPERS.get(platform, ())):
            print(f"Installing {needed}", file=sys.stderr)
            installed(needed)
