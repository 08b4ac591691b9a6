"""After any sequence of ordinary edits, checkouts and dbt commands, the cache changes no result."""

import os
import shutil
from random import Random

import pytest
from harness import Project

# More seeds and steps, as in OSMO_SEEDS=0-40 OSMO_STEPS=20, make this a search for faults.
FIRST, LAST = map(int, os.environ.get("OSMO_SEEDS", "1-1").split("-"))
STEPS = int(os.environ.get("OSMO_STEPS", "8"))
STATE = ("written", ".gitignore")
MACROS = """
    {% macro star(relation) %}
      {% for column in adapter.get_columns_in_relation(relation) %}{{ column.name }}{{ "," if not loop.last }}
      {% else %}*{% endfor %}
    {% endmacro %}
    {% macro wanted() %}id as {{ env_var('KEY_NAME', 'id') }}, city{% endmacro %}
"""
FILES = {
    "profiles.yml": """
        shop:
          target: dev
          outputs:
            dev: {type: duckdb, path: warehouse.duckdb}
            prod: {type: duckdb, path: warehouse.duckdb, schema: prod}
    """,
    "macros/macros.sql": MACROS,
    "seeds/people.csv": "id,city,email\n1,a,b\n",
    "seeds/seeds.yml": """
        seeds:
          - name: people
            columns:
              - {name: id, description: The key.}
              - {name: city, description: Old words.}
              - {name: email, description: Where mail goes., config: {tags: [pii]}}
    """,
    "models/staged.sql": "{{ config(alias='staged') }}\nselect id, city, email from {{ ref('people') }}\n",
    "models/starred.sql": "select {{ star(ref('staged')) }} from {{ ref('staged') }}\n",
    "models/chosen.sql": "select {{ wanted() }} from {{ ref('staged') }}\n",
    "models/by_dbt.sql": "select city as {{ var('label', 'town') }} from {{ ref('staged') }} -- {{ thread_id }}",
    "models/optional.sql": "select id {% if target.name == 'dev' %}, email{% endif %} from {{ ref('starred') }}\n",
    "models/outright.sql": "select city from main.starred\n",
    "tests/has_rows.sql": "select 1 from {{ ref('staged') }} having count(*) = 0",
    "models/schema.yml": """
        models:
          - name: staged
            columns:
              - name: id
                data_tests: [unique, not_null]
          - name: starred
            columns:
              - name: id
                data_tests:
                  - relationships: {arguments: {to: ref('people'), field: id}}
    """,
}


def toggle(project, name, one, other):
    text = project.text(name)
    project.write({name: (text.replace(one, other) if one in text else text.replace(other, one)).encode()})


def staged(project):
    return next(name for name in ("staged", "renamed") if (project.root / f"models/{name}.sql").exists())


def toggle_staged(one, other):
    return lambda project: toggle(project, f"models/{staged(project)}.sql", one, other)


def rename_model(project):
    old = staged(project)
    new = {"staged": "renamed", "renamed": "staged"}[old]
    (project.root / f"models/{old}.sql").rename(project.root / f"models/{new}.sql")
    for path in project.root.glob("models/*.sql"):
        path.write_text(path.read_text().replace(f"ref('{old}')", f"ref('{new}')"))


def restore_macro_with_an_old_time(project):
    toggle(project, "macros/macros.sql", "}}, city", "}}, email")
    os.utime(project.root / "macros/macros.sql", (1e9, 1e9))


def add_or_delete_model(project):
    is_there = (project.root / "models/extra.sql").exists()
    project.write({"models/extra.sql": None if is_there else "select * from {{ ref('chosen') }}"})


def switch_branch(project):
    project.commit()
    now = project.run("git", "branch", "--show-current").out.strip()
    project.run("git", "checkout", "-q", "main" if now == "work" else "work")


def discard_edits(project):
    project.run("git", "reset", "-q", "--hard")
    project.run("git", "clean", "-qfd")


ACTIONS = {
    "reword": lambda project: toggle(project, "seeds/seeds.yml", "Old words.", "New words."),
    "untag": lambda project: toggle(project, "seeds/seeds.yml", "[pii]", "[contact]"),
    "drop a column": toggle_staged(", email from", " from"),
    "rename a column": toggle_staged("city as place,", "city,"),
    "alias": toggle_staged("alias='staged'", "alias='other'"),
    "ephemeral": toggle_staged("config(materialized='ephemeral', ", "config("),
    "read another model in a macro": lambda project: toggle(
        project, "macros/macros.sql", "wanted() %}/* {{ ref('starred') }} */ id", "wanted() %}id"
    ),
    "rename the model": rename_model,
    "restore a macro": restore_macro_with_an_old_time,
    "add or delete a model": add_or_delete_model,
    "commit": Project.commit,
    "switch branch": switch_branch,
    "discard edits": discard_edits,
    "refactor": Project.refactor,
    "dbt parse": lambda project: project.dbt("parse", status=None),
    "dbt with vars": lambda project: project.dbt("compile", "--vars", "{label: spot}", status=None),
    "dbt with a variable": lambda project: project.dbt("compile", env={"KEY_NAME": "key"}, status=None),
    "dbt with a target": lambda project: project.dbt("compile", "--target", "prod", status=None),
}


def results(project):
    commands = (
        ("yaml", "refactor", "--dry-run", "--verbose"),
        ("hook", "--check", f"models/{staged(project)}.sql"),
        ("check", "--format", "json"),
    )
    done = [project.osmo(*command, "--offline", status=None) for command in commands]
    lines = (line for one in done for line in f"{one.said}exit {one.returncode}".splitlines())
    return "\n".join(line for line in lines if not line.endswith("..."))


def cold_copy(project, root):
    cold = project.copy(root)
    shutil.rmtree(cold.root / "target", ignore_errors=True)
    for path in (cold.root / ".osmo_cache").iterdir():
        if path.name not in STATE:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return cold


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("original"), FILES)
    project.refactor()
    project.commit()
    project.branch()
    return project


def check(project, steps, tmp_path, every):
    for count, step in enumerate(steps, 1):
        ACTIONS[step](project)
        if count % every == 0 or count == len(steps):
            assert results(project) == results(cold_copy(project, tmp_path / f"cold{count}")), steps[:count]
        else:
            project.refactor("--dry-run", status=None)


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_random_steps(original, tmp_path, seed):
    check(original.copy(tmp_path / "warm"), Random(seed).choices(list(ACTIONS), k=STEPS), tmp_path, every=4)


@pytest.mark.parametrize(
    "steps",
    [
        ("rename the model", "rename the model"),
        ("rename the model", "refactor", "dbt parse", "rename the model", "dbt parse"),
        ("alias", "ephemeral"),
        ("dbt with vars", "dbt with a variable"),
        ("dbt parse", "restore a macro"),
    ],
    ids=", ".join,
)
def test_steps_that_tempt_a_cache(original, tmp_path, steps):
    check(original.copy(tmp_path / "warm"), steps, tmp_path, every=len(steps))
