"""The commands that read the index of references, on one project that real dbt builds."""

import json

import pytest
from harness import Project

FILES = {
    "seeds/sales.csv": "id,tax,sold_on\n1,7,2020-01-01\n",
    "models/stg.sql": "select id, tax, sold_on from {{ ref('sales') }}\n",
    "models/orders.sql": """
        {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
        select * from {{ ref('stg') }}
    """,
    "models/totals.sql": """
        with taxed as (select id, tax * 2 as doubled from {{ ref('orders') }} where id > 0)
        select {{ total('doubled') }} as total from taxed
    """,
    "models/days.sql": "select date '2020-01-01' as date_day",
    "macros/total.sql": "{% macro total(x) %}sum({{ x }}){% endmacro %}",
    "tests/no_refunds.sql": "select * from {{ ref('orders') }} where tax < 0\n",
    "tests/retired.sql": "{{ config(enabled=false) }} select gone from {{ ref('orders') }}\n",
    "models/_schema.yml": """
        sources:
          - name: raw
            tables:
              - name: payments
                columns:
                  - name: order_id
                    data_tests: [{relationships: {arguments: {to: "ref('orders')", field: id}}}]
        models:
          - name: days
            time_spine: {standard_granularity_column: date_day}
            columns: [{name: date_day, granularity: day}]
          - name: stg
            columns:
              - name: tax
                description: Tax in cents.
          - name: orders
            columns:
              - name: id
                data_tests:
                  - unique
                  - not_null: {config: {enabled: false, where: gone > 0}}
        semantic_models:
          - name: sold
            model: ref('orders')
            defaults: {agg_time_dimension: sold_on}
            entities: [{name: sale, type: primary, expr: id}]
            dimensions: [{name: sold_on, type: time, type_params: {time_granularity: day}}]
            measures:
              - name: tax
                agg: sum
              - {name: sales, agg: sum, expr: 1}
        metrics:
          - {name: tax_paid, label: Tax paid, type: simple, type_params: {measure: tax}}
          - {name: sale_count, label: Sales, type: simple, type_params: {measure: sales}}
          - {name: tax_per_sale, label: Rate, type: ratio, type_params: {numerator: tax_paid, denominator: sale_count}}
        exposures:
          - {name: board, type: dashboard, owner: {name: Finance}, depends_on: ["metric('tax_paid')"]}
    """,
}
WITHOUT_TAX = {"models/stg.sql": "select id, sold_on from {{ ref('sales') }}\n"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project.create(
        tmp_path_factory.mktemp("shop"), FILES, tables="create table raw.payments as select 1 as order_id"
    )
    project.refactor()
    project.commit()
    project.dbt("build")
    project.osmo("check")
    project.branch()
    return project


@pytest.fixture
def shop(original, tmp_path):
    return original.copy(tmp_path)


def impact(project, *subjects):
    return json.loads(project.osmo("impact", *subjects, "--format", "json").out)


def report(project):
    return project.refactor("--dry-run", "--format", "markdown", "--base", "main").out


def test_dbt_builds_both_renames_and_copies_still_follow(shop):
    shop.run("git", "apply", stdin=shop.osmo("rename", "stg", "stg_sales", "--dry-run").out.encode())
    said = shop.osmo("rename", "stg_sales.tax", "vat").out
    assert "dbt run --full-refresh --select orders" in said
    shop.dbt("build", "--full-refresh")
    assert "Nothing is known to break" in report(shop)
    shop.replace("models/_schema.yml", "Tax in cents.", "VAT in cents.")
    shop.refactor()
    assert shop.description("orders.vat") == "VAT in cents."


def test_partial_writes_the_rest(shop):
    shop.write({"macros/total.sql": "{% macro total(x) %}sum(tax){% endmacro %}"})
    shop.replace("models/totals.sql", "select id, tax * 2 as doubled", "select *")
    shop.commit()
    assert "macros/total.sql:1" in shop.osmo("rename", "stg.tax", "vat", status=2).err
    assert shop.run("git", "status", "--porcelain").out == ""
    assert "models/totals.sql:2" in shop.osmo("rename", "stg.tax", "vat", "--partial").out
    assert "vat < 0" in shop.text("tests/no_refunds.sql")


def test_every_command_names_what_a_dropped_column_breaks(shop):
    shop.write(WITHOUT_TAX)
    places = ["models/totals.sql:1", "tests/no_refunds.sql:1"]
    shop.run("git", "add", "-A")
    answers = [
        shop.osmo("check", "--base", "main", status=1).out,
        report(shop),
        shop.osmo("impact", "stg.tax").out,
        shop.osmo("hook", "--check", "models/stg.sql", status=None).err,
    ]
    assert [[place for place in places if place in answer] for answer in answers] == [places] * 4
    assert "**Broken: 1 model, 1 semantic model, 1 test.**" in answers[1]
    assert "**Drops stored data** in `orders`" in answers[1]


def test_the_hook_and_the_report_name_a_union_that_a_new_column_breaks(shop):
    shop.write({"models/both.sql": "select * from {{ ref('stg') }}\nunion all select * from {{ ref('sales') }}"})
    shop.commit()
    shop.replace("models/stg.sql", "sold_on", "sold_on, 1 as units")
    for answer in (report(shop), shop.osmo("hook", "--check", "models/stg.sql", status=None).err):
        assert "models/both.sql:2" in answer and "has 4 columns on one side of" in answer


def test_the_report_tells_of_a_materialization_and_of_removed_tests(shop):
    shop.replace("models/_schema.yml", "          - unique\n", "")
    shop.write({"models/days.sql": "{{ config(materialized='table') }}" + FILES["models/days.sql"]})
    text = report(shop)
    assert "materialized as `table`, was `view`" in text and "**1 test removed:** `unique on orders.id`" in text
    assert "Nothing is known to break.\n- Not checked: " in text


def test_moving_a_cte_into_a_model_changes_no_column(shop):
    shop.write(
        {
            "models/taxed.sql": "select id, tax * 2 as doubled from {{ ref('orders') }} where id > 0",
            "models/totals.sql": "select {{ total('doubled') }} as total from {{ ref('taxed') }}",
        }
    )
    assert [(one["model"], one["change"]) for one in impact(shop, "--base", "main")["changes"]] == [("taxed", "added")]
    shop.replace("models/taxed.sql", "tax * 2", "tax * 3")
    assert ("totals", "redefined") in [
        (one["model"], one["change"]) for one in impact(shop, "--base", "main")["changes"]
    ]


def test_a_metric_is_affected_only_by_the_columns_that_it_uses(original):
    def consumers(subject):
        return {one["name"] for one in impact(original, subject)["consumers"]}

    assert consumers("stg.tax") == {"sold", "tax_paid", "tax_per_sale", "board"}
    assert consumers("orders.id") == {"sold"}
    assert "sale_count" in consumers("orders.sold_on")
    assert consumers("tax_paid") == {"tax_per_sale", "board"}


def test_macros_metrics_and_exposures_are_subjects(original):
    assert [one["name"] for one in impact(original, "macro:total")["models"]] == ["totals"]
    assert "stg" in original.osmo("lineage", "board", "--upstream").out
    assert "Did you mean 'tax_paid'" in original.osmo("lineage", "metric:tax_payd", status=2).err
    assert "tax_paid  [metric]" in original.osmo("graph", "search", "paid").out


def test_a_source_s_relationships_test_belongs_to_the_source(original):
    assert "raw.payments.order_id" in [one["on"] for one in impact(original, "orders.id")["tests"]]
