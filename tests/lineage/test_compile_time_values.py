"""Models whose SQL depends on a value that only dbt has, with dbt's own macros for queries and date spines."""

import json

import pytest
from harness import Project

VALUES = "{% set values = run_query('select email from ' ~ ref('people')).columns[0].values() if execute else [] %}"
PEOPLE = "{{ ref('people') }}"
EACH = "{% for value in values %}"
# For each model: its SQL after VALUES, then the inputs of each of its columns. None is a column that is not traced.
CASES = {
    "filtered": (
        f"select id, email from {PEOPLE} where email in ({EACH}'{{{{ value }}}}',{{% endfor %}} '')",
        {"id": ["id"], "email": ["email"]},
    ),
    "bare_filter": (f"select id from {PEOPLE} where id > {{{{ values[0] }}}}", {"id": ["id"]}),
    "spine": ("{{ dbt.date_spine('day', \"date '2020-01-01'\", 'current_date') }}", {"date_day": []}),
    "pivoted": (f"select id {EACH}, email as is_{{{{ value }}}}{{% endfor %}} from {PEOPLE}", {"id": ["id"]}),
    "read_back": (
        f"with wide as (select * {EACH}, 1 as is_{{{{ value }}}}{{% endfor %}} from {PEOPLE}) select is_vip from wide",
        {"is_vip": None},
    ),
    "numbered": (f"select id {EACH}, email as e{{{{ loop.index }}}}{{% endfor %}} from {PEOPLE}", {"id": ["id"]}),
    "chosen": (f"select id, {{{{ values[0] }}}} as picked from {PEOPLE}", {"id": ["id"], "picked": None}),
    "copied": (f"select id, '{{{{ values[0] }}}}' as leaked from {PEOPLE}", {"id": ["id"], "leaked": None}),
    "counted": (
        f"{{% set n = values | length %}} select id, {{{{ 'email' if n > 5 else 'id' }}}} as either from {PEOPLE}",
        {"id": ["id"], "either": None},
    ),
    "collected": (
        f"{{% set seen = [] %}}{EACH}{{% do seen.append(value | lower) %}}{{% endfor %}}"
        f"select id {{% if 'vip' in seen %}}, email{{% endif %}} from {PEOPLE}",
        {"id": ["id"]},
    ),
    "compared": (f"select id {{% if 'vip' in values %}}, email{{% endif %}} from {PEOPLE}", {}),
    "elsewhere": (f"select * from {PEOPLE} union all select * from raw.{{{{ values[0] }}}}", {}),
}
FIXED = ("filtered", "bare_filter", "spine", "chosen", "copied", "counted", "read_back")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {f"models/{name}.sql": VALUES + sql for name, (sql, _) in CASES.items()}
    files["models/people.sql"] = "select 1 as id, 'a' as email"
    entries = [{"name": name, "columns": [{"name": "old"}]} for name in CASES]
    entries.append({"name": "people", "columns": [{"name": "email", "config": {"tags": ["pii"]}}]})
    project = Project.create(
        tmp_path_factory.mktemp("values"), files | {"models/a.yml": json.dumps({"models": entries})}
    )
    project.summary = project.refactor("--verbose").out
    return project


@pytest.mark.parametrize("model", CASES)
def test_only_what_no_result_can_change_is_traced(project, model):
    expected = CASES[model][1]
    assert project.columns(model).keys() == expected.keys() | (set() if model in FIXED else {"old"})
    for column, inputs in expected.items():
        answer = json.loads(project.osmo("lineage", f"{model}.{column}", "--upstream", "--format=json").out)
        assert [one["name"] for one in answer["upstream"]] == [f"people.{name}" for name in inputs or ()]
        assert (f"{model}.{column}: its value is decided only" in project.summary) == (inputs is None)


def test_sensitive_data_that_a_result_may_carry_is_reported(project):
    findings = json.loads(project.osmo("check", "--only=untraced-sensitive-data", "--format=json", status=None).out)
    reported = {one["name"] for one in findings["findings"]}
    assert reported >= CASES.keys() - {"filtered", "bare_filter", "spine"} and "filtered" not in reported
