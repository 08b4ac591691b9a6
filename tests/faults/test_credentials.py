"""No credential reaches YAML, a cache or the output."""

import shutil

import pytest
from harness import Project

from osmo.project.credentials import is_credential

SECRETS = {"API_TOKEN": "Token-51ac77", "HASH_SALT": "Salt-90be12", "LAKE_PASSWORD": "Lake-33fd08"}
SECRETS |= {"WAREHOUSE_PASSWORD_PROD": "prod-771e0c", "DATABASE_URL": "postgres://me:url-5d19b3@db/shop"}
ENV = SECRETS | {"REGION_NAME": "region-eu-77"}
FILES = {
    "macros/salted.sql": "{% macro salted(column) %}md5({{ column }} || '{{ env_var('HASH_SALT') }}'){% endmacro %}",
    "models/a.sql": """
        {{ config(meta={'token': env_var('API_TOKEN')}, pre_hook="select '" ~ env_var('API_TOKEN') ~ "'") }}
        select 'x' as a_id, {{ salted("'x'") }} as hashed
        """,
    "models/b.sql": "select a_id, '{{ var('salt') }}{{ var('api_key', '') }}' as salt from {{ ref('a') }}",
    "models/unparsable.sql": "select 1 '{{ env_var('WAREHOUSE_PASSWORD_PROD') }}' '{{ env_var('DATABASE_URL') }}' ((",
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
    assert list(project.root.glob(".osmo_cache/cache/*/dbt/partial_parse.msgpack"))
    assert not leaks(project, done, "Key-4410aa")
    assert ENV["REGION_NAME"].encode() not in b"".join(project.schemas().values())

    renewed = project.refactor("--vars", "api_key: Key-4410aa", "--check", env=ENV | {"API_TOKEN": "Token-renewed"})
    assert "Parsing" not in renewed.err


def test_nothing_that_is_published_holds_a_value_from_outside_the_files(compiled, tmp_path):
    project = compiled.copy(tmp_path)
    source = "{name: files, meta: {external_location: \"'s3://bucket-9c41/{name}.csv'\"}, tables: [{name: people}]}"
    project.write(
        {
            "models/sources.yml": f"sources: [{source}]",
            "models/c.sql": "select a_id || '{{ var('place') }}{{ env_var('REGION_NAME') }}' as c from {{ ref('a') }}",
            "models/d.sql": "select * from {{ source('files', 'people') }} where 1 '{{ var('place') }}' 1",
            "dbt_packages/kit/dbt_project.yml": "name: kit",
            "dbt_packages/kit/models/kit.sql": "select 1 as id",
            "dbt_packages/kit/models/kit.yml": """
                models: [{name: kit, columns: [{name: id, description: "In {{ env_var('REGION_NAME') }}"}]}]
            """,
            "models/f.sql": "select {'place': upper('{{ var('place') }}')} as f",
            "models/f.yml": "models: [{name: f, columns: [{name: f.place}]}]",
            "models/e.sql": "select id from {{ ref('kit') }}",
        }
    )
    commands = (
        ("yaml", "refactor", "--dry-run", "--format", "markdown"),
        ("yaml", "refactor", "--verbose"),
        ("check", "--format", "json"),
        ("explain", "c.c"),
        ("explain", "f.f.place"),
        ("lineage", "c.c", "--format", "json"),
        ("docs", "build", "--out", "site"),
    )
    options = "--offline", "--vars", "place: spot-31f7"
    done = [project.osmo(*command, *options, env=ENV, status=None) for command in commands]
    assert {one.returncode for one in done} <= {0, 1}
    site = [path.read_bytes() for path in (project.root / "site").rglob("*") if path.is_file()]
    published = b"".join([*site, *project.schemas().values(), *(one.said.encode() for one in done)])
    published = published.replace(project.text("models/sources.yml").encode(), b"")
    assert [value for value in (*ENV.values(), "spot-31f7", "bucket-9c41") if value.encode() in published] == []
    assert project.description("e.id") == "In {{ env_var('REGION_NAME') }}"


def test_an_error_in_the_profile_shows_no_password(compiled, tmp_path):
    project = compiled.copy(tmp_path)
    shutil.rmtree(project.root / "target")
    output = "{type: postgres, host: 127.0.0.1, port: 1, user: u, password: 80417733, dbname: d, schema: s}"
    project.write({"profiles.yml": f"shop: {{target: dev, outputs: {{dev: {output}}}}}"})
    done = project.refactor(env=ENV, status=2)
    assert "is not of type 'string'" in done.err
    assert not leaks(project, done, "80417733")


def test_the_shells_folder_is_not_a_password(tmp_path):
    assert not is_credential("PWD", tmp_path) and not is_credential("OLDPWD", tmp_path)
    assert is_credential("PWD", "/Kx7!letmein") and is_credential("DB_PWD", tmp_path)
