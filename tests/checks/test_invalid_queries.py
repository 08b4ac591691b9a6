"""What the warehouse would refuse once `stg` gains a column that `rates` has. DuckDB confirms each case."""

import duckdb
import pytest
from memory import Memory

STG, RATES = "select 1 as id, 2 as tax", "select 1 as id, 3 as rate"
WIDER = f"{STG}, 4 as rate"
AMBIGUOUS = "reads rate without saying which of 2 tables it is from"
CASES = {
    "select rate from @stg join @rates using (id)": AMBIGUOUS,
    "select tax from @stg join @rates using (id) where rate > 0": AMBIGUOUS,
    "select tax from @stg as a join @rates as b on a.tax = rate": AMBIGUOUS,
    "with a as (select * from @stg), b as (select rate from a, @rates) select 1 as one from b": AMBIGUOUS,
    "select * from @stg union all select * from @rates": "has 3 columns on one side of `union`, and 2 on the other",
    "select * from @rates except select * from @stg": "has 2 columns on one side of `except`, and 3 on the other",
    "select b.rate from @stg join @rates as b using (id) order by rate": "",
    "select rate from @stg natural join @rates": "",
    "select rate from @rates semi join @stg using (id)": "",
    "select (select max(rate) from @rates) as top from @stg": "",
    "select list_transform([1], lambda rate: rate) as ones from @stg join @rates using (id)": "",
    "select * from @stg union all by name select * from @rates": "",
    "select id, tax from @stg union all by name select 1 as extra union all select 1, 2, 3": "",
}


def with_refs(sql):
    return sql.replace("@stg", "{{ ref('stg') }}").replace("@rates", "{{ ref('rates') }}")


def is_valid(sql, stg):
    with duckdb.connect() as warehouse:
        warehouse.execute(f"create view stg as {stg}; create view rates as {RATES}")
        try:
            return bool(warehouse.execute(sql.replace("@", "")))
        except duckdb.BinderException:
            return False


@pytest.mark.parametrize(("sql", "message"), CASES.items())
def test_a_new_column(sql, message):
    assert is_valid(sql, STG) and is_valid(sql, WIDER) == (not message)
    files = {"models/one.sql": f"-- rate, union\n{with_refs(sql)}", "tests/t.sql": with_refs(sql)}
    project = Memory({"models/stg.sql": STG, "models/rates.sql": RATES} | files)
    assert project.breaks() == []
    project.write({"models/stg.sql": WIDER})
    assert project.breaks() == [f"models/one.sql:2: one {message}", f"tests/t.sql:1: test t {message}"] * bool(message)
    assert [one.name for one in project.check().findings if one.rule == "invalid-query"] == ["one"] * bool(message)


@pytest.mark.parametrize("sql", [sql for sql, message in CASES.items() if message])
def test_a_source_s_yaml_may_be_out_of_date(sql):
    columns = "[{name: id}, {name: tax}, {name: rate}]"
    files = {
        "models/_sources.yml": f"sources: [{{name: raw, tables: [{{name: stg, columns: {columns}}}]}}]",
        "models/stg.sql": "select * from {{ source('raw', 'stg') }}",
    }
    assert Memory(files | {"models/rates.sql": RATES, "models/one.sql": with_refs(sql)}).breaks() == []
