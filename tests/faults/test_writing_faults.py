"""All the files are replaced or none, whatever happens meanwhile."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import posix_only

# The real command, with something that happens just before its nth change to a schema file or the journal.
INTERRUPTED = """
import os, signal, sys
from osmo.cli.main import main
left, action = int(sys.argv.pop(1)), sys.argv.pop(1)
def watch(event, arguments):
    global left
    if event in ("os.rename", "os.remove") and any(str(path).endswith((".yml", "journal")) for path in arguments):
        left -= 1
        if left == 0:
            exec(action)
sys.addaudithook(watch)
main()
"""
KILL = "os.kill(os.getpid(), signal.SIGKILL)"


def interrupt(project, step, action, status):
    return project.run(sys.executable, "-c", INTERRUPTED, step, action, "yaml", "refactor", "--offline", status=status)


def changes(project):
    return project.run("git", "status", "--porcelain", "--untracked-files=all").out


@pytest.mark.parametrize("step", range(1, 8))
@posix_only
def test_the_run_after_a_kill_finishes_the_move(project, result, step):
    interrupt(project, step, KILL, -9)
    assert all(words in b"".join(project.schemas().values()) for words in (b"by hand", b"The second.", b"The third."))
    project.refactor()
    assert project.schemas() == result
    assert ".osmo" not in changes(project)


@posix_only
def test_a_kill_while_undoing_is_undone_too(project, result):
    interrupt(project, 7, KILL, -9)
    interrupt(project, 3, KILL, -9)
    assert "was killed" in project.refactor("--dry-run", status=2).err
    project.refactor()
    assert project.schemas() == result


@posix_only
def test_an_edit_after_a_kill_is_kept(project):
    interrupt(project, 5, KILL, -9)
    project.replace("models/docs/a.yml", "The key.", "New words.")
    assert "models/docs/a.yml was edited" in project.refactor(status=2).err
    assert "New words." in project.text("models/docs/a.yml")
    assert "The second." in project.text(".osmo_cache/before/models/one.yml")


@posix_only
def test_ctrl_c_undoes_what_was_written(project):
    interrupt(project, 6, "raise KeyboardInterrupt", 130)
    assert not changes(project)


def test_a_file_edited_during_the_run_keeps_the_edit(project):
    done = interrupt(project, 3, "open('models/one.yml', 'a').write('# mine')", 2)
    assert "models/one.yml changed while osmo was running" in done.err
    assert changes(project) == " M models/one.yml\n"
    assert project.text("models/one.yml").endswith("# mine")


@pytest.mark.parametrize("step", [0, 1])
@posix_only
def test_a_full_disk_changes_nothing(project, result, step):
    """It is full from the start, or from when the journal is complete."""
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (60, 60))"
    script = INTERRUPTED if step else INTERRUPTED.replace("main()", f"{limit}; main()")
    done = project.run(sys.executable, "-c", script, step, limit, "yaml", "refactor", "--offline", status=2)
    assert "Nothing was written" in done.err
    assert not changes(project)
    project.refactor()
    assert project.schemas() == result


def test_a_read_only_file_stops_all_writing(project):
    (project.root / "models/two.yml").chmod(0o444)
    assert "models/two.yml is read-only" in project.refactor(status=2).err
    assert not changes(project)


def test_two_runs_at_once_give_the_result_of_one(project, result):
    with ThreadPoolExecutor() as pool:
        statuses = {done.returncode for done in pool.map(lambda _: project.refactor(status=None), range(3))}
    assert {0} <= statuses <= {0, 2}
    assert project.schemas() == result


@posix_only
def test_links_stay_links_and_modes_stay(project, result):
    for name in ("docs/c", "two"):
        link = project.root / f"models/{name}.yml"
        real = link.rename(project.root / f"{link.stem}.txt")
        real.chmod(0o640)
        link.symlink_to(real)
    project.refactor()
    assert project.schemas() == result | {"models/two.yml": b"version: 2\n"}
    assert (project.root / "c.txt").read_bytes() == result["models/docs/c.yml"]
    assert (project.root / "c.txt").stat().st_mode & 0o777 == 0o640


def test_a_link_out_of_the_project_is_never_written_through(project, tmp_path):
    outside = (project.root / "models/two.yml").rename(tmp_path / "two.yml")
    (project.root / "models/two.yml").symlink_to(outside)
    before = outside.read_bytes()
    project.refactor()
    assert outside.read_bytes() == before
    assert project.text("models/docs/c.yml") == "version: 2\n"


def test_a_path_template_that_leaves_the_project_is_refused(project, tmp_path):
    project.replace("dbt_project.yml", "docs/{model}", "../../{model}")
    assert "outside the project" in project.refactor(status=2).err
    assert changes(project) == " M dbt_project.yml\n"
    assert not list(tmp_path.glob("*.yml"))


def test_a_journal_of_the_first_format_is_undone(project, result):
    old = project.text("models/two.yml").encode()
    journal = b"43626f3cc22fef435146759764b0edb0\x91\x83\xa4name\xaemodels/two.yml\xa3old\xc40" + old + b"\xa3new\xc0"
    project.write({".osmo_cache/journal": journal, "models/two.yml": None})
    assert "was killed" in project.refactor().err
    assert project.schemas() == result
