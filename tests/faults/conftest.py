import pytest
from harness import Project

FILES = {
    "models/a.sql": "select 1 as a_id",
    "models/b.sql": "select a_id from {{ ref('a') }}",
    "models/c.sql": "select a_id from {{ ref('b') }}",
    "models/one.yml": """
        models:
          # Kept by hand.
          - name: a
            columns:
              - name: a_id
                description: The key.
                data_tests: [unique]
          - name: b
            description: The second.
        """,
    "models/two.yml": "models:\n  - name: c\n    description: The third.\n",
    "models/docs/c.yml": "version: 2\n",
}


@pytest.fixture(scope="session")
def parsed(tmp_path_factory):
    """A run here creates two files, changes one and deletes two."""
    config = "models: {shop: {+dbt-osmosis: 'docs/{model}.yml'}}"
    project = Project.create(tmp_path_factory.mktemp("parsed"), FILES, config=config)
    project.dbt("parse")
    project.refactor("--dry-run")
    return project


@pytest.fixture(scope="session")
def result(parsed, tmp_path_factory):
    """The schema files after a run with no fault, which dbt parses."""
    project = parsed.copy(tmp_path_factory.mktemp("result"))
    project.refactor()
    assert project.manifest()["nodes"]["model.shop.c"]["columns"]["a_id"]["description"] == "The key."
    return project.schemas()


@pytest.fixture
def project(parsed, tmp_path):
    return parsed.copy(tmp_path / "shop")
