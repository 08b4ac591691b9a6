"""Lineage, impact, paths and search on one small project."""

import json
import re
from itertools import pairwise
from textwrap import dedent

import pytest
from harness import Project


def ask(project, *arguments, **options):
    return json.loads(project.osmo(*arguments, "--format", "json", **options).out)


def names(found):
    return [one["name"] for one in found]


def test_a_shared_subtree_prints_once_where_it_is_nearest(shop):
    assert shop.osmo("lineage", "summary", "--upstream").out == dedent("""\
        summary

        Upstream (4)
        └── report
            ├── stg_things
            │   └── raw.things [source]
            └── uses_size
                └── stg_things  (see above)
    """)


def test_depth_and_direction(shop):
    answer = ask(shop, "lineage", "report", "--upstream", "--depth", "1")
    assert (names(answer["upstream"]), answer["downstream"]) == (["stg_things", "uses_size"], None)
    assert answer["subject"]["consumers"] == ["exposure board"]


def test_the_detailed_view(shop):
    said = shop.osmo("lineage", "uses_size", "--format", "detail").out
    assert "models/intermediate/uses_size.sql" in said and "Downstream: 2 in 2 levels, 1 direct" in said
    assert re.search(r"1 +report +incremental +models/report.sql +exposure board", said)


def test_column_lineage_tells_kinds_and_expressions(shop):
    said = shop.osmo("lineage", "USES_SIZE.Doubled").out
    assert "uses_size.doubled = size * 2" in said and "stg_things.size  (derived)" in said
    assert re.search(r"report.class = .*\(indirect\)", said) and "thing_id" not in said


def test_versions(shop):
    assert ask(shop, "lineage", "parcels")["subject"]["name"] == "parcels.v1"
    assert ask(shop, "lineage", "parcels.v2.zip")["subject"]["id"] == "model.shop.parcels.v2.zip"


def test_a_struct_s_field_is_followed_alone(shop):
    assert names(ask(shop, "lineage", "parcels.v2.zip")["upstream"]) == [
        "stg_things.address.zip",
        "raw.things.address.zip",
    ]
    assert names(ask(shop, "impact", "raw.things.address.zip")["models"]) == ["stg_things", "parcels.v2"]
    assert {"parcels.v1", "parcels.v2"} < set(names(ask(shop, "impact", "raw.things.address")["models"]))


def test_diagrams_keep_odd_names_as_text(shop, odd_name):
    mermaid = shop.osmo("lineage", f"odd.{odd_name}", "--format", "mermaid").out
    label = re.search(r'\["(odd[^"]*)"\]', mermaid)[1]
    assert not set(label) & set("<>|&\\]")
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == f"odd.{odd_name}"
    assert r'label="odd.a \"b\" |<i>&amp;amp;\\]"' in shop.osmo("lineage", "parcels.city", "--format", "dot").out


def test_a_column_s_impact_holds_what_it_reaches_and_nothing_else(shop):
    answer = ask(shop, "impact", "stg_things.size")
    assert [(one["name"], one["columns"]) for one in answer["models"]] == [
        ("uses_size", ["doubled"]),
        ("report", ["doubled"]),
    ]
    rest = {key: names(found) for key, found in answer.items() if found and key not in ("subjects", "models")}
    assert rest == {
        "steered": ["report"],
        "filters": ["filters_on_size"],
        "tests": ["not_null", "positive"],
        "consumers": ["sizes", "board"],
        "incremental": ["report"],
        "uses": ["filters_on_size", "uses_size", "sizes", "stg_things"],
    }


def test_a_model_s_impact(shop):
    answer = ask(shop, "impact", "uses_size")
    assert names(answer["models"]) == ["report", "summary"]
    assert sorted(names(answer["tests"])) == ["positive", "relationships"]
    assert "may need a full refresh" in shop.osmo("impact", "uses_size").out
    assert shop.osmo("impact", "summary").out == "Nothing depends on summary.\n"


@pytest.mark.parametrize(("subject", "count"), [("raw.things", 1), ("raw.things.loaded_at", 1), ("raw.things.id", 0)])
def test_freshness_checks(shop, subject, count):
    assert len(ask(shop, "impact", subject)["freshness_checks"]) == count


def test_a_dropped_column_and_a_reader_that_cannot_be_traced(copy):
    copy.replace("models/stg_things.sql", " size,", "")
    copy.write({"models/ignores_size.sql": "select (( from {{ ref('stg_things') }}"})
    answer = ask(copy, "impact", "stg_things.size")
    assert (names(answer["models"]), names(answer["untraced"])) == (["uses_size", "report"], ["ignores_size"])


def test_paths(shop):
    assert names(ask(shop, "graph", "path", "summary", "raw.things")["path"]) == [
        "raw.things",
        "stg_things",
        "report",
        "summary",
    ]
    stops = ask(shop, "graph", "path", "raw.things.size", "report.doubled")["path"]
    assert [stop.get("kind") for stop in stops] == [None, "same", "derived", "same"]
    assert "No path" in shop.osmo("graph", "path", "summary", "odd").out


def test_critical_paths(copy):
    assert len(ask(copy, "graph", "critical-path")["by_depth"]) == 5
    assert names(ask(copy, "graph", "critical-path", "uses_size.doubled")["by_depth"])[0] == "raw.things.size"
    times = {"stg_things": 1, "ignores_size": 9, "report": 2, "summary": None}
    results = [{"unique_id": f"model.shop.{name}", "execution_time": time} for name, time in times.items()]
    copy.write({"target/run_results.json": json.dumps({"results": results, "args": {"which": "build"}})})
    answer = ask(copy, "graph", "critical-path")
    assert (answer["seconds"], answer["bottleneck"]["name"]) == (10, "ignores_size")
    assert "Bottleneck: report (2.00 s)" in copy.osmo("graph", "critical-path", "summary").out
    copy.replace("target/run_results.json", "build", "generate")
    assert not ask(copy, "graph", "critical-path")["by_time"], "those are the times of compiling"


def test_search_finds_inherited_words_and_puts_origins_first(shop):
    assert names(ask(shop, "graph", "search", "INCHES")["hits"]) == ["raw.things.size", "stg_things.size"]
    assert names(ask(shop, "graph", "search", "report")["hits"]) == ["report"]


def test_a_misspelt_subject_gets_a_suggestion(shop):
    assert "Did you mean 'summary'?" in shop.osmo("lineage", "sumary", status=2).err
    assert "Did you mean 'doubled'?" in shop.osmo("impact", "report.dubled", status=2).err


def test_cycles_of_refs(copy):
    assert copy.osmo("graph", "cycles").out == "No cycles.\n"
    copy.write(
        {
            "models/stg_things.sql": "select * from {{ ref('summary') }}, {{ ref('ignores_size') }}",
            "models/odd.sql": "select * from {{ ref('odd') }}",
        }
    )
    circles = [set(names(circle)) for circle in ask(copy, "graph", "cycles")["cycles"]]
    for circle in ({"stg_things", "report", "summary"}, {"stg_things", "ignores_size"}, {"odd"}):
        assert circle in circles


def test_where_dbt_cannot_parse_the_calls_in_the_files_answer(copy):
    copy.write({"models/broken.sql": "{# {{ ref('odd') }} #} select * from {{ ref('parcels', v=2) }} {% if %}"})
    done = copy.osmo("lineage", "broken", "--format", "json")
    assert names(json.loads(done.out)["upstream"]) == ["parcels.v2", "stg_things", "raw.things"]
    assert "read from the ref and source calls" in done.err
    assert "Ask about a model" in copy.osmo("lineage", "report.doubled", status=2).err
    copy.osmo("graph", "export")
    assert "dbt could not parse `shop`" in copy.text("graphify-out/GRAPH_REPORT.md")


def test_a_chain_deeper_than_python_s_stack(tmp_path):
    ids = [f"model.deep.m{number}" for number in range(2500)]
    nodes = {
        node: {
            "unique_id": node,
            "resource_type": "model",
            "name": node.rpartition(".")[2],
            "package_name": "deep",
            "depends_on": {"nodes": [parent]},
        }
        for parent, node in pairwise(ids)
    }
    project = Project(tmp_path)
    project.write({"manifest.json": json.dumps({"metadata": {}, "nodes": nodes, "macros": {}})})
    lines = project.osmo("lineage", "m1", "--manifest", "manifest.json").out.splitlines()
    assert "m2499" in lines[-1] and max(map(len, lines)) < 160
    assert "only direct parents" in project.osmo("graph", "export", "--manifest", "manifest.json").err
