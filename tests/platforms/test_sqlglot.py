"""The tracer's own tests, with the oldest and the newest sqlglot that osmo allows."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from environments import installed


@pytest.mark.parametrize("platform", ["sqlglot-30.8", "sqlglot-30.41"])
def test_lineage_is_the_same(platform):
    (folder,) = installed(platform).glob(f"**/site-packages/{platform}*.dist-info")
    files = sorted(Path(__file__).parents[1].glob("lineage/test_sql_*.py"))
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-n0", "-q", *files],
        env=os.environ | {"PYTHONPATH": str(folder.parent)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-3000:]
