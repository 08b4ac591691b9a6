"""What each of dbt-osmosis's flags and settings writes."""

import pytest
import yaml
from artifacts import Parsed, ref
from memory import Memory

from osmo.cli import yaml as commands
from osmo.cli.options import options_from
from osmo.plan.result import Steps

SCHEMA = "models/schema.yml"
FILES = {
    "models/sources.yml": """
        sources:
          - name: raw
            tables:
              - name: things
                columns:
                  - {name: Name, description: Theirs., tags: [t], meta: {a: 1, b: 2}, policy_tags: [p]}
                  - {name: note, description: Theirs., policy_tags: [p]}
                  - {name: own, description: Theirs.}
    """,
    SCHEMA: """
        models:
          - name: things_again
            columns:
              - name: own
                description: Mine.
                data_type: int
                tags: [top]  # Why.
                meta: {k: top}
              - name: note
                description: "{{ doc('note') }}"
                policy_tags: ["{{ var('p') }}"]
                config:
                  tags: nested
                  meta: {k: nested}
              - name: gone
                description: Kept.
                tags: [top]


    """,
    "models/docs.md": "{% docs note %}Mine.{% enddocs %}",
    "models/things_again.sql": f"select own, Name, note, price from {ref('raw.things')}",
}
TYPES = {"own": "VARCHAR(9)", "Name": "VARCHAR(20)", "note": "VARCHAR", "price": "DECIMAL(10,2)"}
ORDER = "<order>"
# Flags, and what they make of the model's columns, by `column.key`.
CASES = {
    "": {
        ORDER: ["own", "Name", "note", "price", "gone"],
        "Name.description": "Theirs.",
        "Name.config": {"tags": ["t"], "meta": {"a": 1, "b": 2}},
        "Name.policy_tags": None,
        "own.description": "Mine.",
        "own.data_type": "varchar",
        "own.tags": ["top"],
        "price.data_type": "decimal(10,2)",
        "price.description": None,
    },
    "-F": {"own.description": "Theirs.", "note.description": "Theirs."},
    "-F --use-unrendered-descriptions": {"own.description": "Theirs.", "note.description": "{{ doc('note') }}"},
    "-F --prefer-yaml-values --add-inheritance-for-specified-keys policy_tags": {
        "note.description": "{{ doc('note') }}",
        "note.policy_tags": ["{{ var('p') }}"],
        "Name.policy_tags": ["p"],
    },
    "--add-inheritance-for-specified-keys policy_tags": {"note.policy_tags": ["p"]},
    "-F --skip-inherit-descriptions": {"own.description": "Mine.", "Name.description": None},
    "--skip-add-columns": {ORDER: ["own", "note", "gone"]},
    "--skip-add-tags --skip-inheritance-for-meta-keys a": {"Name.config": {"meta": {"b": 2}}},
    "--skip-merge-meta --add-progenitor-to-meta": {
        "Name.config": {"tags": ["t"], "meta": {"osmosis_progenitor": "source.shop.raw.things"}}
    },
    "--skip-add-data-types --scaffold-empty-configs": {
        "own.data_type": "int",
        "price.data_type": None,
        "price.description": "",
    },
    "--numeric-precision-and-scale --string-length": {
        "price.data_type": "decimal(10,2)",
        "own.data_type": "varchar(9)",
    },
    "--output-to-lower": {ORDER: ["own", "name", "note", "price", "gone"]},
    "--output-to-lower --output-to-upper": {"OWN.data_type": "VARCHAR", "NAME.description": "Theirs."},
    "--fusion-compat": {
        "own.config": {"tags": ["top"], "meta": {"k": "top"}},
        "own.tags": None,
        "own.meta": None,
        "gone.config": {"tags": ["top"]},
    },
    "--no-fusion-compat": {
        "note.tags": ["nested"],
        "note.meta": {"k": "nested"},
        "note.config": None,
        "Name.tags": ["t"],
    },
}


@pytest.fixture
def shop():
    return Memory(FILES, catalog={"raw.things": TYPES, "things_again": TYPES})


def options(flags):
    with commands.refactor.make_context("refactor", flags.split()) as context:
        return {"steps": Steps(under_config=context.params["fusion_compat"]), **options_from(context.params).settings}


@pytest.mark.parametrize("flags", CASES)
def test_flags(shop, flags):
    shop.refactor(**options(flags))
    columns = shop.columns("things_again")
    written = {f"{name}.{key}": value for name, column in columns.items() for key, value in column.items()}
    written[ORDER] = list(columns)
    assert {place: written.get(place) for place in CASES[flags]} == CASES[flags]
    assert "# Why." in shop.text(SCHEMA)
    assert shop.is_settled(**options(flags))


def test_skip_add_source_columns(shop):
    shop.refactor(**options("--skip-add-source-columns"))
    assert "price" in shop.columns("things_again").keys() - shop.columns("things").keys()


@pytest.mark.parametrize(
    ("order", "names"),
    [
        ("database", ["own", "Name", "note", "price", "gone"]),
        ("alphabetical", ["gone", "Name", "note", "own", "price"]),
    ],
)
def test_sort_by(shop, order, names):
    shop.write({"dbt-osmosis.yml": f"sort-by: {order}"})
    shop.refactor()
    assert list(shop.columns("things_again")) == names
    assert list(shop.columns("things")) == [name for name in names if name != "gone"]
    assert shop.is_settled()


def test_part_of_an_order_does_not_undo_the_whole():
    files = FILES | {"osmo.yml": "sort-by: database", "models/things_again.sql": f"select * from {ref('raw.things')}"}
    project = Memory(files)
    project.refactor()
    assert [name for name in project.columns("things_again") if name != "Name"] == ["own", "note", "gone"]


def test_organize_moves_tags_and_meta_on_request(tmp_path):
    shop = Parsed.of(tmp_path, FILES)
    shop.osmo("yaml", "organize", "--offline", "--fusion-compat", "--strip-eof-blank-lines")
    assert shop.column("things_again.own")["config"] == {"tags": ["top"], "meta": {"k": "top"}}
    assert not shop.text(SCHEMA).endswith("\n\n")


def test_an_older_dbt_reads_tags_and_meta_at_the_top():
    project = Memory(FILES, dbt="1.8.10")
    project.refactor()
    assert {"tags", "meta", "config"} & project.column("things_again.Name").keys() == {"tags", "meta"}


def test_a_new_file_follows_yaml_settings_and_meets_the_formatter(tmp_path):
    shop = Parsed.of(tmp_path, FILES)
    settings = {"sequence_indent": 2, "sequence_dash_offset": 0, "explicit_start": True}
    shop.write({SCHEMA: None, "dbt-osmosis.yml": yaml.safe_dump({"yaml_settings": settings})})
    shop.refactor("things_again", "--formatter", "sed -i 1s/$/#formatted/")
    assert shop.text("models/_models.yml").startswith("---#formatted\nversion: 2\n")
    assert "\n- name: things_again\n  columns:\n  - name: own\n" in shop.text("models/_models.yml")
