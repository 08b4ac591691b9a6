"""Damaged caches, a dbt that dies, and files made to exhaust."""

import os
import shutil
import sys

import pytest
from harness import BIN, posix_only

from osmo.cache import Cache

BOMB = "anchors:\n  - &a0 [x, x]\n" + "".join(f"  - &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    "damage", [lambda body: body[: len(body) // 2], lambda body: body[:-1] + b"?", lambda body: b""]
)
def test_a_damaged_cache_is_a_miss(project, result, damage):
    files = [path for path in (project.root / ".osmo_cache").rglob("*") if path.is_file()]
    assert len(files) > 3
    for path in (*files, project.root / ".osmo_cache/journal"):
        path.write_bytes(
            damage(path.read_bytes() if path.exists() else b"x" * 99) if path.name != ".gitignore" else b""
        )
    project.refactor()
    assert project.schemas() == result
    assert ".osmo_cache" not in project.run("git", "status", "--porcelain").out


def test_with_an_unwritable_cache_all_works_but_writing(project):
    before = project.schemas()
    shutil.rmtree(project.root / ".osmo_cache")
    project.write({".osmo_cache": "not a folder"})
    assert "osmo needs to write to this folder" in project.refactor(status=2).err
    shutil.rmtree(project.root / "target")
    assert "The key." in project.refactor("--dry-run").out
    assert project.schemas() == before


def test_a_worker_that_crashes_is_reported(project, tmp_path):
    before = project.schemas()
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\nif any(word.endswith('worker.py') for word in sys.orig_argv): os.kill(os.getpid(), 9)"
    )
    env = {"PYTHONPATH": os.pathsep.join(filter(None, (str(tmp_path), os.environ.get("PYTHONPATH"))))}
    assert "was not read" in project.refactor_online("--dry-run", env=env).err
    assert "dbt stopped with status -9" in project.refactor("--vars", "a: 1", env=env, status=2).err
    assert project.schemas() == before


def test_a_duplicate_key_loses_nothing(project):
    project.write({"models/two.yml": "models:\n  - name: c\n    description: Once.\n    description: Twice.\n"})
    project.refactor(status=None)
    assert all(words in b"".join(project.schemas().values()) for words in (b"Once.", b"Twice."))


@pytest.mark.parametrize(
    ("name", "body", "refusal"),
    [
        ("models/bomb.yml", BOMB, "aliases expand"),
        ("dbt_project.yml", BOMB, "aliases expand"),
        ("models/deep.yml", "a: " + "[" * 200_000 + "]" * 200_000, " nest"),
        ("models/huge.sql", 10**10, "larger than 50 MB"),
        ("dbt_project.yml", 10**10, "larger than 50 MB"),
    ],
    ids=["bomb", "project bomb", "nesting", "size", "project size"],
)
@posix_only
def test_exhausting_files_are_refused_within_a_cap(project, name, body, refusal):
    project.write({name: body if isinstance(body, str) else ""})
    if isinstance(body, int):
        os.truncate(project.root / name, body)
    memory = "ulimit -v 1000000;" if sys.platform == "linux" else ""
    done = project.run("sh", "-c", f'{memory} ulimit -t 10; exec "$0" yaml refactor --offline', BIN / "osmo", status=2)
    assert done.err.startswith(f"Error: {name}")
    assert refusal in done.err


def test_code_in_a_cache_from_elsewhere_is_never_run(project, tmp_path):
    assert Cache.at(project.root).local_key == Cache.at(project.root).local_key
    assert Cache.at(project.copy(tmp_path / "clone").root).local_key != Cache.at(project.root).local_key
