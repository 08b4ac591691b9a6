"""What is asked of the warehouse, and what never is."""

import shutil

import duckdb
import pytest

WRITER = "{% do run_query('create table written as select 1') %} select order_id from {{ ref('stg_orders') }}"


def tables(project):
    with duckdb.connect(str(project.root / "warehouse.duckdb")) as connection:
        return {name for (name,) in connection.execute("select table_name from information_schema.tables").fetchall()}


def test_from_another_folder_the_warehouse_is_read_and_going_offline_undoes_nothing(shop):
    shop.sql("alter table raw.orders add note text; alter table raw.orders drop placed_at")
    (shop.root / "config").mkdir()
    (shop.root / "profiles.yml").rename(shop.root / "config/profiles.yml")
    places = ("--project-dir", "shop", "--profiles-dir", "shop/config")
    shop.refactor_online(*places, "--manifest", "shop/target/manifest.json", cwd="..")
    assert list(shop.columns("orders")) == ["order_id", "total", "note"]
    assert not (shop.root.parent / "warehouse.duckdb").exists()
    variables = {"DBT_PROJECT_DIR": "shop", "DBT_PROFILES_DIR": "shop/config"}
    shop.refactor("--check", cwd="..", env=variables)


def test_compiling_never_connects(shop):
    shop.write({"models/writer.sql": WRITER})
    shop.refactor()
    assert shop.description("writer.order_id") == "The order's number."
    assert "written" not in tables(shop)


def test_no_warehouse_and_no_artifacts(untouched):
    shutil.rmtree(untouched.root / "target")
    untouched.write({"warehouse.duckdb": None})
    assert "warehouse.duckdb does not exist" in untouched.refactor_online().err
    assert untouched.description("starred.order_id") == "The order's number."
    assert not (untouched.root / "warehouse.duckdb").exists()


def test_a_locked_duckdb_file_costs_nothing_that_is_written(shop):
    with duckdb.connect(str(shop.root / "warehouse.duckdb")):
        assert "another program has the DuckDB file open" in shop.refactor_online("--check").err


def test_a_dbt_that_is_only_a_command_compiles_and_reads_the_warehouse(shop, dbt_script):
    shop.sql("alter table raw.orders add note text")
    shop.write(
        {
            "models/writer.sql": WRITER,
            "models/inlined.sql": "{{ config(materialized='ephemeral') }}" + WRITER,
            "models/reader.sql": "select {{ key() }} from {{ ref('inlined') }}",
            "models/failing.sql": "select {{ exceptions.raise_compiler_error('no') if execute }} 1",
            "models/new.sql": "select {{ key() }}, total from {{ ref('stg_orders') }} -- {{ local_md5('x') }}",
        }
    )
    done = shop.refactor_online("-v", env=dbt_script('exec "$real" "$@"') | {"DBT_WRITE_JSON": "false"})
    assert list(shop.columns("new")) == ["order_id", "total"]
    assert "note" in shop.columns("orders")
    assert "failing: Compilation Error" in done.out
    assert shop.description("writer.order_id") == "The order's number."
    assert "written" not in tables(shop)
    assert not list((shop.root / ".osmo_cache").rglob("*.log"))


@pytest.mark.parametrize(
    ("files", "remedy"),
    [
        ({"profiles.yml": "shop: {target: dev, outputs: {dev: {type: nosuch}}}"}, "Install dbt-nosuch"),
        ({"profiles.yml": "other: {}"}, "no profile named 'shop'"),
        ({"profiles.yml": None}, "dbt finds no profiles.yml"),
        ({"packages.yml": "packages: [{local: elsewhere}]"}, "Run `dbt deps`"),
    ],
)
def test_what_dbt_lacks_is_told_in_one_line(shop, files, remedy, tmp_path):
    shop.write(files)
    assert remedy in shop.refactor(status=2, env={"HOME": str(tmp_path)}).err.splitlines()[-1]


def test_columns_that_data_decides_are_not_taken_for_gone(shop):
    pivot = """
        {% set names = run_query("select 'few'").columns[0].values() if execute else [] %}
        select order_id {% for name in names %}, 1 as {{ name }}{% endfor %} from {{ ref('stg_orders') }}
    """
    entry = "models:\n  - name: pivoted\n    columns:\n      - name: many\n"
    shop.write({"models/pivoted.sql": pivot, "models/_pivoted.yml": entry})
    shop.dbt("compile", "--select", "pivoted")
    shop.refactor("pivoted")
    assert list(shop.columns("pivoted")) == ["order_id", "few", "many"]


def test_a_source_that_the_warehouse_lacks_is_named(shop):
    shop.write({"models/more.yml": "sources: [{name: other, tables: [{name: absent}]}]"})
    assert "The warehouse shows no table for 1 source: other.absent." in shop.refactor_online().err
