"""The benchmarks run, and count no failure as a result. Nothing here judges a time."""

import sys

import pytest
from harness import Project

from benchmarks import first_run, generate, refactor, renames
from benchmarks.authored import facts_in
from benchmarks.cases import CASES
from benchmarks.commands import BenchmarkError
from benchmarks.copies import copy_project
from benchmarks.synthetic.graph import SHAPES, invent
from benchmarks.timing import measure


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    generate.main([str(folder), "--models", "12", "--run"], standalone_mode=False)
    return Project(folder)


def stamps(project):
    return {path: path.stat().st_mtime_ns for path in project.root.rglob("*")}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [1, 3, 200])
def test_the_seed_decides_the_project(shape, size):
    relations = invent(size, shape, seed=1)
    assert len({relation.name for relation in relations if relation.sql}) == size
    assert relations == invent(size, shape, seed=1) != invent(size, shape, seed=2)


def test_a_generated_project_settles_in_one_run_and_loses_nothing(generated, capsys):
    first_run.main([str(generated.root), "--draw", "3"], standalone_mode=False)
    lines = capsys.readouterr().out.splitlines()
    before, added, lost = (int(cell) for cell in lines[2].split("|")[2:-1])
    assert before and added and not lost
    assert sum(line.startswith("{") for line in lines) == 3


def test_dbt_builds_a_generated_project_after_renames(generated, capsys):
    renames.main([str(generated.root), "--columns", "4", "--models", "1"], standalone_mode=False)
    # The fourth column has its new name from an earlier rename.
    assert "| Columns | 3 | 0 | 0 | 1 |" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("Words.", "Others.", ["description"]),
        ("        description: Hidden.\n", "", ["description"]),
        ("[unique, not_null]", "[unique]", ["test"]),
        (" # Why.", "", ["comment"]),
        ("owner: crm", "owner: sales", ["meta value"]),
        ("name: id", "name: other", ["description", "description", "meta value", "tag", "test", "test"]),
        ("tags: [pii]", "config: {tags: [more, pii]}", []),
    ],
)
def test_the_comparison_sees_each_kind_of_loss(tmp_path, old, new, lost):
    schema = """
        models:
          - name: people # Why.
            columns:
              - name: id
                description: Hidden.
                description: Words.
                data_tests: [unique, not_null]
                tags: [pii]
                meta: {owner: crm}
    """
    project = Project.create(tmp_path, {"models/schema.yml": schema})
    before = facts_in(project.root)
    project.replace("models/schema.yml", old, new)
    assert sorted(fact.kind for fact in before - facts_in(project.root)) == lost


def test_cases_are_timed_without_touching_the_project(generated, capsys):
    before, cases = stamps(generated), ["yaml-edit", "sql-edit", "unchanged-offline", "explain"]
    refactor.main([str(generated.root), "--repeat", "1", "--cases", ",".join(cases)], standalone_mode=False)
    table = capsys.readouterr().out
    assert all(f"| {CASES[case].title} |" in table for case in cases)
    assert stamps(generated) == before


def test_links_in_a_copy_do_not_lead_back(tmp_path):
    original = tmp_path / "original"
    Project(tmp_path).write({"original/inside.yml": "old", "outside.yml": "old"})
    targets = [original / "inside.yml", tmp_path / "outside.yml"]
    for target in targets:
        (original / f"link_{target.name}").symlink_to(target)
    copy = copy_project(original, tmp_path / "copy")
    for target in targets:
        (copy / f"link_{target.name}").write_text("new")
        assert target.read_text() == "old"


@pytest.mark.parametrize(("code", "may_find_work"), [("exit(1)", False), ("exit(2)", True), ("raise ValueError", True)])
def test_a_failed_command_gives_no_figure(tmp_path, code, may_find_work):
    with pytest.raises(BenchmarkError):
        measure(tmp_path, (sys.executable, "-c", code), may_find_work=may_find_work)


@pytest.mark.skipif(sys.platform != "linux", reason="memory is read from /proc")
def test_memory_includes_child_processes(tmp_path):
    child = "import time; held = b'x' * 100_000_000; time.sleep(1)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert measure(tmp_path, (sys.executable, "-c", parent)).peak_bytes > 100_000_000
