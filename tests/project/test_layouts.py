"""Custom paths, .dbtignore and local packages."""

import shutil

import pytest
from harness import Project

PACKAGE_DOCS = "models:\n  - name: base\n    columns:\n      - name: base_id\n        description: The key.\n"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {
        "packages.yml": "packages: [{local: library}]",
        "library/dbt_project.yml": "name: library",
        "library/macros/comment.sql": "{% macro comment() %}ours{% endmacro %}",
        "library/models/base.sql": "select 1 as base_id, 2 as unlisted",
        "library/models/patched.sql": "select base_id from {{ ref('base') }}",
        "library/models/schema.yml": PACKAGE_DOCS,
        "sql/child.sql": "select base_id from {{ ref('patched') }}",
        "sql/schema.yml": "models:\n  - name: patched\n  - name: child\n",
        "sql/drafts/broken.sql": "{{ ref(",
        "sql/drafts/schema.yml": "models: [",
        "manual/mkdocs.yml": "models: no dbt file",
        "data/codes.csv": "code\n1\n",
        ".dbtignore": "sql/drafts/\n",
    }
    config = """
        model-paths: [./sql/]
        seed-paths: [data]
        docs-paths: [manual]
        packages-install-path: vendor
        query-comment: "{{ library.comment() }}"
        """
    project = Project.create(
        tmp_path_factory.mktemp("layout"), files, config=config, tables="create table child (base_id int)"
    )
    (project.root / "vendor").mkdir()
    (project.root / "vendor/library").symlink_to("../library")
    project.first = project.refactor_online()
    return project


def test_custom_paths_are_read_and_ignored_files_are_not(project):
    assert project.run("git", "diff", "--name-only").out == "sql/schema.yml\n"
    assert "name: code" in "".join(path.read_text() for path in project.root.glob("data/*.yml"))


def test_a_package_is_read_and_the_root_may_describe_its_model(project):
    assert project.text("sql/schema.yml").count("description: The key.") == 2
    assert project.text("library/models/schema.yml") == PACKAGE_DOCS


def test_a_query_comment_from_a_package_does_not_stop_the_catalog(project):
    assert "data_type: INTEGER" in project.text("sql/schema.yml"), project.first.err


def test_a_copied_package_is_followed_and_never_written(project, tmp_path):
    copy = project.copy(tmp_path)
    (copy.root / "vendor/library").unlink()
    shutil.copytree(copy.root / "library", copy.root / "vendor/library")
    copy.replace("vendor/library/models/schema.yml", "The key.", "The code.")
    copy.refactor()
    assert copy.text("sql/schema.yml").count("description: The code.") == 2
    assert "unlisted" not in copy.text("vendor/library/models/schema.yml")
