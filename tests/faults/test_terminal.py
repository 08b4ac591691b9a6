"""What a command does to its streams."""

import os
import subprocess

import pytest
from artifacts import Parsed
from harness import BIN, ENVIRONMENT


def test_a_closed_pipe_is_not_taken_for_work_found(project):
    reader, writer = os.pipe()
    os.close(reader)
    command = [BIN / "osmo", "yaml", "refactor", "--offline", "--dry-run"]
    done = subprocess.run(
        command, cwd=project.root, env=ENVIRONMENT, stdout=writer, stderr=subprocess.PIPE, check=False
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_only_a_terminal_gets_a_progress_bar(tmp_path):
    project = Parsed.of(tmp_path, {f"models/m{number}.sql": f"select 1 as c{number}" for number in range(300)})
    screen, terminal = pytest.importorskip("pty").openpty()
    command = [BIN / "osmo", "yaml", "refactor", "--offline", "--dry-run", *project.artifact_flags()]
    with subprocess.Popen(command, cwd=project.root, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=terminal):
        os.close(terminal)
        shown = b""
        while b"Would change" not in shown:
            shown += os.read(screen, 1 << 16)
    os.close(screen)
    assert b"[####" in shown
    assert "[#" not in project.refactor("--dry-run").err
