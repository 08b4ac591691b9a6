"""Deep graphs and many files take other routes than small ones, and must give the same answers."""

import yaml
from artifacts import ref
from memory import Memory

from osmo.yaml_edit import moving
from osmo.yaml_edit.edits import Move

DEPTH = 120


def schema(**models):
    return yaml.safe_dump({"models": [{"name": name, "columns": columns} for name, columns in models.items()]})


def test_copies_and_own_words_are_told_apart_far_from_the_origin():
    chain = {f"models/m{step}.sql": f"select order_id from {ref(f'm{step - 1}')}" for step in range(1, DEPTH)}
    end = ref(f"m{DEPTH - 1}")
    old = {"description": "Old.", "tags": ["old"], "meta": {"owner": "sales", "tier": 1}}
    own = {"description": "Mine.", "tags": ["mine"], "meta": {"owner": "me", "size": 2}}
    leaves = schema(
        copied=[{"name": "order_id", **old}, {"name": "gone", "description": "Old."}],
        authored=[{"name": "order_id", **own}, {"name": "gone", "description": "Mine."}],
        broken=[{"name": "left_behind"}],
    )
    far = {"name": "left_behind", "description": "Far up."}
    files = {
        "models/m0.sql": "select 1 as order_id, 2 as left_behind",
        "models/copied.sql": f"select order_id, order_id as gone from {end}",
        "models/authored.sql": f"select order_id, order_id as gone from {end}",
        "models/broken.sql": f"select ((( from {end}",
        "models/root.yml": schema(m0=[{"name": "order_id", **old}, far]),
        "models/leaves.yml": leaves,
    }
    project = Memory(chain | files)
    new = {"name": "order_id", "description": "New.", "meta": {"owner": "finance"}}
    project.write({"models/root.yml": schema(m0=[new, far])})
    project.write({f"models/{leaf}.sql": f"select order_id from {end}" for leaf in ("copied", "authored")})
    project.refactor()
    assert project.columns("copied") == {"order_id": new}
    assert project.columns("authored") == {
        "order_id": {"name": "order_id", **own},
        "gone": {"name": "gone", "description": "Mine."},
    }
    assert project.description("broken.left_behind") == "Far up."


def test_a_file_that_gathers_many_is_not_parsed_for_each(monkeypatch):
    parsed, revision = [], moving.Revision

    def counted(text, name, like=""):
        parsed.append(name)
        return revision(text, name, like)

    monkeypatch.setattr(moving, "Revision", counted)
    entries = [f"  # About {number}.\n  - name: m{number}\n" for number in range(50)]
    entries[20] = "  - name: m20\n    meta: &shared {a: 1}\n    config: {meta: *shared}\n"
    texts = {f"{number}.yml": f"models:\n{entry}" for number, entry in enumerate(entries)}
    leaving = {name: [Move(("models", 0), "all.yml", ("models",))] for name in texts}
    moved = moving.move(leaving, texts | {"all.yml": ""}, lambda path: "")
    assert moved == dict.fromkeys(texts, "") | {"all.yml": "models:\n" + "\n".join(entries)}
    assert parsed.count("all.yml") == 4
