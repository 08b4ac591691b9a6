"""What a column inherits, on one project that holds every case of cases/inheritance.yml."""

import json
import re
from pathlib import Path

import pytest
import yaml
from harness import Project
from memory import Memory

CASES = yaml.safe_load((Path(__file__).parent / "cases" / "inheritance.yml").read_text())
FILES = {
    "models/sources.yml": """
        sources:
          - name: raw
            tables:
              - name: people
                columns:
                  - {name: id}
                  - {name: city, description: Where they live.}
                  - {name: age, description: In years., tags: [number]}
                  - {name: email, description: Their address., tags: [PII, contact], meta: {owner: crm}}
                  - {name: signup_date, description: The day they joined., tags: [date]}
                  - {name: status, description: Whether they are a member.}
                  - {name: region, description: Sales region., meta: {owner: crm, unit: code}}
                  - {name: source_code, description: How they found us.}
                  - {name: address_line_1, description: First line.}
                  - {name: note, description: "{{ doc('note') }}"}
                  - {name: born_on, description: Their day of birth., data_type: date}
                  - {name: person_key, description: Identifies each row.}
                  - {name: phone, meta: {contains_pii: true, owner: crm}}
                  - {name: home, description: Their home.}
                  - {name: home.street, description: Street and number., tags: [PII]}
              - name: orders
                columns:
                  - {name: person_id}
                  - {name: order_key, description: The primary key of this table.}
                  - {name: placed_at, description: When it was placed.}
                  - {name: status, description: How far the order has come.}
                  - {name: region, description: The sales region. One of five., meta: {owner: sales, unit: code}}
                  - {name: source_code, description: The till that took it.}
                  - name: amount
                    description: Gross.
                    quote: true
                    data_tests: [not_null]
                    constraints: [{type: not_null}]
                    meta:
                      currency: eur
                      metrics: {total: {type: sum}}
                      dimension: {hidden: true}
                      additional_dimensions: {}
                      metabase.semantic_type: type/Price
                      osmo: {prefix: a_}
                      dbt-osmosis-skip-add-data-types: true
    """,
    "models/docs.md": "{% docs note %}The shop's note.{% enddocs %}",
    "macros/macros.sql": """
        {% macro masked(column) %}{{ return(column if target.name == 'prod' else "'***'") }}{% endmacro %}
        {% macro extra_columns() %}{% if env_var('WITH_AGE', '') %}, age{% endif %}{% endmacro %}
    """,
    "models/passing.sql": "{{ config(materialized='ephemeral') }} select city as town from {{ ref('people_again') }}",
    "models/in_python.py": "def model(dbt, session):\n    return dbt.ref('people_again')\n",
    "seeds/countries.csv": "code,name\nnl,Netherlands\n",
    "seeds/seeds.yml": "seeds: [{name: countries, columns: [{name: code, description: Two letters.}]}]",
    "snapshots/sql_history.sql": """
        {% snapshot sql_history %}
        {{ config(unique_key='id', strategy='check', check_cols='all') }}
        select id, city from {{ source('raw', 'people') }}
        {% endsnapshot %}
    """,
    "snapshots/history.yml": """
        snapshots:
          - name: yaml_history
            relation: source('raw', 'orders')
            config: {unique_key: person_id, strategy: check, check_cols: all}
            columns:
              - name: dbt_valid_to
                description: When it ceased to hold.
    """,
    "dbt_packages/kit/dbt_project.yml": "name: kit\nvars: {text: Set by the kit.}",
    "dbt_packages/kit/models/kit_model.sql": """
        select 1 as plain, 2 as pinned, 3 as shadowed, 4 as rendered, 5 as bare, 6 as kits_var, 7 as from_environment
    """,
    "dbt_packages/kit/models/docs.md": "{% docs note %}Kit's.{% enddocs %}{% docs kit_only %}Only.{% enddocs %}",
    "dbt_packages/kit/models/kit.yml": """
        models:
          - name: kit_model
            columns:
              - {name: plain, description: "{{ doc('kit_only') }}"}
              - {name: pinned, description: "{{ doc('kit', 'note') }}"}
              - {name: shadowed, description: "{{ doc('note') }}"}
              - {name: rendered, description: "{{ var('text', 'The default.') }}"}
              - {name: kits_var, meta: {note: "{{ var('text') }}"}}
              - {name: from_environment, description: "In {{ env_var('KIT_REGION', 'nowhere') }}."}
    """,
}


def jinja(sql):
    sql = re.sub(r"<(people|orders)>", r"{{ source('raw', '\1') }}", sql)
    return re.sub(r"<(\w+)>", r"{{ ref('\1') }}", sql)


def all_files():
    models = {f"models/{name}.sql": jinja(case["sql"]) for name, case in CASES.items() if "sql" in case}
    entries = [{"name": name, **case["entry"]} for name, case in CASES.items() if "entry" in case]
    return FILES | models | {"models/schema.yml": yaml.safe_dump({"models": entries}, sort_keys=False)}


@pytest.fixture(scope="module")
def shop():
    project = Memory(all_files())
    project.summary = project.refactor(verbose=True)
    return project


@pytest.fixture(scope="module")
def on_dbt(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("shop"), all_files())
    project.summary = project.refactor("--verbose").out
    return project


def test_a_project_in_memory_comes_out_as_it_does_on_real_dbt(shop, on_dbt):
    assert shop.schemas() == on_dbt.schemas()


@pytest.mark.parametrize("model", CASES)
def test_case(shop, model):
    readers = {
        "expect": shop.description,
        "tags": lambda column: sorted(shop.tags(column)),
        "meta": shop.meta,
        "keys": lambda column: list(shop.column(column)),
    }
    wanted = {kind: CASES[model][kind] for kind in readers if kind in CASES[model]}
    found = {kind: {name: readers[kind](f"{model}.{name}") for name in names} for kind, names in wanted.items()}
    if "names" in CASES[model]:
        wanted["names"], found["names"] = CASES[model]["names"], list(shop.columns(model))
    assert wanted
    assert found == wanted


def test_snapshots_and_seeds_are_documented_and_ephemerals_are_not(shop):
    assert list(shop.columns("sql_history"))[:3] == ["id", "city", "dbt_scd_id"]
    assert shop.description("yaml_history.status") == "How far the order has come."
    assert list(shop.columns("countries")) == ["code", "name"]
    assert shop.find("passing") == (None, {})


def test_the_summary_names_what_was_left(shop):
    assert re.search(r'union_that_disagrees\.status: "How far .* or "Whether they are a member', shop.summary)
    untraceable = shop.summary.partition("Untraceable")[2]
    assert "in_python" in untraceable
    assert "unparsable" in untraceable


def test_sensitive_data_that_cannot_be_followed_is_never_an_all_clear(on_dbt):
    assert "in_python" in on_dbt.summary.partition("Read sensitive data that osmo cannot follow")[2]
    report = json.loads(on_dbt.osmo("check", "--only", "untraced-sensitive-data", "--format", "json").out)
    assert {finding["name"] for finding in report["findings"]} == {"in_python", "unparsable"}
    assert "`in_python`" in on_dbt.refactor("--dry-run", "--format", "markdown").out


def test_a_second_run_changes_nothing_and_dbt_reads_the_same_words(on_dbt):
    on_dbt.refactor("--check")
    assert not on_dbt.run("git", "status", "--porcelain", "dbt_packages").out
    nodes = on_dbt.manifest()["nodes"]
    for name, column in nodes["model.kit.kit_model"]["columns"].items():
        assert nodes["model.shop.from_package"]["columns"][name]["description"] == column["description"]


def test_a_block_that_the_call_would_not_reach_is_written_out(on_dbt, tmp_path):
    project = on_dbt.copy(tmp_path)
    flag = "flags: {require_ref_searches_node_package_before_root: true}"
    project.write({"dbt_project.yml": project.text("dbt_project.yml") + flag})
    project.run("git", "checkout", "models")
    project.refactor("from_package")
    assert project.description("from_package.shadowed") == "Kit's."


def test_explain_shows_the_chain_and_the_lines_to_edit(on_dbt):
    answer = json.loads(on_dbt.osmo("explain", "past_ephemeral.town", "--format", "json").out)
    assert [hop["column"] for hop in answer["chain"]] == [
        "past_ephemeral.town",
        "passing.town",
        "people_again.city",
        "raw.people.city",
    ]
    assert answer["edit"] == ["models/sources.yml:7"]
    assert "its doc block at models/docs.md:1" in on_dbt.osmo("explain", "doc_call.note").out


@pytest.mark.parametrize(
    ("column", "reason"),
    [
        ("union_that_disagrees.status", "its inputs disagree"),
        ("derived_value.age", "computed here"),
        ("people_again.id", "it comes from raw.people.id, which has none"),
        ("casts.placed_on", "would not be true of it"),
        ("one_of_two_described.city", "no more than half"),
        ("refusing.email", "set not to inherit"),
    ],
)
def test_explain_says_why_a_column_is_blank(on_dbt, column, reason):
    assert reason in on_dbt.osmo("explain", column).out


def test_an_origin_that_is_not_upstream_is_an_error(on_dbt, tmp_path):
    project = on_dbt.copy(tmp_path)
    project.replace("models/schema.yml", "raw.people.age", "raw.orders.amount")
    assert "naming_its_origin.years: origin 'raw.orders.amount'" in project.refactor(status=2).err
