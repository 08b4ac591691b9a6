"""Measurements as Markdown."""

import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import PackageNotFoundError, version

from benchmarks.cases import cores
from benchmarks.timing import Measurement

ABSENT = "-"


def cells(measurement: Measurement | None) -> tuple[str, str]:
    """Time and peak memory."""
    if measurement is None:
        return ABSENT, ABSENT
    memory = f"{measurement.peak_bytes / 1e6:,.0f} MB" if measurement.peak_bytes else ABSENT
    return f"{measurement.seconds:,.2f} s", memory


def row(values: Iterable[str]) -> str:
    return f"| {' | '.join(values)} |"


def header(labels: Sequence[str], figures: Sequence[str]) -> str:
    return f"{row([*labels, *figures])}\n|{'---|' * len(labels)}{'--:|' * len(figures)}"


def conditions(repeat: int, *other_versions: str) -> str:
    versions = [f"Python {platform.python_version()}", *map(_installed, ("dbt-osmo", "dbt-core", "sqlglot"))]
    return (
        f"{cores()} cores, {platform.system()} {platform.machine()}; {', '.join([*versions, *other_versions])}.\n"
        f"osmo's warm times are medians of {repeat}, and dbt-osmosis's for one model of 3. "
        "All else ran once. Memory is all processes' peak PSS, sampled."
    )


def _installed(package: str) -> str:
    try:
        return f"{package} {version(package)}"
    except PackageNotFoundError:
        return f"no {package}"
