"""From artifacts alone, in an environment where dbt can be neither found nor imported."""

import json
import os
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from harness import posix_only

import osmo

pytestmark = posix_only


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    place = tmp_path_factory.mktemp("environment")
    for installed in Path(sysconfig.get_path("purelib")).iterdir():
        if not installed.name.startswith(("dbt", "osmo")):
            (place / installed.name).symlink_to(installed)
    (place / "osmo").symlink_to(Path(osmo.__file__).parent)
    (place / "bin").mkdir()
    (place / "bin" / "git").symlink_to(shutil.which("git"))
    env = {
        "PATH": str(place / "bin"),
        "PYTHONPATH": os.pathsep.join((os.environ.get("PYTHONPATH") or str(place), str(place))),
    }
    return lambda project, *arguments, **options: project.run(
        sys.executable, "-S", "-m", "osmo", *arguments, env=env, **options
    )


def test_fresh_artifacts_give_what_dbt_would(run, untouched, refactored):
    # On Python's path, this folder imports as `dbt`.
    untouched.write({"dbt/notes.txt": ""})
    assert "dbt is not on the PATH" in run(untouched, "yaml", "refactor").err
    assert untouched.schemas() == refactored.schemas()


def test_old_artifacts_serve_with_a_notice(run, untouched):
    untouched.write({"models/new.sql": "select 1 as one"})
    assert "the last manifest is used" in run(untouched, "yaml", "refactor", "--offline").err
    assert untouched.description("keyed.order_id") == "The order's number."


def test_old_sql_of_a_star_macro_removes_no_column(run, shop):
    shop.replace("models/staging/stg_orders.sql", "total", "total, placed_at")
    shop.refactor()
    assert "placed_at" in shop.columns("starred")
    shutil.rmtree(shop.root / ".osmo_cache")
    run(shop, "yaml", "refactor", "--offline")
    assert "placed_at" in shop.columns("starred")


def test_a_macro_that_was_edited_since_the_manifest_counts(run, untouched):
    untouched.replace("macros/macros.sql", "order_id as", "total, order_id as")
    run(untouched, "yaml", "refactor", "--offline")
    assert list(untouched.columns("keyed")) == ["total", "order_id"]


def test_no_artifacts_and_a_truncated_manifest_each_name_a_remedy(run, untouched):
    untouched.write({"target/manifest.json": untouched.text("target/manifest.json")[:5000].encode()})
    assert "target/manifest.json: the file is damaged" in run(untouched, "yaml", "refactor", status=2).err
    shutil.rmtree(untouched.root / "target")
    assert "pass --manifest" in run(untouched, "yaml", "refactor", status=2).err


def test_artifacts_from_elsewhere_are_trusted(run, untouched, refactored, tmp_path):
    artifacts = (untouched.root / "target").rename(tmp_path / "artifacts")
    manifest = json.loads((artifacts / "manifest.json").read_text())
    manifest["nodes"]["model.shop.keyed"]["config"]["meta"] = {"limit": float("inf"), "large": 10**30}
    (artifacts / "manifest.json").write_text(json.dumps(manifest))
    catalog = (artifacts / "catalog.json").rename(tmp_path / "types.json")
    run(
        untouched, "yaml", "refactor", "--offline", "--manifest", artifacts / "manifest.json", "--catalog-path", catalog
    )
    assert untouched.schemas() == refactored.schemas()
