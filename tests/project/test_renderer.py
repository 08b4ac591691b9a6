"""osmo's rendering of Jinja, beside dbt's own."""

import os
from pathlib import Path

import pytest
import yaml
from harness import Project

from osmo.cache import Cache
from osmo.compile.compiler import Compiler
from osmo.files import FileTree
from osmo.project.config import read_config
from osmo.project.listing import list_files
from osmo.project.manifest_json import read_manifest
from osmo.project.project import Project as LoadedProject
from osmo.project.schemas import read_schemas
from osmo.project.snapshot import Snapshot, file_digests

CASES = yaml.safe_load((Path(__file__).parent / "cases" / "jinja.yml").read_text())
CONFIG = """
    vars: {size: 5, computed: "{{ 1 + 1 }}"}
    quoting: {database: false}
    dispatch: [{macro_namespace: kit, search_order: [shop, kit]}]
"""
TYPES = {"id": "INTEGER", "Name": "VARCHAR", "price": "DECIMAL(9,2)"}
TABLES = f"create table raw.shops ({', '.join(map(' '.join, TYPES.items()))})"
FILES = {
    "models/people.sql": "select 1 as id",
    "models/people.yml": """
        models:
          - name: people
            columns:
              - {name: id, description: TODO, data_type: string, meta: {a: 1, b: 1}, config: {meta: {b: 2}}}
              - {name: Other, quote: true, meta: {when: "{{ 1 + 1 }}"}}
    """,
    "models/sources.yml": "sources: [{name: raw, tables: [{name: shops}]}]",
    "macros/macros.sql": """
        {% macro doubled(items) %}{{ return(items + items) }}{% endmacro %}
        {% macro factorial(n) %}{{ return(n * factorial(n - 1) if n else 1) }}{% endmacro %}
        {% macro either(switch) %}{% if switch %}1{% else %}2{% endif %}{% endmacro %}
        {% macro default__greeting() %}'from the root'{% endmacro %}
    """,
    "packages.yml": "packages: [{local: dbt_packages/kit}]",
    "dbt_packages/kit/dbt_project.yml": "name: kit\nvars: {size: 7}",
    "dbt_packages/kit/macros/kit.sql": """
        {% macro greeting() %}{{ adapter.dispatch('greeting', 'kit')() }}{% endmacro %}
        {% macro duckdb__greeting() %}'from the kit'{% endmacro %}
        {% macro farewell() %}{{ adapter.dispatch('farewell', 'kit')() }}{% endmacro %}
        {% macro default__farewell() %}'for any'{% endmacro %}
        {% macro duckdb__farewell() %}'for DuckDB'{% endmacro %}
        {% macro size() %}{{ var('size') }}{% endmacro %}
    """,
    **{f"models/{name}.sql": case["sql"] for name, case in CASES.items()},
}


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("jinja"), FILES, config=CONFIG, tables=TABLES, repository=False)
    project.dbt("compile")
    manifest = read_manifest(project.root / "target/manifest.json")
    tree = FileTree(project.root)
    listing = list_files(tree, read_config(tree))
    snapshot = Snapshot(listing, profiles=tree.read("profiles.yml"), environment=os.environ)
    schemas = read_schemas(listing, file_digests(listing, Cache()), Cache())
    return manifest.nodes, Compiler(LoadedProject(snapshot, schemas, manifest)).renderer


@pytest.mark.parametrize("name", CASES)
def test_it_gives_dbts_sql_or_none(compiled, name):
    nodes, renderer = compiled
    node = nodes[f"model.shop.{name}"]
    rendered = renderer.render(node, lambda relation: list(TYPES.items()))
    exact = rendered.sql if rendered and rendered.is_exact else None
    assert exact == (None if CASES[name].get("only_dbt") else node.compiled_code)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "branches" in case])
def test_it_finds_each_branch_and_no_other(compiled, name):
    nodes, renderer = compiled
    found, is_complete = renderer.branches(nodes[f"model.shop.{name}"], lambda relation: ())
    assert sorted(sql.strip() for sql in found) == CASES[name]["branches"]
    assert is_complete
