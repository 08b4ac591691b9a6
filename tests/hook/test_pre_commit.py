"""The hooks under the real pre-commit, which installs osmo from a git repository into an environment with no dbt."""

import shutil
from pathlib import Path

import pytest
import yaml
from harness import IGNORED, Project

SOURCE = Path(__file__).parents[2]
SOURCES = """
    sources:
      - name: raw
        tables:
          - name: things
            columns:
              - name: id
                description: Key.
              - name: size
                description: '{{ doc("size") }}'
"""
SHOP = {
    "models/_sources.yml": SOURCES,
    "models/docs.md": "{% docs size %}Size in inches.{% enddocs %}\n",
    "models/first.sql": "select id, size from {{ source('raw', 'things') }}\n",
    "models/second.sql": "select id from {{ ref('first') }}\n",
    "models/listed.sql": "select {{ wanted() }} from {{ ref('first') }}\n",
    "models/leaf.sql": "select id from {{ ref('second') }}\n",
    "models/coded.sql": "select * from {{ ref('codes') }}\n",
    "macros/wanted.sql": "{% macro wanted() %}{{ chosen() }}{% endmacro %}\n",
    "macros/chosen.sql": "{% macro chosen() %}id{% endmacro %}\n",
    "seeds/codes.csv": "code\na\n",
}
REPORTS = {
    "osmo.yml": "projects: [../shop]\n",
    "models/_sources.yml": "sources:\n  - name: shop\n    schema: main\n    tables:\n      - name: first\n",
    "models/sizes.sql": "select size from {{ source('shop', 'first') }}\n",
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    base = tmp_path_factory.mktemp("pre-commit")
    hooks = Project(base / "hooks")
    shutil.copytree(SOURCE / "osmo", hooks.root / "osmo", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(SOURCE / name, hooks.root)
    hooks.run("git", "init", "-q")
    hooks.commit()
    revision = hooks.run("git", "rev-parse", "HEAD").out.strip()

    repository = Repository(base / "repository", base / "store")
    for name, files in (("shop", SHOP), ("reports", REPORTS)):
        Project.create(repository.root / "dbt" / name, files, name=name, repository=False)
    uses = [{"id": "osmo"}, {"id": "osmo-check", "stages": ["manual"]}]
    config = {"repos": [{"repo": str(hooks.root), "rev": revision, "hooks": uses}]}
    repository.write({".pre-commit-config.yaml": yaml.safe_dump(config), ".gitignore": IGNORED, "notes.md": "Notes.\n"})
    repository.run("git", "init", "-q", "-b", "main")
    repository.run("git", "add", "-A")
    repository.run("pre-commit", "install", env=repository.variables)
    assert repository.try_commit().returncode == 1
    repository.accept()
    return repository


class Repository(Project):
    def __init__(self, root, store):
        super().__init__(root)
        self.variables = {"PRE_COMMIT_HOME": str(store)}
        self.shop, self.reports = Project(self.root / "dbt/shop"), Project(self.root / "dbt/reports")

    def try_commit(self):
        return self.run("git", "commit", "-m", "change", status=None, env=self.variables)

    def stage(self):
        self.run("git", "add", "-A")
        return self

    def accept(self):
        done = self.stage().try_commit()
        assert done.returncode == 0, done.said
        return done


@pytest.fixture
def repository(original):
    start = original.run("git", "rev-parse", "HEAD").out.strip()
    yield original
    original.run("git", "reset", "-q", "--hard", start)
    original.run("git", "clean", "-qfd")


def test_the_first_commit_documents_both_projects(repository):
    assert repository.shop.description("leaf.id") == "Key."
    assert repository.reports.description("sizes.size") == "Size in inches."


def test_a_commit_of_yaml_alone_reaches_every_copy(repository):
    repository.shop.replace("models/_sources.yml", "Key.", "Key, never reused.")
    done = repository.stage().try_commit()
    assert done.returncode == 1
    assert "dbt/shop/models/_models.yml" in done.said
    assert "with dbt" not in done.said
    assert repository.shop.description("leaf.id") == "Key, never reused."
    assert repository.reports.description("first.id") == "Key, never reused."
    repository.accept()


def test_a_doc_block_reaches_the_project_that_holds_its_text(repository):
    repository.shop.replace("models/docs.md", "inches", "centimetres")
    assert repository.stage().try_commit().returncode == 1
    assert repository.reports.description("sizes.size") == "Size in centimetres."


def test_a_comment_in_a_model_writes_nothing_downstream(repository):
    repository.shop.write({"models/second.sql": "select id, 1 as backlog from {{ ref('first') }}\n"})
    repository.run("git", "commit", "-qam", "unchecked", "--no-verify")
    repository.shop.write({"models/first.sql": "-- A remark.\n" + SHOP["models/first.sql"]})
    repository.stage()
    assert repository.try_commit().returncode == 0
    assert "backlog" not in repository.shop.columns("second")


def test_a_seed_brings_in_its_readers(repository):
    repository.shop.write({"seeds/codes.csv": "code,label\na,A\n"})
    assert repository.stage().try_commit().returncode == 1
    assert list(repository.shop.columns("coded")) == ["code", "label"]


def test_only_the_staged_part_of_a_file_counts(repository):
    repository.shop.write({"models/second.sql": "select id,\n  size\nfrom {{ ref('first') }}\n"})
    repository.stage().shop.replace("models/second.sql", "size\n", "size,\n  1 as unstaged\n")
    assert repository.try_commit().returncode == 1
    assert list(repository.shop.columns("second")) == ["id", "size"]
    assert "unstaged" in repository.shop.text("models/second.sql")


def test_the_checking_hook_prints_the_diff_and_writes_nothing(repository):
    repository.shop.write({"models/second.sql": "select id, size from {{ ref('first') }}\n"})
    before = repository.stage().shop.schemas()
    done = repository.run(
        "pre-commit", "run", "osmo-check", "--hook-stage", "manual", status=1, env=repository.variables
    )
    assert "+      - name: size" in done.said
    assert repository.shop.schemas() == before


def test_an_unrelated_file_reads_no_project(repository):
    repository.shop.write({"models/_sources.yml": "not: [yaml\n", "README.md": "About.\n"})
    assert repository.osmo("hook", "notes.md", "dbt/shop/README.md").said == ""


def test_a_macro_brings_in_its_callers_but_no_untracked_model(repository):
    repository.shop.replace("macros/chosen.sql", "%}id", "%}id, size")
    repository.stage().shop.write({"models/unfinished.sql": "select * from {{ ref('listed') }}\n"})
    assert repository.try_commit().returncode == 1
    assert list(repository.shop.columns("listed")) == ["id", "size"]
    assert repository.shop.find("unfinished") == (None, {})


def test_a_deleted_models_entry_goes_if_it_holds_only_copies(repository):
    repository.shop.write({"models/leaf.sql": None})
    assert repository.stage().try_commit().returncode == 1
    assert repository.shop.find("leaf") == (None, {})
    repository.accept()


def test_a_deleted_model_that_is_still_read_stops_the_commit(repository):
    repository.shop.write({"models/second.sql": None})
    done = repository.stage().try_commit()
    assert done.returncode == 1
    assert "'second' which was not found" in done.said
