import json

import pytest
from harness import Project

from osmo.checks.runner import GROUPS


def select(*parents, columns="1 as id", config=""):
    calls = [f"source('raw', '{name[4:]}')" if name.startswith("raw.") else f"ref('{name}')" for name in parents]
    tables = ", ".join(f"{{{{ {call} }}}} as t{place}" for place, call in enumerate(calls))
    return f"{{{{ config({config}) }}}}\n" * bool(config) + f"select\n{columns}\nfrom {tables}"


FILES = {
    "models/staging/raw/sources.yml": """
        sources:
          - name: raw
            description: The shop's database.
            tables:
              - name: people
                description: One row a person.
                loaded_at_field: id
                freshness: {warn_after: {count: 1, period: day}}
                columns:
                  - {name: id, description: The person's key.}
                  - {name: email, description: Where mail goes., config: {tags: [pii]}}
              - name: orders
                columns: [{name: id, description: The order's number.}]
    """,
    "models/others.yml": """
        sources:
          - {name: again, schema: raw, tables: [{name: orders, description: The same table.}]}
          - name: built
            description: What this project builds.
            schema: main
            tables: [{name: stg_orders, description: Orders., columns: [{name: id}, {name: invented}]}]
        models:
          - name: stg_orders
            description: Orders.
            data_tests: [{unique: {column_name: id}}]
        exposures:
          - {name: board, type: dashboard, owner: {name: Sales}, depends_on: ["ref('fct_mail')"]}
    """,
    "models/staging/stg_people.sql": select("raw.people", columns="id, email"),
    "models/staging/stg_orders.sql": select("raw.orders", columns="id"),
    "models/staging/stg_twice.sql": select("stg_people", "fct_mail", columns="nowhere"),
    "models/staging/schema.yml": """
        models:
          - name: stg_people
            description: People.
            columns:
              - {name: id, data_tests: [unique, not_null]}
              - {name: email, config: {tags: [pii]}}
              - {name: vanished}
    """,
    "models/marts/fct_mail.sql": select("stg_people", columns="id,\nlower(email) as address,\nmd5(email) as hashed"),
    "models/marts/dim_people.sql": select("stg_people", columns="email", config="access='public'"),
    "models/marts/fct_mixed.sql": select(
        "raw.people", "raw.orders", "stg_people", columns="coalesce(t0.id, t1.id) as id"
    ),
    "models/marts/schema.yml": """
        models:
          - name: fct_mail
            columns:
              - name: hashed
                config: {meta: {osmo: {drop-tags: [pii]}}}
          - name: dim_people
            columns:
              - name: email
                config: {tags: [pii]}
    """,
    "models/marts/wide.sql": select("stg_people", "stg_orders", "int_1", "int_2", "int_3", "int_4", "int_lonely"),
    "models/intermediate/int_1.sql": select("stg_orders"),
    "models/intermediate/int_2.sql": select("int_1", columns="id, nothing"),
    "models/intermediate/int_3.sql": select("int_2", columns="id, rowid as place"),
    "models/intermediate/int_4.sql": select("int_3"),
    "models/int_lonely.sql": "select 1 as id from elsewhere.things",
    "dbt_packages/lent/dbt_project.yml": "name: lent",
    "dbt_packages/lent/models/borrowed.sql": "select 1 as id",
}
EXPECTED = {
    "untagged-sensitive-column": "fct_mail.address",
    "sensitive-in-public-model": "dim_people.email",
    "sensitive-in-exposure": "fct_mail.address",
    "missing-column": "stg_people.vanished",
    "missing-input": "int_2 stg_twice",
    "inputs-disagree": "fct_mixed.id",
    "seam-drift": "built.stg_orders.invented",
    "wrong-copy": "",
    "low-test-coverage": "shop",
    "no-primary-key-test": "stg_orders stg_twice fct_mail dim_people fct_mixed wide int_1 int_2 int_3 int_4 int_lonely",
    "no-source-freshness": "raw.orders again.orders built.stg_orders",
    "direct-join-to-source": "fct_mixed",
    "later-layer-reads-source": "fct_mixed",
    "duplicate-source": "raw.orders again.orders",
    "hard-coded-table": "int_lonely",
    "model-fanout": "stg_people",
    "multiple-sources": "fct_mixed",
    "rejoined-upstream": "stg_twice wide",
    "no-parents": "int_lonely",
    "source-fanout": "raw.people raw.orders",
    "staging-reads-staging": "stg_twice",
    "staging-reads-later-layer": "stg_twice",
    "unused-source": "again.orders built.stg_orders",
    "too-many-joins": "wide",
    "low-documentation-coverage": "shop",
    "undocumented-model": "stg_twice fct_mail dim_people fct_mixed wide int_1 int_2 int_3 int_4 int_lonely",
    "undocumented-source": "again.orders",
    "undocumented-source-table": "raw.orders",
    "model-name": "wide",
    "model-folder": "int_lonely",
    "source-folder": "again.orders built.stg_orders",
    "test-folder": "stg_orders",
    "long-view-chain": "int_4 wide",
    "exposure-on-view": "fct_mail",
    "public-without-contract": "dim_people",
    "public-undocumented": "dim_people",
    "exposure-on-private-model": "fct_mail",
}
PLUGIN = '''
    from osmo.checks.rule import rule
    from osmo.checks.survey import models
    from osmo.plugins import hookimpl

    @rule("governance", "error", models)
    def no_owner(survey, node):
        """Someone must answer for each model."""
        if node.name == "wide":
            yield "has no owner:\\n100%"

    @hookimpl
    def osmo_rules():
        return [no_owner]
'''


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    top = Project(tmp_path_factory.mktemp("check"))
    Project.create(top.root / "dbt, here", FILES, repository=False).osmo("check", status=1)
    top.run("git", "init", "-q", "-b", "main")
    top.commit()
    return top


@pytest.fixture
def project(original, tmp_path):
    return Project(original.copy(tmp_path).root / "dbt, here")


@pytest.fixture(scope="module")
def report(original):
    # Naming the groups keeps the conventions that this project ignores from being summed up.
    return checked(Project(original.root / "dbt, here"), *(f"--only={group}" for group in GROUPS))


def checked(project, *arguments, status=None, **options):
    return json.loads(project.osmo("check", "--format", "json", *arguments, status=status, **options).out)


def names(report, rule):
    return {finding["name"] for finding in report["findings"] if finding["rule"] == rule}


@pytest.mark.parametrize("rule", EXPECTED)
def test_each_rule_finds_what_it_should_and_no_more(report, rule):
    assert names(report, rule) == set(EXPECTED[rule].split())
    assert report["checked"][rule]


def test_a_blank_column_is_reported_only_where_it_starts(report):
    assert "int_1.id" in names(report, "undocumented-column")
    assert "int_2.id" not in names(report, "undocumented-column")


def test_findings_point_at_their_lines(report):
    places = {(one["rule"], one["name"]): (one["file"], one["line"]) for one in report["findings"]}
    assert places["missing-column", "stg_people.vanished"] == ("models/staging/schema.yml", 7)
    assert places["missing-input", "int_2"] == ("models/intermediate/int_2.sql", 2)
    assert places["undocumented-model", "dim_people"] == ("models/marts/schema.yml", 6)
    assert places["low-test-coverage", "shop"] == ("dbt_project.yml", 1)


def test_text_puts_errors_first_and_shows_a_few_of_each(project):
    brief, full = project.osmo("check", status=1).out, project.osmo("check", "-v", status=1).out
    assert brief.startswith("error: untagged-sensitive-column (1)")
    assert "fct_mail.address holds pii data from raw.people.email, but lacks the tag" in brief
    assert "Advice: undocumented-column" in brief and "advice: undocumented-column" in full
    assert "shop does not follow this convention: 10 findings" in brief
    assert brief.splitlines()[-1].startswith("5 errors, ")


def test_exit_code(project):
    project.osmo("check", "--skip", "lineage")
    project.osmo("check", "--skip", "lineage", "--fail-on", "warning", status=1)
    project.osmo("check", "--fail-on", "never", "--fail-under", "10")
    assert "under 90%" in project.osmo("check", "--fail-on", "never", "--fail-under", "90", status=1).out


def test_selection_and_only(project):
    found = checked(project, "int_2", "--only", "lineage,undocumented-model")["findings"]
    assert {(one["rule"], one["name"]) for one in found} == {
        ("missing-input", "int_2"),
        ("undocumented-model", "int_2"),
    }


def test_skips_add_up_from_project_to_column_and_limits_are_settings(project):
    project.write({"osmo.yml": "skip-rules: [structure, undocumented-modle]\nmax-parents: 7"})
    folder = "models:\n  shop:\n    marts:\n      +meta: {osmo: {skip-rules: [undocumented-model]}}\n"
    project.write({"dbt_project.yml": project.text("dbt_project.yml") + folder})
    own = "    config: {meta: {osmo: {skip-rules: [governance]}}}\n"
    project.replace("models/marts/schema.yml", "  - name: dim_people\n", f"  - name: dim_people\n{own}")
    project.replace("models/marts/schema.yml", "{tags: [pii]}", "{tags: [pii], meta: {osmo: {skip-rules: lineage}}}")
    done = project.osmo("check", "--format", "json", status=1)
    report = json.loads(done.out)
    assert "'undocumented-modle' is not a rule or group. Did you mean 'undocumented-model'?" in done.err
    assert "model-name" not in report["checked"]
    assert not names(report, "too-many-joins") | names(report, "public-without-contract")
    assert not names(report, "sensitive-in-public-model")
    assert names(report, "undocumented-model") == {"stg_twice", "int_1", "int_2", "int_3", "int_4", "int_lonely"}


def test_a_misspelt_flag_is_refused(project):
    assert "Did you mean 'modelling'?" in project.osmo("check", "--skip", "modeling", status=2).err


def test_a_plugins_rule_as_a_github_annotation(project):
    project.write(
        {
            "../site/house_rules.py": PLUGIN,
            "../site/house-1.dist-info/METADATA": "Name: house\nVersion: 1\n",
            "../site/house-1.dist-info/entry_points.txt": "[osmo]\nhouse = house_rules\n",
        }
    )
    env = {"PYTHONPATH": str(project.root.parent / "site")}
    assert "Someone must answer for each model." in project.osmo("check", "--list-rules", env=env).out
    lines = project.osmo("check", "--format", "github", "--only", "no-owner", env=env, status=1).out.splitlines()
    assert lines[0] == "::error file=dbt%2C here/models/marts/wide.sql,line=1,title=no-owner::wide has no owner: 100%25"


def test_base_fails_only_on_what_is_new_whatever_moved(project):
    project.run("git", "switch", "-qc", "work")
    project.write({"models/staging/schema.yml": "# Moved\n\n\n" + project.text("models/staging/schema.yml")})
    project.write({"models/marts/wider.sql": project.text("models/marts/wide.sql"), "models/marts/wide.sql": None})
    project.commit()
    assert checked(project, "--base", "main", "--fail-on", "advice", status=0)["findings"] == []
    project.replace("models/marts/fct_mail.sql", "id,", "id, upper(email) as shouted,")
    found = checked(project, "--base", "main", status=1)
    assert names(found, "untagged-sensitive-column") == {"fct_mail.shouted"}
    assert found["at_base"] > 50


def test_a_key_counts_wherever_its_tests_and_constraints_are_declared(tmp_path):
    schema = """
        models:
          - name: mixed
            data_tests: [{unique: {arguments: {column_name: id}}}]
            columns: [{name: id, data_tests: [not_null]}]
          - name: constrained
            constraints: [{type: unique, columns: [id]}]
            columns: [{name: id, constraints: [{type: not_null}]}]
          - name: apart
            data_tests: [{unique: {arguments: {column_name: id}}}, {not_null: {arguments: {column_name: code}}}]
    """
    files = {f"models/{name}.sql": "select 1 as id, 2 as code" for name in ("mixed", "constrained", "apart")}
    project = Project.create(tmp_path, files | {"models/schema.yml": schema})
    assert [finding["name"] for finding in checked(project, "--only", "no-primary-key-test")["findings"]] == ["apart"]
