"""On projects drawn at random: no authored value is lost, a second run changes nothing, and the hook misses nothing."""

import random
import re

import pytest
import yaml
from artifacts import ref
from memory import Memory

from osmo.lineage.reach import reached_columns
from osmo.plan.refactor import plan_project
from osmo.plan.result import Steps
from osmo.progress import Progress
from osmo.project.schemas import entries_of
from osmo.yaml_edit.editor import edit
from osmo.yaml_edit.edits import Remove, Set

NAMES = ["id", "size", "paid_amount", "start_date", "plan_name", "zip_code", "note"]
FORMS = ["{a}", "{a}", "{a}", "{b} as {a}", "max({a}) over () as {a}", "{a} + {b} as {a}", "1 as {a}"]
OPTIONS = [{}, {}, {}, {"sort-by": "alphabetical"}, {"sort-by": "database"}, {"inherit-by": "name"}]
OPTIONS += [{"skip-add-columns": True}, {"skip-add-tags": True}, {"add-progenitor-to-meta": True}]


def entry(draw, name, columns):
    """Each authored value is unique and starts with `own`. Shared ones make agreement, copies and ties."""

    def column(named):
        mark = f"own-{name}-{named}"
        labels = draw.choice([{}, {}, {"tags": [f"{mark}-tag", "pii"]}, {"meta": {draw.choice("ab"): f"{mark}-meta"}}])
        text = draw.choice([None, None, None, f"{mark}-text", f"About {named}.", "Undefined"])
        return (
            {"name": draw.choice([named, named, named.upper()])}
            | ({"description": text} if text else {})
            | ({"config": labels} if labels and draw.random() < 0.5 else labels)
            | ({"data_tests": [f"{mark}-test"]} if draw.random() < 0.1 else {})
        )

    return {"name": name, "columns": [column(named) for named in columns]}


def drawn_files(draw):
    has = {f"raw.t{number}": NAMES for number in range(3)}
    tables = [entry(draw, name[4:], NAMES) for name in has]
    files = {"models/sources.yml": {"sources": [{"name": "raw", "tables": tables}]}}
    sql = {}
    for name in (f"m{number}" for number in range(40)):
        parent, other = draw.choices(list(has), k=2)
        has[name] = draw.sample(has[parent], draw.randint(min(3, len(has[parent])), len(has[parent])))
        selected = ", ".join(draw.choice(FORMS).format(a=a, b=draw.choice(has[parent])) for a in has[name])
        code = f"select {selected} from {ref(parent)}"
        if draw.random() < 0.3:
            code += (
                f" union all select {', '.join(a if a in has[other] else 'null' for a in has[name])} from {ref(other)}"
            )
        elif draw.random() < 0.2:
            code, has[name] = f"select * from {ref(parent)}", has[parent]
        sql[f"models/{draw.choice('xy')}/{name}.sql"] = code + draw.choice([""] * 15 + [" where (("])
        if draw.random() < 0.7:
            options = draw.choice(OPTIONS) | draw.choice([{}, {"path": "{model}"}, {"path": "/s0"}, {"path": "/s1"}])
            listed = entry(draw, name, draw.sample(NAMES, draw.randint(1, 5))) | {"meta": {"osmo": options}}
            files.setdefault(f"models/s{draw.randrange(3)}.yml", {"models": []})["models"].append(listed)
    flow = draw.choice([False, None])
    return sql | {path: yaml.safe_dump(data, sort_keys=False, default_flow_style=flow) for path, data in files.items()}


def authored(project):
    """The authored values that still stand in the entry and column that they were written for."""
    found = set()
    for data in map(yaml.safe_load, project.schemas().values()):
        for holder in data.get("models") or data["sources"][0]["tables"]:
            for column in holder.get("columns", ()):
                found.update(re.findall(rf"own-{holder['name']}-{column['name'].lower()}-\w+", str(column)))
    return found


@pytest.mark.parametrize("seed", range(24))
def test_nothing_is_lost_and_a_second_run_changes_nothing(seed):
    draw = random.Random(seed)
    project = Memory(drawn_files(draw))
    options = {"glossary": seed % 2 == 0, "steps": Steps(under_config=draw.choice([None, True, False]))}
    before = authored(project)
    project.refactor(**options)
    assert authored(project) == before
    assert project.is_settled(**options)
    project.write({"models/sources.yml": project.text("models/sources.yml").replace("own-t", "new-t")})
    project.refactor(**options)
    assert authored(project) == {value for value in before if not value.startswith("own-t")}
    assert project.is_settled(**options)


def edit_sql(draw, project, name):
    path = next(path for path in project.files if path.endswith(f"/{name}.sql"))
    old, new = draw.sample(NAMES, 2)
    pattern, replacement = draw.choice(
        [
            ("^select", "select 1 as fresh_column,"),
            (rf"\b{old}\b", new),
            (rf"(?<!as )\b{old}(,| from)", rf"{old} as renamed\1"),
            (r"select \w+,", "select"),
            (r"select (\w+), (\w+),", r"select \2, \1,"),
            (" from", f"{{% if var('wide', false) %}}, {old} as hidden{{% endif %}} from"),
            ("$", " -- A remark."),
        ]
    )
    project.write({path: re.sub(pattern, replacement, project.text(path), count=1)})


def edit_yaml(draw, project, name):
    path, entry = project.find(name)
    at = next(at for names, at, _ in entries_of(yaml.safe_load(project.text(path))) if names[-1] == name)
    at = (*at, "columns", draw.randrange(len(entry["columns"])))
    change = draw.choice(
        [Set((*at, "description"), "New words."), Set((*at, "tags"), ["phi"]), Set((*at, "meta"), {"a": 1}), Remove(at)]
    )
    project.write({path: edit(project.text(path), [change], path).encode()})


@pytest.mark.parametrize("seed", range(4))
def test_an_edit_changes_no_column_that_it_is_not_found_to_reach(seed):
    draw, spared = random.Random(seed), 0
    settled = Memory(drawn_files(draw))
    settled.refactor()
    settled.commit()
    for _ in range(12):
        project, name = settled.copy(), draw.choice(["t0", "t1", *(f"m{number}" for number in range(8))])
        (edit_yaml if name[0] == "t" or (project.columns(name) and draw.random() < 0.4) else edit_sql)(
            draw, project, name
        )
        lineage = project.inheritance().lineage
        touched = {node.id for node in lineage.graph.nodes.values() if node.name == name}
        only = reached_columns(lineage, touched)
        reached = {*touched, *only}
        inheritance = project.inheritance(*map(lineage.graph.label, reached))
        plan = plan_project(inheritance, inheritance.project, reached, Steps(), Progress(), only=only)
        assert plan.files == project.plan().files
        spared += len(lineage.graph.descendants(touched) - reached)
    assert spared


def test_sensitive_data_in_a_new_branch_reaches_past_a_star():
    files = {
        "models/people.sql": "select 1 as id, 'a' as email",
        "models/people.yml": "models: [{name: people, columns: [{name: email, tags: [pii]}]}]",
        "models/staged.sql": f"select id from {ref('people')}",
        "models/starred.sql": f"select * from {ref('staged')}",
        "models/further.sql": f"select * from {ref('starred')}",
    }
    project = Memory(files)
    project.replace("models/staged.sql", "id", "id {% if var('wide', false) %}, email{% endif %}")
    assert "model.shop.further" in reached_columns(project.inheritance().lineage, {"model.shop.staged"})


@pytest.mark.parametrize("seed", range(10))
def test_a_plan_for_one_model_is_the_same_without_the_columns_that_it_does_not_inherit_from(seed):
    draw = random.Random(seed)
    project = Memory(drawn_files(draw))
    if seed % 2:
        project.refactor()
        for number in range(12):
            edit_sql(draw, project, f"m{number}")
    whole = project.inheritance()
    for name in (f"m{number}" for number in draw.sample(range(40), 8)):
        expected = plan_project(whole, whole.project, {f"model.shop.{name}"}, Steps(), Progress())
        found = project.plan(name)
        assert (found.files, found.summary) == (expected.files, expected.summary)
