"""Where entries go: by rule, or by the folder's habit."""

import os
import subprocess

import pytest
from artifacts import Parsed
from harness import BIN, ENVIRONMENT
from memory import Memory

from osmo.errors import OsmoError
from osmo.plan.result import Steps

ROUTES = """
    vars:
      dbt_osmosis_default_path: /fallback.yml
      dbt-osmosis:
        models:
          routed: _routed.yml
          routed.deep: "{model}"
"""
# By SQL file: its own template, and the file that its entry must end in.
TEMPLATES = {
    "a/plain": ("_{model}.yml", "a/_plain.yml"),
    "a/by_parent": ("_{parent}.yaml", "a/_a.yaml"),
    "a/by_schema": ("/docs/{schema}/{node.name}", "docs/main/by_schema.yml"),
    "a/b/upward": ("../{node.fqn[2]}_{node.config[materialized]}_{node.config.materialized}", "a/b_view_view.yml"),
    "routed/shallow": (None, "routed/_routed.yml"),
    "routed/deep/deeper/far": (None, "routed/deep/deeper/far.yml"),
    "routed/overruled": ("own.yml", "routed/own.yml"),
    "unrouted": (None, "fallback.yml"),
    "swap/left": ("right.yml", "swap/right.yml"),
    "swap/right": ("left.yml", "swap/left.yml"),
    "a/lodger": ("lodger.yml", "a/lodger.yml"),
}
SCHEMAS = {
    "models/old/deep/schema.yml": """
        version: 2
        models:
          # About plain.
          - name: plain  # Its name.
            columns:
              - &key
                name: id
                description: The key.
                data_tests: [unique]
          - name: by_parent
            columns: [*key]
    """,
    "models/swap/left.yml": "models:\n  - name: left\n    description: Left.\n",
    "models/swap/right.yml": "models:\n  - name: right\n    description: Right.\n",
    "models/mixed.yml": """
        models:
          - name: lodger
        # Who reads it.
        exposures:
          - {name: board, type: dashboard, owner: {name: Finance}}
    """,
}
FILES = {f"models/{path}.sql": "select 1 as id, 2 as other" for path in TEMPLATES} | SCHEMAS
CONFIGS = {path.rpartition("/")[2]: {"dbt-osmosis": rule} for path, (rule, _) in TEMPLATES.items() if rule}


@pytest.fixture(scope="module", params=[Steps(), Steps(document=False, sync=False)], ids=["refactor", "organize"])
def shop(request):
    project = Memory(FILES, config=ROUTES, configs=CONFIGS)
    project.steps = request.param
    project.refactor(steps=project.steps)
    return project


@pytest.fixture
def on_disk(tmp_path):
    return Parsed.of(tmp_path, FILES, config=ROUTES, configs=CONFIGS)


def test_each_entry_is_where_its_rule_says(shop):
    found = {path: shop.find(path.rpartition("/")[2])[0] for path in TEMPLATES}
    assert found == {path: f"models/{target}" for path, (_, target) in TEMPLATES.items()}


def test_an_entry_moves_whole(shop):
    assert "  # About plain.\n  - name: plain  # Its name.\n" in shop.text("models/a/_plain.yml")
    assert shop.column("by_parent.id") == {"name": "id", "description": "The key.", "data_tests": ["unique"]}
    assert [shop.find(name)[1]["description"] for name in ("left", "right")] == ["Left.", "Right."]


def test_other_sections_stay_and_a_file_that_is_emptied_goes(shop):
    assert shop.text("models/mixed.yml").startswith("# Who reads it.\nexposures:")
    assert "models/old/deep/schema.yml" not in shop.files


def test_a_folder_that_is_emptied_goes(on_disk):
    on_disk.osmo("yaml", "organize", "--offline")
    assert not (on_disk.root / "models/old").exists()
    assert not on_disk.columns("lodger")


def test_organize_adds_no_columns(shop):
    assert ("other" in shop.columns("plain")) == shop.steps.document


def test_a_second_run_changes_nothing(shop):
    assert shop.is_settled(steps=shop.steps)


def test_document_moves_nothing(on_disk):
    on_disk.osmo("yaml", "document", "--offline")
    assert on_disk.find("plain")[0] == "models/old/deep/schema.yml"
    assert on_disk.find("far")[0] == "models/routed/deep/deeper/far.yml"


@pytest.mark.parametrize(
    ("typed", "flags", "is_moved"), [("y\n", [], True), ("\n", [], False), ("", ["--auto-apply"], True)]
)
def test_a_terminal_is_asked_before_moves(on_disk, typed, flags, is_moved):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    os.write(keyboard, typed.encode())
    command = [BIN / "osmo", "yaml", "refactor", "--offline", *flags, *on_disk.artifact_flags()]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    subprocess.run(command, cwd=on_disk.root, env=ENVIRONMENT, timeout=60, check=True, **streams)
    screen = os.read(keyboard, 1 << 16).decode()
    os.close(terminal)
    os.close(keyboard)
    assert ("plain: models/old/deep/schema.yml -> models/a/_plain.yml" in screen) == bool(typed)
    assert (on_disk.find("plain")[0] == "models/a/_plain.yml") == is_moved
    assert "other" in on_disk.columns("plain")


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{modle}.yml", "cannot be filled in"),
        ("../../outside.yml", "outside the project"),
        ("../elsewhere/x.yml", "which dbt does not read"),
    ],
)
def test_a_faulty_template_is_an_error(template, message):
    project = Memory({"models/a.sql": "select 1 as id"}, configs={"a": {"dbt-osmosis": template}})
    with pytest.raises(OsmoError, match=message):
        project.plan()


@pytest.mark.parametrize(
    ("entries", "target"),
    [
        pytest.param({}, "b/_b__models.yml", id="no habit"),
        pytest.param({"b/docs.yml": ["b/one", "b/two"]}, "b/docs.yml", id="one file"),
        pytest.param({"b/_one.yml": ["b/one"], "b/_two.yml": ["b/two"]}, "b/_new.yml", id="a file each"),
        pytest.param({"a/schema.yml": ["a/one"]}, "b/schema.yml", id="a sibling's generic name"),
        pytest.param({"a/_a_docs.yml": ["a/one", "a/two"]}, "b/_b_docs.yml", id="a sibling's own name"),
        pytest.param({"all.yml": ["a/one", "a/two"]}, "all.yml", id="a file above"),
    ],
)
def test_with_no_rule_a_new_entry_follows_the_habit(entries, target):
    files = {f"models/{path}.sql": "select 1 as id" for paths in (["b/new"], *entries.values()) for path in paths}
    for file, paths in entries.items():
        files[f"models/{file}"] = "models:\n" + "".join(f"  - name: {path[2:]}\n" for path in paths)
    project = Memory(files)
    project.refactor()
    assert project.find("new")[0] == f"models/{target}"
    assert project.schemas().keys() == {f"models/{file}" for file in (*entries, target)}


def test_a_path_that_differs_only_in_letter_case_is_the_same_file():
    files = {
        "models/Schema.yml": "models: [{name: a}]",
        "models/a.sql": "select 1 as x",
        "models/b.sql": "select 1 as x",
    }
    project = Memory(files)
    project.refactor(path="schema.yml")
    assert list(project.schemas()) == ["models/Schema.yml"]
    assert project.find("b")[1] and project.is_settled(path="schema.yml")
