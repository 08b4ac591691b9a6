import json
import re

import pytest

FILES = ("graph.json", "lineage.json", "GRAPH_REPORT.md", "graph.html")
START, END = "<!-- osmo start -->", "<!-- osmo end -->"


@pytest.fixture(scope="module")
def exported(shop, tmp_path_factory):
    project = shop.copy(tmp_path_factory.mktemp("export"))
    project.osmo("graph", "export", cwd="models")
    return project


def test_the_graph_has_what_graphify_needs_and_no_noise(exported):
    graph = json.loads(exported.text("graphify-out/graph.json"))
    nodes = {node["id"]: node for node in graph["nodes"]}
    assert {node["type"] for node in nodes.values()} == {"model", "source", "exposure", "analysis"}
    assert len({node["label"] for node in nodes.values()}) == len(nodes)
    edges = {(link["source"], link["target"]) for link in graph["links"]}
    assert {("model.shop.stg_things", "model.shop.uses_size"), ("model.shop.report", "exposure.shop.board")} < edges
    assert {end for edge in edges for end in edge} == nodes.keys()
    models = {node["label"]: node for node in nodes.values() if node["type"] == "model"}
    assert [models[name]["layer"] for name in ("stg_things", "uses_size", "odd")] == ["staging", "intermediate", "mart"]
    assert [models[name]["community_name"] for name in ("uses_size", "ignores_size")] == ["sales", "hourly"]
    assert models["report"]["community"] == models["summary"]["community"]
    assert models["report"]["source_file"] == "models/report.sql"


def test_lineage_is_transitive(exported):
    lineage = json.loads(exported.text("graphify-out/lineage.json"))
    assert lineage["ancestors"]["model.shop.uses_size"] == ["model.shop.stg_things", "source.shop.raw.things"]
    assert {"model.shop.summary", "test.shop.positive"} < set(lineage["descendants"]["model.shop.uses_size"])


def test_users_text_is_no_markup_in_the_report(exported):
    report = exported.text("graphify-out/GRAPH_REPORT.md")
    assert "| `stg_things` | staging | 6 | 8 |" in report and "<script>" in report
    prose = re.sub(r"(`+).*?\1", "", report)
    assert "<" not in prose and "[" not in prose and "# heading" not in prose


def test_columns_on_request_and_the_same_bytes_anywhere(copy, exported):
    copy.osmo("graph", "export", env={"PYTHONHASHSEED": "1"})
    for name in FILES:
        assert copy.text(f"graphify-out/{name}") == exported.text(f"graphify-out/{name}"), name
    copy.osmo("graph", "export", "--columns", "--out", "a/b")
    graph = json.loads(copy.text("a/b/graph.json"))
    labels = {node["id"]: node["label"] for node in graph["nodes"]}
    edges = {(labels[link["source"]], link["relation"], labels[link["target"]]) for link in graph["links"]}
    assert ("stg_things.size", "derived", "uses_size.doubled") in edges
    assert ("stg_things.address", "same", "parcels.v1.city") in edges
    assert next(node for node in graph["nodes"] if node["label"] == "summary.thing_id")["rationale"] == "Key."


def test_the_block_is_added_once_and_then_replaced_in_place(copy):
    before = f"\ufeff# Rules\r\nKeep the `{START}` line.\r\nNo line end"
    copy.write({"AGENTS.md": before.encode()})
    (copy.root / "LINKED.md").symlink_to("AGENTS.md")
    copy.osmo("graph", "export", "--instructions", "LINKED.md")
    first = copy.text("AGENTS.md")
    assert first.startswith(f"{before}\r\n\r\n{START}\r\n") and first.endswith(f"{END}\r\n")
    assert first.count("\n") == first.count("\r\n")
    copy.write({"AGENTS.md": (first.replace("## dbt lineage", "stale") + "After\n\n").encode()})
    copy.osmo("graph", "export", "--instructions", "LINKED.md")
    assert copy.text("AGENTS.md") == first + "After\n\n"
    assert (copy.root / "LINKED.md").is_symlink()


def test_a_new_file_s_commands_work_from_its_folder(copy):
    copy.osmo("graph", "export", "--instructions", "../AGENTS.md")
    text = copy.text("../AGENTS.md")
    copy.osmo(*re.search(r"`osmo (graph export .*)`", text)[1].split(), cwd="..")
    assert copy.text("../AGENTS.md") == text and "`shop/graphify-out/graph.json`" in text


@pytest.mark.parametrize("markers", [[START], [END], [END, START], [START, END, START, END]])
def test_unbalanced_markers_are_refused(copy, markers):
    text = "\nmine\n".join(["# Rules", *markers, ""])
    copy.write({"AGENTS.md": text})
    assert "AGENTS.md:3" in copy.osmo("graph", "export", "--instructions", "AGENTS.md", status=2).err
    assert copy.text("AGENTS.md") == text and not (copy.root / "graphify-out").exists()


def test_a_link_in_the_export_is_replaced_and_a_linked_instructions_file_is_followed(copy):
    copy.write({"notes.txt": "Mine.", "AGENTS.md": "# Rules"})
    (copy.root / "graphify-out").mkdir(exist_ok=True)
    (copy.root / "graphify-out/graph.json").unlink(missing_ok=True)
    (copy.root / "graphify-out/graph.json").symlink_to(copy.root / "notes.txt")
    (copy.root / "LINKED.md").symlink_to("AGENTS.md")
    copy.osmo("graph", "export", "--instructions", "LINKED.md")
    assert copy.text("notes.txt").strip() == "Mine."
    assert "osmo start" in copy.text("AGENTS.md")


def test_layers_follow_the_setting(copy):
    copy.write({"osmo.yml": "layer-prefixes: {staging: [ignores_]}"})
    copy.osmo("graph", "export")
    nodes = json.loads(copy.text("graphify-out/graph.json"))["nodes"]
    assert next(node["layer"] for node in nodes if node["label"] == "ignores_size") == "staging"
