"""The dbt Cloud CLI needs an account, so a script stands in: it takes that CLI's flags, and hands over to dbt Core."""

import shutil

import pytest

CLOUD_CLI = """
    case " $* " in
      " --version ") echo 'dbt Cloud CLI - 0.40.18 (aa58f64 2026-06-18T20:34:06Z)'; exit;;
      *" --project-dir "*|*" --profiles-dir "*|*" --target-path "*|*" --log-path "*|*" --no-introspect "*)
        echo 'Encountered an error: unknown flag' >&2; exit 2;;
    esac
    [ -z "$NO_LOGIN" ] || { echo 'Encountered an error: could not find dbt_cloud.yml' >&2; exit 2; }
    KEY_NAME=key_in_cloud exec "$real" "$@" --profiles-dir "$CLOUD"
    """


@pytest.fixture
def cloud(untouched, dbt_script, tmp_path):
    """Only the cloud has the profile."""
    (tmp_path / "cloud").mkdir()
    profile = untouched.text("profiles.yml").replace("warehouse.duckdb", str(untouched.root / "warehouse.duckdb"))
    (tmp_path / "cloud/profiles.yml").write_text(profile)
    untouched.write({"profiles.yml": None})
    return dbt_script(CLOUD_CLI) | {"CLOUD": str(tmp_path / "cloud"), "HOME": str(tmp_path)}


def test_the_cli_parses_and_reads_the_warehouse_outside_the_project(untouched, cloud):
    shutil.rmtree(untouched.root / "target")
    in_dev = "select total from {{ ref('starred') }} {% if target.name == 'dev' %} limit 10 {% endif %}"
    untouched.write({"models/limited.sql": in_dev})
    done = untouched.refactor_online(env=cloud)
    assert "Parsing shop with the dbt Cloud CLI" in done.err and "types, through the dbt Cloud CLI" in done.err
    assert untouched.column("starred.total")["data_type"] == "DECIMAL(9,2)"
    assert untouched.description("limited.total") == "{{ doc('total') }}"
    assert not untouched.columns("keyed").keys() - {"order_id"}
    assert not (untouched.root / "target").exists()


def test_without_a_login_the_last_artifacts_serve(untouched, cloud):
    untouched.write({"models/new.sql": "select 1 as one"})
    done = untouched.refactor(env=cloud | {"NO_LOGIN": "1"})
    assert "The dbt Cloud CLI failed (could not find dbt_cloud.yml), so the last manifest is used" in done.err
    assert untouched.description("starred.order_id") == "The order's number."


def test_a_fault_in_the_project_is_an_error(untouched, cloud):
    untouched.write({"models/new.sql": "select 1 from {{ ref('nowhere') }}"})
    assert "depends on a node named 'nowhere'" in untouched.refactor(env=cloud, status=2).err
