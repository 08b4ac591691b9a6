"""Versioned models, judged by what dbt makes of each version."""

import pytest
from harness import Project

SOURCE = "{{ source('raw', 'things') }}"
FILES = {
    "models/sources.yml": """
        sources:
          - name: raw
            tables:
              - name: things
                columns:
                  - {name: id, description: The key.}
                  - {name: size, description: How big., tags: [measure]}
                  - {name: colour, description: Its colour.}
    """,
    "models/schema.yml": """
        models:
          - name: blank
            versions:
              - v: 1
              - v: 2
          - name: worded
            columns:
              - name: id
                description: My key.
                data_tests: [unique]
              - name: size
                data_tests: [not_null]
              - name: colour
                description: My colour.
              - name: gone
            versions:
              - v: 1
              - v: 2
          - name: choosy
            columns:
              - {name: id}
              - {name: colour, description: My colour.}
            versions:
              - v: 1
                columns:
                  - include: [id, colour]
              - v: 2
                columns:
                  - include: all
                    exclude: [id]
                  - name: id
                    description: The second key.
          - name: promised
            config: {materialized: table, contract: {enforced: true}}
            columns:
              - {name: id, data_type: int}
              - {name: size, data_type: int}
            versions:
              - v: 1
              - v: 2
          - name: retiring
            columns:
              - name: colour
            versions:
              - {v: 1, config: {enabled: false}}
              - v: 2
    """,
    **{
        f"models/{model}.sql": f"select {columns} from {SOURCE}"
        for model, columns in {
            "blank_v1": "id, size",
            "blank_v2": "id, size * 2 as size, colour",
            "worded_v1": "id, size, colour",
            "worded_v2": "id, size * 2 as size",
            "choosy_v1": "id, size",
            "choosy_v2": "id, size, colour",
            "promised_v1": "id, size",
            "promised_v2": "id, size * 2 as size",
            "retiring_v1": "id, colour",
            "retiring_v2": "id",
        }.items()
    },
    "models/reader.sql": "select a.id, b.size from {{ ref('choosy') }} a, {{ ref('worded', v=1) }} b",
}
EXPECTED = {
    "blank.v1": {"id": "The key.", "size": "How big."},
    "blank.v2": {"id": "The key.", "size": "", "colour": "Its colour."},
    "worded.v1": {"id": "My key.", "size": "How big.", "colour": "My colour."},
    "worded.v2": {"id": "My key.", "size": ""},
    "choosy.v1": {"id": "The key.", "size": "How big."},
    "choosy.v2": {"id": "The second key.", "size": "How big.", "colour": "My colour."},
    "promised.v1": {"id": "The key.", "size": ""},
    "promised.v2": {"id": "The key.", "size": ""},
    "retiring.v2": {"id": "The key."},
    "reader": {"id": "The second key.", "size": "How big."},
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    tables = "create table raw.things (id int, size int, colour text)"
    project = Project.create(tmp_path_factory.mktemp("shop"), FILES, tables=tables)
    project.refactor()
    project.nodes = project.manifest()["nodes"]
    return project


@pytest.mark.parametrize("model", EXPECTED)
def test_each_version_has_its_own_columns(shop, model):
    columns = shop.nodes[f"model.shop.{model}"]["columns"]
    assert {name: column["description"] for name, column in columns.items()} == EXPECTED[model]


def test_only_what_differs_is_written_by_version(shop):
    assert list(shop.columns("blank")) == ["id"]
    assert list(shop.columns("worded")) == ["id", "size", "colour"]


def test_a_tag_stays_with_the_version_that_it_reaches(shop):
    assert [shop.nodes[f"model.shop.worded.v{v}"]["columns"]["size"]["tags"] for v in "12"] == [["measure"], []]


def test_each_version_keeps_the_shared_tests(shop):
    tests = [node["name"] for node in shop.nodes.values() if node["resource_type"] == "test"]
    assert sorted(tests) == [
        "not_null_worded_v1_size",
        "not_null_worded_v2_size",
        "unique_worded_v1_id",
        "unique_worded_v2_id",
    ]


def test_a_shared_column_stays_for_a_disabled_version(shop):
    assert list(shop.columns("retiring")) == ["colour"]


def test_a_second_run_changes_nothing(shop):
    assert "Nothing to change" in shop.refactor("--check").out


def test_the_names_that_versions_refer_to_keep_their_case(shop):
    assert "schema.yml" not in shop.refactor("--dry-run", "--output-to-upper", "choosy", "worded").out


def test_copies_in_either_list_follow_their_origin(shop, tmp_path):
    project = shop.copy(tmp_path)
    project.replace("models/sources.yml", "How big., tags: [measure]", "In metres.")
    project.replace("models/sources.yml", "The key.", "The number.")
    project.refactor()
    assert not any(old in project.text("models/schema.yml") for old in ("How big.", "measure", "The key."))
    project.refactor("--check")


SPLIT = """
    models:
      - name: split
        columns:
          - {name: size, description: First words., tags: [old], meta: {owner: first, unit: cm}}
        versions:
          - v: 1
          - v: 2
          - {v: 3, columns: [{name: size, description: First words.}]}
"""


@pytest.mark.parametrize("evidence", ["git", "record"])
def test_what_a_versions_item_repeats_follows_the_shared_item(tmp_path, evidence):
    selected = {"split_v1": "size", "split_v2": "size * 2 as size", "split_v3": "size * 3 as size"}
    files = {f"models/{model}.sql": f"select {columns} from {SOURCE}" for model, columns in selected.items()}
    files |= {"models/reader.sql": "select size from {{ ref('split', v=1) }}", "models/schema.yml": SPLIT}
    project = Project.create(tmp_path, files | {"models/sources.yml": FILES["models/sources.yml"]})
    project.refactor()
    if evidence == "git":
        project.commit()
        (project.root / ".osmo_cache/written").unlink()
    old, new = (
        "First words., tags: [old], meta: {owner: first, unit: cm}",
        "Next words., tags: [pii], meta: {owner: next}",
    )
    project.replace("models/schema.yml", old, new)
    project.refactor()
    first, _, pinned = (version.get("columns", [{}])[0] for version in project.find("split")[1]["versions"])
    for column in (first, project.column("reader.size")):
        assert column["description"] == "Next words."
        assert (set(column["config"]["tags"]), column["config"]["meta"]) == ({"measure", "pii"}, {"owner": "next"})
    assert pinned["description"] == "First words."
    project.refactor("--check")
