"""A repository that git will not read must not pass for one with no history."""

import pytest
from artifacts import Parsed

FILES = {
    "models/staged.sql": "select 1 as id",
    "models/mart.sql": "select id from {{ ref('staged') }}",
    "models/schema.yml": """
        models:
          - name: staged
            columns: [{name: id, description: The key.}]
          - name: mart
            columns: [{name: id, description: The key.}]
        """,
}


@pytest.fixture
def project(tmp_path):
    project = Parsed.of(tmp_path, FILES)
    project.replace("models/schema.yml", "The key.", "The order's key.")
    project.refactor("--check", "--dry-run", status=1)
    return project


@pytest.mark.parametrize(
    "command", [("yaml", "refactor", "--offline", "--check"), ("check",), ("hook", "models/schema.yml")]
)
def test_a_folder_that_git_distrusts_is_an_error(project, command):
    done = project.osmo(*command, env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_NOSYSTEM": "1"}, status=2)
    assert f"git config --global --add safe.directory {project.root.as_posix()}" in done.err


def test_a_repository_that_git_cannot_read_is_reported(project):
    (project.root / ".git/HEAD").unlink()
    assert "copies of edited texts are not looked for" in project.refactor("--check").err
