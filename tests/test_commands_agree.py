"""On generated projects, refactor, check, diff schema, todo and the site all say the same about each column."""

import random

import pytest
import yaml
from memory import Memory

from osmo.checks.survey import Survey
from osmo.progress import ignore
from osmo.project.run_results import Run
from osmo.queries.todo import blank_columns
from osmo.report.columns import todo_csv
from osmo.site.contents import site_contents
from osmo.site.health import health_of
from osmo.site.project_renderer import ProjectRenderer

NAMES = ["order_id", "amount", "city", "Email", "tmp_flag", "note"]
CONFIGS = [
    *[{}] * 4,
    {"materialized": "ephemeral"},
    {"contract": {"enforced": True}},
    {"meta": {"osmo": {"skip-add-columns": True}}},
    {"meta": {"osmo": {"column-ignore-patterns": ["tmp_"]}}},
]


def listed(chance, names):
    """Some of the names, in any letter case, and perhaps one that no table has."""
    chosen = [name for name in [*names, "dropped"] if chance.random() < 0.45]
    spelt = [chance.choice([name, name, name.upper()]) for name in chosen]
    return [
        {"name": name} | ({"description": f"The {name.lower()}."} if chance.random() < 0.4 else {}) for name in spelt
    ]


def generated(seed):
    chance = random.Random(seed)
    tables = {"source('raw', 'orders')": NAMES}
    source = {"name": "raw", "tables": [{"name": "orders", "columns": listed(chance, NAMES)}]}
    files, entries, configs = {}, [], {}
    for name in (f"model_{number}" for number in range(6)):
        parent = chance.choice(list(tables))
        kept = chance.sample(tables[parent], chance.randint(1, len(tables[parent])))
        select, names = chance.choice(
            [
                ("*", tables[parent]),
                (", ".join(kept), kept),
                (f"{kept[0]} as {name}_key, {kept[-1]} + 1 as {name}_sum", [f"{name}_key", f"{name}_sum"]),
                (f"{kept[0]}{{% if var('wide', false) %}}, 1 as dropped{{% endif %}}", kept[:1]),
                ("(( not sql", kept),
            ]
        )
        files[f"models/{name}.sql"] = f"select {select} from {{{{ {parent} }}}}"
        tables[f"ref('{name}')"], configs[name] = names, chance.choice(CONFIGS)
        entries += [{"name": name, "columns": listed(chance, names)}] if chance.random() < 0.7 else []
    files["models/schema.yml"] = yaml.safe_dump({"sources": [source], "models": entries})
    known = {"raw.orders": dict.fromkeys(chance.sample(NAMES, chance.randint(5, 6)), "int")}
    project = Memory(files, configs=configs, catalog=chance.choice([None, known, known]))
    project.is_online = chance.random() < 0.5
    return project


def columns_in_yaml(project):
    """Whether each column that the YAML lists has a description."""
    names = {"raw.orders": "orders", **{f"model_{number}": f"model_{number}" for number in range(6)}}
    return {
        f"{label}.{name}".lower(): "description" in column
        for label, model in names.items()
        for name, column in project.columns(model).items()
    }


def differences(project, change):
    return {f"{one.model}.{one.column}".lower() for one in project.schema_diff() if one.change == change}


def site(inheritance):
    survey, project = Survey(inheritance), inheritance.project
    renderers = {project: ProjectRenderer(project, Run([]), (), ignore, sql=True)}
    return site_contents(survey, renderers, project.settings, [], lambda: health_of(survey, renderers))


@pytest.fixture(params=range(60))
def project(request):
    return generated(request.param)


def test_on_which_columns_are_gone(project):
    inheritance, notes = project.inheritance(), project.plan().summary.notes
    gone = {note.name.lower() for note in notes if note.topic in ("removed", "kept", "not_removable")}
    assert {one.name.lower() for one in project.check().findings if one.rule == "missing-column"} == gone
    assert differences(project, "removed") == gone
    pages = site(inheritance).node_pages.values()
    assert not gone & {
        f"{one.entry.label}.{c.name}".lower() for one in pages for c in one.page.columns if not c.readers
    }


def test_on_coverage_before_and_after(project):
    inheritance, summary = project.inheritance(), project.plan().summary
    coverage = project.check().coverage
    assert (coverage.columns, coverage.documented) == (summary.columns, summary.documented_before)
    figures = site(inheritance).health().figures
    assert (figures.columns, figures.documented) == (coverage.columns, coverage.documented)
    assert figures.described == summary.documented_after + summary.not_written
    project.refactor()
    assert project.check().coverage.documented == summary.documented_after


def test_on_which_columns_the_yaml_lacks(project):
    lacking, before = differences(project, "added"), columns_in_yaml(project)
    project.refactor()
    added = columns_in_yaml(project).keys() - before.keys()
    assert added <= lacking
    assert differences(project, "added") == lacking - added


def test_on_how_many_columns_the_todo_list_fills(project):
    project.refactor()
    rows, before = (
        blank_columns(inheritance := project.inheritance(), inheritance.graph.nodes),
        columns_in_yaml(project),
    )
    filled = todo_csv(rows).replace(",,,", ",Filled in.,,")
    project.write({"dictionary.csv": filled})
    project.refactor(dictionary="dictionary.csv")
    described = [name for name, has_text in columns_in_yaml(project).items() if has_text and not before.get(name)]
    assert len(described) == sum(row.fills for row in rows)
