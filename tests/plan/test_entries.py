"""Entries whose model is renamed or gone, and those that say a thing twice."""

import pytest
from artifacts import ref
from memory import Memory

SCHEMA = "models/schema.yml"
STAGED = "select\n  id,\n  email,\n  city,\n  age\nfrom " + ref("raw.people")
FILES = {
    "models/staged.sql": STAGED,
    "models/copies_only.sql": f"select email from {ref('staged')}",
    "models/sources.yml": """
        sources:
          - name: raw
            tables:
              - name: people
                columns: [{name: id, description: The key.}, {name: email}, {name: city}, {name: age}]
    """,
    SCHEMA: """
        models:
          # One row per person.
          - name: staged
            columns:
              - {name: id, data_tests: [unique]}
              - {name: email, description: Where mail goes., tags: [pii]}
    """,
}


@pytest.fixture(scope="module")
def documented():
    project = Memory(FILES)
    project.refactor()
    project.commit()
    return project


@pytest.fixture
def shop(documented):
    return documented.copy()


def errors(project):
    return [(one.rule, one.name) for one in project.check("lineage").findings if one.severity == "error"]


def rename(project, old, new, code=None):
    project.write({f"models/marts/{new}.sql": code or project.text(old), old: None})
    project.write({"models/copies_only.sql": f"select email from {ref(new)}"})


@pytest.mark.parametrize("code", [STAGED, f"{STAGED} -- Moved.", STAGED.replace("age\n", "age,\n  1 as one\n")])
@pytest.mark.parametrize("is_committed", [False, True])
def test_a_renamed_model_keeps_its_entry(shop, code, is_committed):
    shop.branch()
    rename(shop, "models/staged.sql", "people", code)
    if is_committed:
        shop.commit()
    assert errors(shop) == [("missing-model", "staged")]
    assert "people (was staged)" in shop.refactor()
    assert "# One row per person.\n  - name: people\n" in shop.text(SCHEMA)
    assert "data_tests: [unique]" in shop.text(SCHEMA)
    assert not errors(shop)


@pytest.mark.parametrize("name", ["staged", "third"])
def test_a_model_may_be_renamed_again_before_the_commit(shop, name):
    rename(shop, "models/staged.sql", "second")
    shop.refactor()
    rename(shop, "models/marts/second.sql", name)
    shop.refactor()
    assert shop.column(f"{name}.id")["data_tests"] == ["unique"]


def test_another_model_does_not_take_a_deleted_ones_entry(shop):
    rename(shop, "models/staged.sql", "other", f"select max(age) as id, 'x' as email from {ref('raw.people')}")
    assert "staged (for its columns' tests)" in shop.refactor()
    assert "data_tests" not in shop.column("other.id")
    assert errors(shop) == [("missing-model", "staged")]
    shop.refactor(prune=True)
    assert shop.find("staged") == (None, {})
    assert "# One row per person." in shop.text(SCHEMA)


def test_a_deleted_models_entry_goes_if_it_holds_only_copies(shop):
    shop.write({"models/copies_only.sql": None})
    assert "Removed, since they no longer exist:\n  copies_only" in shop.refactor()
    assert shop.find("copies_only") == (None, {})


@pytest.mark.parametrize(
    ("schema", "finding"),
    [
        (
            "models:\n- name: staged\n  columns:\n  - {name: id, description: Hidden.}\n  - {name: id}\n",
            ("duplicate-column", "staged.id"),
        ),
        (
            "models:\n- name: staged\n  columns:\n  - {name: id, description: Hidden.}\n  columns:\n  - {name: old}\n",
            ("duplicate-key", SCHEMA),
        ),
        (
            "models:\n- name: staged\n  columns:\n  - name: old\n    description: Hidden.\n    description: ''\n",
            ("duplicate-key", SCHEMA),
        ),
        (
            "models:\n- {name: staged, description: Hidden.}\nmodels:\n- {name: copies_only}\n",
            ("duplicate-key", SCHEMA),
        ),
    ],
)
def test_what_is_written_twice_is_an_error_and_costs_no_text(schema, finding):
    project = Memory(FILES | {SCHEMA: schema})
    assert "Written twice" in project.refactor(prune=True)
    assert "Hidden." in project.text(SCHEMA)
    assert finding in errors(project)
    assert project.is_settled(prune=True)
