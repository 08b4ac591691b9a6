"""dbt 2 is only a command, and one that writes into the project that it is given."""

import json

import pytest
from harness import Project

pytestmark = pytest.mark.parametrize("platform", ["dbt-2"], indirect=True)
FILES = {
    "packages.yml": "packages: [{local: tools}]",
    "tools/dbt_project.yml": "name: tools",
    "tools/models/shared.sql": "select 1 as one",
    "tools/macros/loud.sql": "{% macro loud(name) %}upper({{ name }}) as {{ name }}{% endmacro %}",
    "seeds/people.csv": "id,email\n1,a@example.com\n",
    "models/staged.sql": "select id, {{ tools.loud('email') }}, one from {{ ref('people') }}, {{ ref('shared') }}",
    "seeds/schema.yml": """
        seeds:
          - name: people
            columns:
              - {name: email, description: Where to write., config: {tags: [pii]}}
        """,
}
OLD_STYLE = """
    sources:
      - name: raw
        meta: {owner: crm}  # Ask before changing.
        tags: [landed]
        tables:
          - name: hits
            tags: [large]
            columns:
              - name: address
                tags: [pii]
    models:
      - name: staged
        meta: {owner: marts}
        config:
          meta: {tier: 1}
        columns:
          - name: email
            meta: {owner: crm}
          - name: dropped
            description: Kept for this text.
            tags: [old]
      - name: deleted
        description: Kept for this text.
        meta: {owner: marts}
    exposures:
      - name: board
        type: dashboard
        owner: {name: Analytics}
        tags: [weekly]
    """


@pytest.fixture
def project(platform, tmp_path):
    project = Project.create(tmp_path, FILES)
    project.dbt("build", env=platform.env)
    project.write({".gitignore": "target/\n", "package-lock.yml": None})
    project.commit()
    return project


def changed(project):
    status = project.run("git", "status", "--porcelain", "--ignored").out.splitlines()
    return [line for line in status if line[3:] not in ("target/", ".osmo_cache/")]


@pytest.mark.parametrize("flags", [("--offline",), ()])
def test_a_dry_run_writes_nothing_into_the_project(project, platform, flags):
    diff = project.refactor_online("--dry-run", *flags, env=platform.env).out
    assert "+        description: Where to write." in diff and "+      - name: one" in diff
    assert changed(project) == []


def test_packages_are_never_installed(platform, tmp_path):
    project = Project.create(tmp_path, FILES)
    assert "Run `dbt deps`" in project.refactor("--dry-run", env=platform.env, status=2).err
    assert changed(project) == []


def test_a_failed_catalog_is_reported_and_replaces_no_good_one(project, platform):
    project.refactor_online("people", env=platform.env)
    (project.root / "warehouse.duckdb").write_text("not a database")
    assert "The warehouse was not read" in project.refactor_online("people", env=platform.env).err
    project.dbt("parse", "--write-catalog", env=platform.env)
    assert "catalog.json is incomplete" in project.refactor(env=platform.env).err
    assert project.column("staged.email")["data_type"] == "VARCHAR"


def test_fusion_compat_mends_a_project_that_dbt_2_refuses(project, platform):
    project.write({"models/old.yml": OLD_STYLE})
    project.dbt("parse", env=platform.env, status=1)
    assert "Run `osmo yaml refactor --fusion-compat`" in project.refactor("--dry-run", env=platform.env).err
    project.refactor("--fusion-compat", env=platform.env)
    project.dbt("parse", env=platform.env)
    manifest = json.loads(project.text("target/manifest.json"))
    assert manifest["nodes"]["model.shop.staged"]["config"]["meta"] == {"owner": "marts", "tier": 1}
    assert manifest["sources"]["source.shop.raw.hits"]["columns"]["address"]["tags"] == ["pii"]
    assert "# Ask before changing." in project.text("models/old.yml")
    assert "refuses" not in project.refactor("--fusion-compat", "--check", env=platform.env).err


def test_an_error_names_its_cause_and_the_users_file(project, platform):
    project.write({"models/broken.sql": "select 1 from {{ ref('nowhere') }}"})
    error = project.refactor(env=platform.env | {"RUST_BACKTRACE": "1"}, status=2).err.splitlines()[-1]
    assert "'nowhere'" in error and "(models/broken.sql:1:" in error and "<unknown>" not in error


def test_the_base_is_parsed_too(project, platform):
    project.branch()
    project.replace("models/staged.sql", "id, ", "")
    report = project.refactor("--dry-run", "--format=markdown", "--base=main", env=platform.env)
    assert "`staged.id` | removed" in report.out and "cannot parse" not in report.err
