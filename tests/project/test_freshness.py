"""When dbt is started, and when it is not."""

import json
import os
import shutil
from pathlib import Path

import pytest

import osmo

STARTED = "dbt was started"
STAGING = "models/staging/stg_orders.sql"


def test_the_users_artifacts_are_adopted(untouched, broken_dbt):
    assert STARTED not in untouched.refactor(env=broken_dbt).said
    assert untouched.description("starred.order_id") == "The order's number."
    assert untouched.column("report.order_id")["data_type"] == "INTEGER"


@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        ({"macros/spare.sql": "{% macro generate_alias_name(name, node) %}a_{{ node.name }}{% endmacro %}"}, ()),
        ({"models/new.sql": "select 1 as one"}, ()),
        ({"models/marts/report.sql": None}, ()),
        ({}, ("-t", "prod")),
        ({"target/manifest.json": b'{"metadata": {"dbt_ver'}, ()),
    ],
)
def test_artifacts_that_may_not_fit_are_not_adopted(untouched, broken_dbt, files, arguments):
    untouched.write(files)
    assert STARTED in untouched.refactor(*arguments, env=broken_dbt, status=2).err


def test_a_manifest_of_another_dbt_version_is_not_adopted(untouched):
    manifest = json.loads(untouched.text("target/manifest.json"))
    manifest["metadata"]["dbt_version"] = "1.9.0"
    untouched.write({"target/manifest.json": json.dumps(manifest).encode()})
    assert "Parsing shop with dbt" in untouched.osmo("explain", "stg_orders.order_id").err


def test_editing_docs_never_starts_dbt(shop, broken_dbt):
    shop.replace("models/sources.yml", "The order's number.", "Its number.\n            tags: [key]")
    shop.replace("models/docs.md", "What was paid.", "The sum.")
    assert STARTED not in shop.refactor(env=broken_dbt).said
    assert (shop.description("report.order_id"), shop.tags("report.order_id")) == ("Its number.", {"key"})


def test_editing_plain_sql_never_starts_dbt(shop, broken_dbt):
    sql = """
        select total as {{ var('label', 'total') }}
        from {{ ref('stg_orders') }} join {{ source('raw', 'orders') }} using (total)
        """
    shop.write({"models/marts/report.sql": sql})
    assert STARTED not in shop.refactor(env=broken_dbt).said
    assert shop.description("report.total") == "{{ doc('total') }}"


@pytest.mark.parametrize("project", ["untouched", "shop"])
def test_editing_a_macro_or_a_model_that_calls_one_never_starts_dbt(project, broken_dbt, request):
    shop = request.getfixturevalue(project)
    shop.replace("macros/macros.sql", "}}{% endmacro %}", "}}, total{% endmacro %}")
    shop.replace("models/marts/starred.sql", " from", ", 1 as one from")
    shop.write({"macros/spare.sql": None, "macros/new.sql": "{% macro new() %}{% endmacro %}"})
    assert STARTED not in shop.refactor(env=broken_dbt).said
    assert shop.description("keyed.total") == "{{ doc('total') }}"
    assert list(shop.columns("starred")) == ["order_id", "total", "one"]


def test_files_that_dbt_does_not_read_change_nothing(shop, broken_dbt):
    shop.write({".env/bin/activate": "a virtualenv", "models/.#lock.sql": "x", "docs/mkdocs.yml": "- a list"})
    assert "Nothing to change" in shop.refactor(env=broken_dbt).out


@pytest.mark.parametrize(
    ("edit", "arguments", "env"),
    [
        (("macros/macros.sql", "order_id as", "{{ config(alias='other') }} total as"), (), {}),
        (("dbt_project.yml", "profile:", "vars: {label: code}\nprofile:"), (), {}),
        (("profiles.yml", "target: dev", "target: prod"), (), {}),
        ((STAGING, "select", "{{ config(enabled=false) }} select"), (), {}),
        (("models/marts/starred.sql", "daily", "hourly"), (), {}),
        (("models/sources.yml", "name: raw", "name: raw\n    schema: other"), (), {}),
        (None, ("--vars", "{label: code}"), {}),
        (None, ("--profile", "other"), {}),
        (None, (), {"KEY_NAME": "code"}),
        (None, (), {"DBT_TARGET": "prod"}),
        (None, (), {"DBT_ENGINE_TARGET": "prod"}),
    ],
)
def test_what_could_change_the_sql_starts_dbt_even_after_a_run_with_nothing_to_do(
    shop, broken_dbt, edit, arguments, env
):
    shop.refactor("--check", env=broken_dbt)
    if edit:
        shop.replace(*edit)
    assert STARTED in shop.refactor("--check", *arguments, env=broken_dbt | env, status=2).err


def test_macros_follow_upstream_edits_variables_and_vars_offline_and_leave_the_target_alone(shop):
    def target():
        return {path: path.read_bytes() for path in (shop.root / "target").rglob("*") if path.is_file()}

    before = target()
    shutil.rmtree(shop.root / "logs")
    shop.replace(STAGING, "total", "placed_at")
    shop.refactor("--vars", "{label: code}", env={"KEY_NAME": "order_key", "DBT_WARN_ERROR": "true"})
    assert list(shop.columns("starred")) == ["order_id", "placed_at"]
    assert (list(shop.columns("keyed")), list(shop.columns("report"))) == (["order_key"], ["code"])
    assert target() == before
    assert not (shop.root / "logs").exists()


def test_a_repeated_run_sees_a_new_catalog_dictionary_or_schema_file(shop):
    shop.write({"words.csv": "column,description\n", "osmo.yml": "dictionary: words.csv\n"})
    assert shop.refactor("--check").out == shop.refactor("--check").out
    shop.write({"words.csv": "column,description\nplaced_at,The day.\n"})
    shop.refactor("--check", status=1)
    assert shop.description("orders.placed_at") == "The day."

    shop.refactor("--check")
    shop.replace("target/catalog.json", '"placed_at": {', '"note": {"name": "note", "index": 9}, "placed_at": {')
    shop.refactor("--check", status=1)

    shop.refactor("--check")
    path = shop.root / "models/sources.yml"
    times = path.stat()
    shop.replace("models/sources.yml", "order's number", "ORDER'S NUMBER")
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    shop.refactor("--check", status=1)


def test_a_run_in_which_dbt_failed_is_not_repeated_from_memory(shop, dbt_script, tmp_path):
    env = dbt_script(f"[ $1 = --version ] || echo >> '{tmp_path}/calls'; exit 2")
    manifest = json.loads(shop.text("target/manifest.json"))
    del manifest["nodes"]["model.shop.keyed"]["compiled_code"]
    manifest["nodes"]["model.shop.keyed"]["raw_code"] += " -- {{ thread_id }}"
    shop.write({"target/manifest.json": json.dumps(manifest).encode()})
    shutil.rmtree(shop.root / ".osmo_cache")
    for _ in range(2):
        assert "could not compile" in shop.refactor("--manifest", "target/manifest.json", env=env).err
    assert (tmp_path / "calls").read_text() == "\n\n"


def test_two_installs_of_one_version_share_the_cache(shop, broken_dbt, tmp_path):
    shutil.copytree(Path(osmo.__file__).parent, tmp_path / "install/osmo", copy_function=shutil.copy)
    shutil.rmtree(shop.root / "target")
    for install in ({"PYTHONPATH": str(tmp_path / "install")}, {}):
        assert "dbt was started" not in shop.refactor("--check", env=broken_dbt | install).said


def test_the_hook_takes_the_profile_from_its_flag(untouched):
    untouched.replace("dbt_project.yml", "profile: shop\n", "")
    untouched.osmo("hook", "--profile", "shop", "models/sources.yml", status=1)
    assert untouched.description("stg_orders.order_id") == "The order's number."


def test_a_rename_that_is_undone_brings_the_tests_back(shop):
    shop.write(
        {
            "models/tested.sql": "select 1 as id",
            "models/tested.yml": "models: [{name: tested, columns: [{name: id, data_tests: [unique]}]}]",
        }
    )
    for name, gone, tests in (("tested", None, 1), ("other", "tested", 0), ("tested", "other", 1)):
        shop.write({f"models/{name}.sql": "select 1 as id"} | ({f"models/{gone}.sql": None} if gone else {}))
        assert len(json.loads(shop.osmo("impact", name, "--format", "json").out)["tests"]) == tests
