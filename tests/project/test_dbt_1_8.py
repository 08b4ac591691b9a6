"""The oldest dbt that osmo supports, in a virtualenv of its own."""

import json
import sys

import pytest
from environments import with_dbt
from harness import Project

FILES = {
    "macros/star.sql": """
        {% macro star(relation) %}
          {{ adapter.get_columns_in_relation(relation) | map(attribute='name') | join(', ') }}
        {% endmacro %}
        """,
    "models/people.sql": "select {{ star(source('raw', 'users')) }} from {{ source('raw', 'users') }}",
    "models/sources.yml": """
        version: 2
        sources:
          - name: raw
            tables:
              - name: users
                columns:
                  - {name: email, description: Where to write., tags: [pii], meta: {owner: crm}}
        """,
}


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="dbt-core 1.8 needs Python 3.12 or earlier")
def test_tags_and_meta_go_where_dbt_1_8_reads_them(tmp_path):
    old_dbt = with_dbt("dbt-1.8")
    project = Project.create(tmp_path, FILES, tables="create table raw.users (user_id int, email text)")
    assert "was not read" not in project.refactor_online(env=old_dbt).err
    assert list(project.columns("people")) == ["user_id", "email"]
    assert "config" not in project.column("people.email")
    project.dbt("parse", env=old_dbt)
    manifest = json.loads(project.text("target/manifest.json"))
    email = manifest["nodes"]["model.shop.people"]["columns"]["email"]
    assert manifest["metadata"]["dbt_version"].startswith("1.8.")
    assert (email["description"], email["tags"], email["meta"]) == ("Where to write.", ["pii"], {"owner": "crm"})
