"""`git apply` on the dry run's diff gives the real run's bytes."""

import os
import subprocess

import pytest
from harness import BIN, ENVIRONMENT, Project

SOURCE = "models:\n  - name: a\n    columns:\n      - name: a_id\n        description: Größe\n"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    top = Project(tmp_path_factory.mktemp("repository"))
    files = {f"models/{name}.sql": "select a_id, 1 as one from {{ ref('a') }}" for name in "bcdef"} | {
        "models/a.sql": "select 1 as a_id",
        "models/a.yml": SOURCE,
        "models/crlf and bom.yml": b"\xef\xbb\xbfmodels:\r\n  - name: b\r\n",
        'models/größe "c".yml': b"models:\n  - name: c",
        "models/emptied.yml": "models:\n  - name: d\n    config: {dbt-osmosis: 'new folder/é.yml'}\n",
        "models/blank.yml": b"",
        "models/e.sql": "{{ config(**{'dbt-osmosis': 'blank.yml'}) }} select 1 as one",
        "models/link.txt": "models:\n  - name: f\n",
    }
    project = Project.create(top.root / "my project", files, repository=False)
    (project.root / "models/link.yml").symlink_to("link.txt")
    top.run("git", "init", "-q")
    top.commit()
    project.refactor("--dry-run")
    return top


def test_git_applies_the_diff_from_any_folder(repository, tmp_path):
    real = repository.copy(tmp_path / "real")
    diff = real.refactor("--dry-run", cwd="my project").stdout
    assert not real.run("git", "status", "--porcelain").out
    real.refactor(cwd="my project")
    assert "my project/models/new folder/é.yml" in real.schemas()
    assert "my project/models/emptied.yml" not in real.schemas()
    for name, folder in (("top", "."), ("inside", "my project")):
        patched = repository.copy(tmp_path / name)
        patched.run("git", "apply", stdin=diff, cwd=folder)
        assert patched.schemas() == real.schemas()


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour(repository, no_color, is_coloured):
    screen, terminal = pytest.importorskip("pty").openpty()
    command = [BIN / "osmo", "yaml", "refactor", "--offline", "-d", "--project-dir", "my project", "b"]
    subprocess.run(command, cwd=repository.root, env=ENVIRONMENT | {"NO_COLOR": no_color}, stdout=terminal, check=True)
    shown = os.read(screen, 10_000)
    os.close(screen)
    os.close(terminal)
    assert b"name: a_id" in shown
    assert (b"\x1b[32m+" in shown) == is_coloured
