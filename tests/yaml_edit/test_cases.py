"""Each case in `cases/` gives a text, what is done to it, and the exact result."""

from pathlib import Path

import msgspec
import pytest
import yaml
from one_move import move

from osmo.errors import OsmoError
from osmo.yaml_edit import edits
from osmo.yaml_edit.editor import edit


def cases(*names):
    texts = ((Path(__file__).parent / "cases" / f"{name}.yml").read_text(encoding="utf-8") for name in names)
    return [pytest.param(case, id=title) for text in texts for title, case in yaml.safe_load(text).items()]


def as_edit(written):
    ((kind, fields),) = written.items()
    return msgspec.convert(fields, getattr(edits, kind))


@pytest.mark.parametrize("case", cases("additions", "changes", "anchors"))
def test_edit(case):
    plan = [as_edit(written) for written in case["edits"]]
    assert edit(case["text"], plan, "f.yml", case.get("like", "")) == case["expected"]


@pytest.mark.parametrize("case", cases("moves"))
def test_move(case):
    moves = [as_edit(written) for written in case["moves"]]
    assert move(case["source"], "f.yml", moves, case["targets"]) == (case["expected source"], case["expected targets"])


@pytest.mark.parametrize(
    ("text", "misfit", "message"),
    [
        ("tags: pii\n", edits.Insert(("tags",), "x"), "not a list"),
        ("config: x\n", edits.Set(("config", "a"), 1), "not a mapping"),
        ("a: [x]\n", edits.Set(("a", 3, "b"), 1), "no item 3"),
        ("a: [x, z]\n", edits.Reorder(("a",), (0, 0)), "each of its 2 items"),
        ("a: 1\nb: 2\n", edits.Relocate(("a",), ("b",)), "is taken"),
        ("a: 1\rb: 2\r", edits.Set(("c",), 1), "neither LF nor CRLF"),
        ("- a\n", edits.Set(("a",), 1), "top level"),
        ("a: !!set {x}\nb: !!omap [k: 1]\n", edits.Insert(("b",), "x"), "would not read back"),
    ],
)
def test_an_edit_that_does_not_fit_is_refused(text, misfit, message):
    with pytest.raises(OsmoError, match=rf"^f\.yml:.*{message}"):
        edit(text, [misfit], "f.yml")


def test_an_item_cannot_move_out_of_one_that_moves():
    moves = [edits.Move(at, "a.yml", ("sources",)) for at in [("sources", 0), ("sources", 0, "tables", 0)]]
    with pytest.raises(OsmoError, match="within another"):
        move("sources:\n  - tables: [a]\n", "f.yml", moves, {"a.yml": ""})
