"""On projects drawn at random: no authored value is lost, and a second run changes nothing."""

import random
import re

import pytest
import yaml
from artifacts import ref
from memory import Memory

from osmo.plan.result import Steps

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
