"""A dbt-osmosis set-up, with real dbt and a warehouse: managed sources, and settings wherever dbt lets them stand."""

import pytest
import yaml
from harness import Project

TABLES = """
    create table raw.orders (id int, total decimal(10, 2), _loaded_at timestamp);
    comment on table raw.orders is 'All orders.';
    comment on column raw.orders.total is 'Gross, in {{ cents }}.';
    create table raw.customers_v2 (id int);
    create table raw.tmp_load (id int);
    create table raw."Odd Name" (id int);
    create table raw.codes (code text);
    create schema crm; create table crm.leads (id int); create table crm.deals (id int); create table crm.logs (id int);
    create schema till; create table till.sales (id int);
"""
CONFIG = """
    models:
      shop:
        +dbt-osmosis: "_{model}.yml"
        +dbt-osmosis-options: {sort-by: alphabetical}
        folder:
          +meta: {osmo: {skip-add-columns: true}}
          inner:
            +meta: {osmo: {scaffold-empty-configs: true}}
    seeds:
      +schema: raw
    vars:
      dbt-osmosis:
        seeds: _all_seeds.yml
        column_ignore_patterns: [_load]
        sources:
          raw: {path: staging/raw.yml, exclude: "tmp_*"}
          sales: {path: "crm/{model}.yml", schema: crm, include: [leads, "d*"]}
          till: "tills/{parent}.yml"
"""
SELECT = "select total, id from {{ source('raw', 'declared') }}"
FILES = {
    "macros/schema.sql": "{% macro generate_schema_name(name, node) %}{{ name or target.schema }}{% endmacro %}",
    "seeds/codes.csv": "code\na\n",
    "models/sources.yml": """
        sources:
          # The raw layer.
          - name: raw
            tables:
              - name: customers
                identifier: customers_v2
              - name: declared
                columns:
                  - {name: total, description: Gross., tags: [money]}
                  - {name: id}
    """,
    "models/sorted.sql": SELECT,
    "models/in_sql.sql": "{{ config(dbt_osmosis_options={'skip_add_tags': true}, dbt_osmosis_sort_by='database') }}"
    + SELECT,
    "models/in_meta.sql": SELECT,
    "models/folder/inner/nested.sql": SELECT,
    "models/schema.yml": """
        models:
          - name: in_meta
            meta: {sort_by: database, dbt-osmosis: elsewhere.yml}
          - name: nested
            columns: [{name: id}]
    """,
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("shop"), FILES, config=CONFIG, tables=TABLES)
    project.refactor_online()
    return project


def tables(project, file):
    (source,) = yaml.safe_load(project.text(file))["sources"]
    return {table["name"]: table for table in source["tables"]}


def test_a_known_source_moves_and_gains_the_tables_that_it_lacks(shop):
    assert list(tables(shop, "models/staging/raw.yml")) == ["customers", "declared", "Odd Name", "codes", "orders"]
    assert "# The raw layer." in shop.text("models/staging/raw.yml")
    assert list(shop.columns("orders")) == ["id", "total"]


def test_a_new_source_may_have_a_file_for_each_table(shop):
    assert [path for path in shop.schemas() if "/crm/" in path] == ["models/crm/deals.yml", "models/crm/leads.yml"]
    assert list(tables(shop, "models/tills/tills.yml")) == ["sales"]


def test_settings_reach_a_model_from_each_place(shop):
    assert list(shop.columns("sorted")) == ["id", "total"]
    assert list(shop.columns("in_sql")) == list(shop.columns("in_meta")) == ["total", "id"]
    assert (shop.tags("sorted.total"), shop.tags("in_sql.total")) == ({"money"}, set())


def test_the_settings_of_nested_folders_add_up(shop):
    assert shop.columns("nested") == {"id": {"name": "id", "description": ""}}


def test_the_configs_template_beats_one_in_meta(shop):
    assert shop.find("in_meta")[0] == "models/_in_meta.yml"
    assert "codes" in shop.text("seeds/_all_seeds.yml")


def test_dbt_reads_the_warehouses_comments_as_text(shop):
    sources = shop.manifest()["sources"]
    assert sources["source.shop.raw.orders"]["description"] == "All orders."
    assert sources["source.shop.raw.orders"]["columns"]["total"]["description"] == "Gross, in {{ cents }}."
    assert sources["source.shop.sales.leads"]["schema"] == "crm"


@pytest.mark.parametrize("flags", [[], ["--offline"]])
def test_a_second_run_changes_nothing(shop, flags):
    assert "Nothing to change" in shop.refactor_online("--check", *flags).out
