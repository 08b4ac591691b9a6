"""osmo changes a value only on evidence that it is a copy, and that its origin or its SQL has changed since."""

import json
import shutil

import pytest
from artifacts import Parsed, ref
from memory import Memory

SCHEMA = "models/schema.yml"
READS = f"from {ref('people')} p join {ref('shops')} s using (id)"
FILES = {
    "models/people.sql": "select 1 as id, 'a' as city, 2 as age",
    "models/shops.sql": "select 1 as id, 'b' as city, 'c' as street",
    "models/report.sql": f"select p.city, p.age {READS}",
    "models/last.sql": f"select city as place from {ref('report')}",
    SCHEMA: """
        models:
          - name: people
            columns:
              - {name: id}
              - {name: city, description: Where they live., tags: [home], meta: {owner: crm}}
              - {name: age, description: In years.}
          - name: shops
            columns:
              - {name: id}
              - {name: city, description: Where it trades.}
              - {name: street}
    """,
}


@pytest.fixture(scope="module")
def documented():
    project = Memory(FILES)
    project.refactor()
    project.commit()
    return project


@pytest.fixture
def clone(tmp_path):
    """A real repository, in which only git can show a copy."""
    project = Parsed.of(tmp_path, FILES)
    project.refactor()
    project.commit()
    shutil.rmtree(project.root / ".osmo_cache")
    return project


@pytest.fixture(params=[Memory.forget_record, Memory.forget_history], ids=["by git", "by the record"])
def shop(request, documented):
    project = documented.copy()
    request.param(project)
    return project


def reword(project):
    project.replace(SCHEMA, "Where they live.", "Their town.")


@pytest.mark.parametrize(
    ("selected", "text", "tags"),
    [
        ("s.city", "Where it trades.", set()),
        ("s.street as city", None, set()),
        ("p.city || '!' as city", None, set()),
        ("trim(p.city) as city", "Where they live.", {"home"}),
        # Broken SQL shows no other input.
        ("p.town as city", "Where they live.", {"home"}),
    ],
)
def test_a_copy_follows_the_sql(shop, selected, text, tags):
    shop.replace("models/report.sql", "p.city", selected)
    summary = shop.refactor()
    assert shop.description("report.city") == shop.description("last.place") == text
    assert shop.tags("last.place") == tags
    assert ('description "Where they live."' in summary) == (text != "Where they live.")
    assert shop.is_settled()


def test_an_edited_copy_is_its_authors_and_is_shown_beside_a_new_expression(clone):
    before, name, after = clone.text(SCHEMA).partition("name: report")
    clone.write({SCHEMA: before + name + after.replace("In years.", "Their age in years.")})
    clone.commit()
    clone.replace("models/report.sql", "p.age", "p.age * 12 as age")
    assert 'report.age: "Their age in years." is now p.age * 12' in clone.refactor().out
    assert clone.description("report.age") == "Their age in years."
    assert "`Their age in years.`" in clone.refactor("--dry-run", "--format", "markdown").out


def test_what_went_stale_before_the_base_stays_until_an_older_base_is_given(clone):
    reword(clone)
    clone.commit()
    clone.refactor("--check")
    report = json.loads(clone.osmo("check", "--only", "stale-copy", "--base", "HEAD~1", "--format", "json").out)
    assert [finding["name"] for finding in report["findings"]] == ["report.city", "last.place"]
    clone.write({"osmo.yml": "base: HEAD~1"})
    clone.refactor()
    assert clone.description("last.place") == "Their town."


def test_a_branch_and_the_merge_that_ci_checks_out_agree(clone):
    clone.branch()
    reword(clone)
    clone.commit()
    clone.replace(SCHEMA, "Their town.", "Their city.")
    clone.commit()
    diff = clone.refactor("--dry-run").out
    assert "+        description: Their city." in diff
    clone.run("git", "checkout", "-q", "--detach", "main")
    clone.run("git", "merge", "-q", "--no-ff", "-m", "merge", "work")
    assert clone.refactor("--dry-run").out == diff


def test_a_text_that_a_column_had_before_its_input_did_is_no_copy(clone):
    clone.branch()
    clone.replace("models/report.sql", "p.age", "p.age, s.street")
    clone.refactor()
    head, _, tail = clone.text(SCHEMA).rpartition("- name: street")
    clone.write({SCHEMA: head + "- {name: street, description: The road.}" + tail})
    clone.commit()
    clone.replace(SCHEMA, "{name: street}", "{name: street, description: The road.}")
    clone.commit()
    clone.replace(SCHEMA, "The road.", "Street and number.")
    clone.refactor()
    assert (clone.description("shops.street"), clone.description("report.street")) == (
        "Street and number.",
        "The road.",
    )


def test_a_dry_run_leaves_no_record(tmp_path):
    project = Parsed.of(tmp_path, FILES, repository=False)
    project.run("git", "apply", stdin=project.refactor("--dry-run").stdout)
    reword(project)
    project.refactor()
    assert project.description("last.place") == "Where they live."


def test_a_base_that_git_does_not_know_is_an_error(clone):
    assert "git cannot find 'nowhere'" in clone.refactor("--base", "nowhere", status=2).err
