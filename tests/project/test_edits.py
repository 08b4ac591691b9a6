"""Edits that osmo takes into a manifest by itself, beside what dbt's parser makes of them."""

import os
from pathlib import Path

import pytest
import yaml
from harness import ENVIRONMENT, Project

import osmo
from osmo.cache import Cache
from osmo.compile.edits import Edits
from osmo.files import FileTree
from osmo.project.config import read_config
from osmo.project.listing import list_files
from osmo.project.manifest_json import read_manifest
from osmo.project.snapshot import Snapshot

CASES = yaml.safe_load((Path(__file__).parent / "cases" / "edits.yml").read_text())
FILES = {
    "macros/macros.sql": """
        {% macro wanted() %}the_id{% endmacro %}
        {% macro key() %}the_key{% endmacro %}
        {% macro kind() %}{{ return('view') }}{% endmacro %}
        {% macro is_on() %}{{ return(false) }}{% endmacro %}
        {% macro audit() %}select 1 from {{ ref('shops') }}{% endmacro %}
        {% macro ending() %}_suffix{% endmacro %}
        {% macro generate_alias_name(name, node) %}{{ node.name }}{{ ending() }}{% endmacro %}
    """,
    "macros/spare.sql": "{% macro spare() %}{% endmacro %}",
    "models/people.sql": "select 1 as id",
    "models/shops.sql": "select 1 as id",
    "models/secret.sql": "{{ config(group='crm', access='private') }} select 1 as id",
    "models/off.sql": "{{ config(enabled=is_on()) }} select 1",
    "models/report.sql": "{{ config(tags='daily',materialized=kind())}} select {{ wanted() }} from {{ ref('people') }}",
    "models/hooked.sql": "{{ config(post_hook='{{ audit() }}') }} select 1 from {{ ref('shops') }}",
    "models/schema.yml": "{sources: [{name: raw, tables: [{name: towns}]}], groups: [{name: crm, owner: {name: CRM}}]}",
    "snapshots/history.sql": """
        {% snapshot history %}
        {{ config(unique_key='id', strategy='check', check_cols='all') }} select {{ key() }} from {{ ref('people') }}
        {% endsnapshot %}
    """,
}


def parsed(project):
    project.dbt("parse")
    return read_manifest(project.root / "target/manifest.json")


def facts(manifest):
    nodes = manifest.nodes.values()
    return {node.id: (node.raw_code, node.parents, node.config, node.relation_name, node.uses) for node in nodes}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("edits"), FILES, repository=False)
    return project, parsed(project)


@pytest.mark.parametrize("name", CASES)
def test_it_gives_dbts_nodes_or_none(original, tmp_path, name):
    project, edits = original[0].copy(tmp_path), dict(CASES[name])
    only_dbt = edits.pop("only_dbt", False)
    for path, edit in edits.items():
        project.replace(path, *edit) if isinstance(edit, list) else project.write({path: edit})
    tree = FileTree(project.root)
    manifest = Edits(original[1], Snapshot(list_files(tree, read_config(tree))), Cache(), edits).manifest()
    assert (manifest and facts(manifest)) == (None if only_dbt else facts(parsed(project)))


def test_the_workers_shortcuts_change_nothing_in_dbts_parse(original, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(ENVIRONMENT))
    with osmo.open(Project.create(tmp_path, FILES).root) as workspace:
        manifest = workspace._projects().main.manifest
    assert (facts(manifest), manifest.details()) == (facts(original[1]), original[1].details())
