"""No credential reaches YAML, a cache or the output."""

import shutil

import pytest
from harness import Project

SECRETS = {"API_TOKEN": "Token-51ac77", "HASH_SALT": "Salt-90be12", "LAKE_PASSWORD": "Lake-33fd08"}
ENV = SECRETS | {"REGION_NAME": "region-eu-77"}
FILES = {
    "macros/salted.sql": "{% macro salted(column) %}md5({{ column }} || '{{ env_var('HASH_SALT') }}'){% endmacro %}",
    "models/a.sql": """
        {{ config(meta={'token': env_var('API_TOKEN')}, pre_hook="select '" ~ env_var('API_TOKEN') ~ "'") }}
        select 'x' as a_id, {{ salted("'x'") }} as hashed
        """,
    "models/b.sql": "select a_id, '{{ var('salt') }}{{ var('api_key', '') }}' as salt from {{ ref('a') }}",
    "models/schema.yml": """
        models:
          - name: a
            columns:
              - name: a_id
                description: "Made in {{ env_var('REGION_NAME') }} with {{ env_var('API_TOKEN') }}."
        """,
}


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    config = """vars: {salt: "{{ env_var('HASH_SALT') }}"}"""
    project = Project.create(tmp_path_factory.mktemp("credentials"), FILES, config=config)
    project.dbt("compile", env=ENV)
    assert SECRETS["HASH_SALT"] in project.text("target/manifest.json")
    return project


def leaks(project, done, *more):
    kept = [path.read_bytes() for path in (project.root / ".osmo_cache").rglob("*") if path.is_file()]
    everything = b"".join([*kept, *project.schemas().values(), done.stdout, done.stderr])
    return [value for value in (*SECRETS.values(), *more) if value.encode() in everything]


def test_none_is_taken_from_the_users_manifest(compiled, tmp_path):
    project = compiled.copy(tmp_path)
    assert not leaks(project, project.refactor(env=ENV))
    assert project.description("b.a_id") == project.description("a.a_id")
    assert not leaks(project, project.osmo("explain", "a.hashed", "--manifest", "target/manifest.json", env=ENV))


def test_none_is_kept_by_dbt_even_where_its_name_is_computed(compiled, tmp_path):
    project = compiled.copy(tmp_path)
    project.write({"models/c.sql": "select '{{ env_var('lake_password' | upper) }}' as c"})
    done = project.refactor_online("--vars", "api_key: Key-4410aa", env=ENV)
    assert list(project.columns("c")) == ["c"]
    assert (project.root / ".osmo_cache/dbt/partial_parse.msgpack").exists()
    assert not leaks(project, done, "Key-4410aa")
    assert ENV["REGION_NAME"].encode() not in b"".join(project.schemas().values())

    renewed = project.refactor("--vars", "api_key: Key-4410aa", "--check", env=ENV | {"API_TOKEN": "Token-renewed"})
    assert "Parsing" not in renewed.err


def test_an_error_in_the_profile_shows_no_password(compiled, tmp_path):
    project = compiled.copy(tmp_path)
    shutil.rmtree(project.root / "target")
    output = "{type: postgres, host: 127.0.0.1, port: 1, user: u, password: 80417733, dbname: d, schema: s}"
    project.write({"profiles.yml": f"shop: {{target: dev, outputs: {{dev: {output}}}}}"})
    done = project.refactor(env=ENV, status=2)
    assert "is not of type 'string'" in done.err
    assert not leaks(project, done, "80417733")
