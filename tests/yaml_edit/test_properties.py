"""What holds for any file in any house style."""

import re
from random import Random

import yaml
from house_styles import House, canonical, comments, planned, unshared
from hypothesis import given, settings
from hypothesis import strategies as st
from one_move import move

from osmo.yaml_edit.editor import edit
from osmo.yaml_edit.edits import Insert, Move, Relocate, Reorder, Set
from osmo.yaml_edit.reading import load

quick = settings(derandomize=True, database=None, deadline=None, max_examples=150)
seeds = st.integers(0, 2**32)
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.dates()
    | st.datetimes()
    | st.binary(max_size=80)
    | st.text()
    | st.text("ab 01.:#-'\"\\\n\t=<>|,[]{}🙂"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner, max_size=3),
    max_leaves=6,
)


def read(text):
    return yaml.load(text, yaml.CSafeLoader)


@quick
@given(seeds)
def test_load_agrees_with_pyyaml(seed):
    text = House(Random(seed), anchors=seed % 2).file()
    assert repr(load(text, "f.yml")) == repr(read(text))


@quick
@given(seeds)
def test_no_change_gives_the_same_bytes(seed):
    text = House(Random(seed), anchors=True).file()
    assert edit(text, [], "f.yml") == text
    assert edit(text, [Set(("models",), unshared(read(text)["models"]))], "f.yml") == text


@quick
@given(seeds)
def test_a_plan_reads_back_as_the_old_data_plus_the_plan(seed):
    random = Random(seed)
    text = House(random, anchors=seed % 2).file()
    edits, expected = planned(random, unshared(read(text)))
    assert canonical(read(edit(text, edits, "f.yml"))) == canonical(expected)


@quick
@given(seeds)
def test_additions_lose_no_line(seed):
    random = Random(seed)
    text = House(random, flow=False).file()
    text += "" if text.endswith("\n") else "\n"
    edits, _ = planned(random, read(text), additive=True)
    new_lines = iter(edit(text, edits, "f.yml").splitlines(keepends=True))
    assert all(line in new_lines for line in text.splitlines(keepends=True))


@quick
@given(seeds)
def test_additions_lose_no_comment_even_at_anchors(seed):
    random = Random(seed)
    text = House(random, anchors=True).file()
    edits, _ = planned(random, unshared(read(text)), additive=True)
    assert comments(edit(text, edits, "f.yml")) == comments(text)


@quick
@given(seeds)
def test_replacing_and_removing_lose_no_comment(seed):
    random = Random(seed)
    text = House(random, anchors=seed % 2).file()
    edits, _ = planned(random, unshared(read(text)))
    assert comments(edit(text, edits, "f.yml")) >= comments(text)


@quick
@given(seeds)
def test_reordering_and_relocating_lose_no_comment(seed):
    text = House(Random(seed), anchors=seed % 2).file()
    models = read(text)["models"]
    edits = [Reorder(("models",), tuple(reversed(range(len(models)))))]
    for index, model in enumerate(models):
        if isinstance(model.get("columns"), list) and model["columns"]:
            edits.append(Reorder(("models", index, "columns"), tuple(reversed(range(len(model["columns"]))))))
        if "meta" in model and isinstance(config := model.get("config", {}), dict) and "meta" not in config:
            edits.append(Relocate(("models", index, "meta"), ("models", index, "config", "meta")))
    assert comments(edit(text, edits, "f.yml")) >= comments(text)


@quick
@given(seeds)
def test_moving_keeps_values_and_comments(seed):
    random = Random(seed)
    source = House(random, anchors=seed % 2).file()
    targets = {"new.yml": "version: 2\n", "old.yml": House(random, anchors=seed % 2).file()}
    expected = {"new.yml": [], "old.yml": read(targets["old.yml"])["models"], None: []}
    moves = []
    for index, model in enumerate(read(source)["models"]):
        target = random.choice([*targets, None])
        expected[target].append(model)
        moves += [Move(("models", index), target, ("models",))] if target else []
    left, texts = move(source, "f.yml", moves, targets)
    for name, text in {None: left, **texts}.items():
        assert canonical((read(text) or {}).get("models")) == canonical(expected[name])
    assert comments(left, *texts.values()) == comments(source, *targets.values())


@quick
@given(values, st.sampled_from(["", "list: [a]\nkey: 'b'\n", "{list: [a], key: b}\n", "key: b\r\nlist:\r\n- a\r\n"]))
def test_any_value_reads_back(value, text):
    new = edit(text, [Set(("key",), value), Insert(("list",), value)], "f.yml")
    assert read(new)["key"] == read(new)["list"][-1] == value
    assert "\r" not in text or not re.search(r"(?<!\r)\n", new)
