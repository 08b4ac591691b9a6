"""What dbt would refuse after `stg.tax` is dropped, and what it would not."""

import pytest
from memory import Memory

BASE = {
    "models/stg.sql": "select 1 as id, 2 as tax",
    "models/rates.sql": "select 1 as id, 3 as share",
    "macros/dbt.sql": "{% macro is_incremental() %}{{ return(false) }}{% endmacro %}",
}
STG, RATES = "{{ ref('stg') }}", "{{ ref('rates') }}"
READS, NAMES = "reads stg.tax, which does not exist", "but there is no such column"


def entry(text):
    return {"models/_schema.yml": f"models:\n  - name: stg\n    {text}\n"}


CASES = {
    "a filter": ({"models/one.sql": f"select id\nfrom {STG}\nwhere tax > 0"}, [f"models/one.sql:3: one {READS}"]),
    "a column that a CTE drops": (
        {"models/one.sql": f"with a as (select id, tax from {STG}) select id from a"},
        [f"models/one.sql:1: one {READS}"],
    ),
    "a name with no table in a join's filter": (
        {"models/one.sql": f"select share from {STG} join {RATES} using (id) where tax > 0"},
        ["models/one.sql:1: one reads tax, which does not exist"],
    ),
    "behind a star": (
        {"models/one.sql": f"select * from {STG}", "models/two.sql": "select tax from {{ ref('one') }}"},
        ["models/two.sql:1: two reads one.tax, which does not exist"],
    ),
    "an incremental run": (
        {"models/one.sql": f"select id from {STG}\n{{% if is_incremental() %}}where tax > 0{{% endif %}}"},
        [f"models/one.sql:2: one {READS}"],
    ),
    "a var's branch": (
        {"models/one.sql": f"select id {{% if var('more', false) %}}, tax{{% endif %}} from {STG}"},
        [f"models/one.sql:1: one {READS}"],
    ),
    "another warehouse's branch, with its keywords": (
        {
            "models/one.sql": "select {% if target.type == 'bigquery' %}tax + date_diff(id, id, DAY)"
            f"{{% else %}}id{{% endif %}} as paid from {STG}"
        },
        [f"models/one.sql:1: one {READS}"],
    ),
    "a singular test and an analysis": (
        {"tests/t.sql": f"-- tax\nselect * from {STG} where tax < 0", "analyses/a.sql": f"select tax from {STG}"},
        [f"tests/t.sql:2: test t {READS}", f"analyses/a.sql:1: analysis a {READS}"],
    ),
    "a test's where": (
        entry("columns: [{name: id, tests: [{unique: {config: {where: tax > 0}}}]}]"),
        [f"models/_schema.yml:3: test unique on stg.id names stg.tax in where, {NAMES}"],
    ),
    "a value that is spelt like it": (entry("columns: [{name: id, tests: [{accepted_values: {values: [tax]}}]}]"), []),
    "a custom test's argument": (
        entry("tests: [{above: {low: tax}}]")
        | {"macros/t.sql": "{% test above(model, low) %}select * from {{ model }} where {{ low }} < 0{% endtest %}"},
        [f"models/_schema.yml:3: test above on stg {READS}"],
    ),
    "a custom test that was first used with a text or a number": (
        entry(
            "tests: [{equals: {value: paid}}, {equals: {value: '0', quote: false}},"
            " {equals: {value: tax, quote: false}}]"
        )
        | {
            "macros/t.sql": "{% test equals(model, value, quote=true) %}select * from {{ model }} where id = "
            "{% if quote %}'{{ value }}'{% else %}{{ value }}{% endif %}{% endtest %}"
        },
        [f"models/_schema.yml:3: test equals on stg {READS}"],
    ),
    "another model's relationships test": (
        {"models/_s.yml": "models: [{name: rates, tests: [{relationships: {to: ref('stg'), field: tax}}]}]"},
        [f"models/_s.yml:1: test relationships on rates names stg.tax in field, {NAMES}"],
    ),
    "a snapshot's check_cols": (
        {"snapshots/s.yml": "snapshots: [{name: history, relation: ref('stg'), config: {check_cols: [tax]}}]"},
        [f"snapshots/s.yml:1: snapshot history names history.tax in check_cols, {NAMES}"],
    ),
    "an incremental model's key": (
        {"models/one.sql": f"{{{{ config(materialized='incremental',\nunique_key='tax') }}}} select * from {STG}"},
        [f"models/one.sql:2: one names one.tax in unique_key, {NAMES}"],
    ),
    "a key that a view ignores": ({"models/one.sql": f"{{{{ config(unique_key='tax') }}}} select * from {STG}"}, []),
    "a contract": (
        entry(
            "config: {contract: {enforced: true}}\n"
            "    columns: [{name: id, data_type: int}, {name: tax, data_type: int}]"
        ),
        ["models/_schema.yml:4: stg does not give the column tax, which its contract has"],
    ),
    "a unit test": (
        {"models/_u.yml": "unit_tests: [{name: u, model: rates, given: [{input: ref('stg'), rows: [{tax: 1}]}]}]"},
        [f"models/_u.yml:1: unit test u names stg.tax in given, {NAMES}"],
    ),
    "a measure": (
        {"models/_m.yml": "semantic_models: [{name: s, model: ref('stg'), measures: [{name: m, expr: tax * 2}]}]"},
        [f"models/_m.yml:1: semantic model s names stg.tax in m, {NAMES}"],
    ),
    "lightdash": (
        entry("meta: {metrics: {a: {sql: '${tax}'}, b: {sql: '${a} + ${id}'}}}"),
        [f"models/_schema.yml:3: stg names stg.tax in meta, {NAMES}"],
    ),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_a_dropped_column(files, expected):
    project = Memory(BASE | files)
    assert project.breaks() == []
    project.write({"models/stg.sql": "select 1 as id"})
    assert project.breaks() == expected
    found = [one for one in project.check().findings if one.severity == "error" and one.rule != "missing-column"]
    errors = {(one.file.rpartition("shop/")[2], one.line) for one in found}
    assert errors == {(line.split(":")[0], int(line.split(":")[1])) for line in expected}


def test_a_snapshot_s_old_table_does_not_hide_a_dropped_column():
    files = BASE | CASES["a snapshot's check_cols"][0] | {"models/stg.sql": "select 1 as id"}
    assert len(Memory(files, catalog={"history": {"id": "int", "tax": "int"}}).breaks()) == 1


def test_a_column_that_a_contract_lacks():
    project = Memory(BASE | entry("config: {contract: {enforced: true}}\n    columns: [{name: id}]"))
    assert [line.partition(": ")[2] for line in project.breaks()] == [
        "stg gives the column tax, which its contract lacks",
        "stg has no data_type for id in its contract",
    ]


def test_sql_counts_as_unparsable_only_if_it_parsed_before():
    project = Memory(BASE | {"models/odd.sql": "select (("})
    project.write({"models/stg.sql": "select 1 as id,\n(2 as tax", "models/odd.sql": "select ((("})
    (line,) = project.breaks()
    assert line.startswith("models/stg.sql:2: stg no longer parses")


def test_a_test_whose_model_is_gone():
    project = Memory(BASE | entry("tests: [{relationships: {to: ref('gone'), field: id}}]"))
    assert project.breaks() == ["models/_schema.yml:3: test relationships on stg refers to gone, which does not exist"]


def test_a_linked_source_s_old_table_does_not_hide_a_dropped_column():
    files = {
        "models/_sources.yml": "sources: [{name: main, tables: [{name: stg}]}]",
        "models/copy.sql": "select * from {{ source('main', 'stg') }}",
        "models/sums.sql": "select sum(tax) as total, max(loaded_at) as last from {{ ref('copy') }}",
    }
    project = Memory(BASE | files, catalog={"main.stg": {"id": "int", "tax": "int", "loaded_at": "date"}})
    assert project.breaks() == []
    project.write({"models/stg.sql": "select 1 as id"})
    assert project.breaks() == ["models/sums.sql:1: sums reads copy.tax, which does not exist"]
