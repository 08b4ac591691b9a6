"""Copies follow their origin, as far as git and earlier runs can tell them from an author's words."""

import pytest
from artifacts import Parsed, ref
from memory import Memory

SOURCES = "models/sources.yml"
COLUMNS = "city, note, moved, erased, email, tier, plain"
FILES = {
    SOURCES: """
        sources:
          - name: raw
            tables:
              - name: people
                columns:
                  - name: city
                    description: Old city.
                    tags: [old_tag, lasting]
                    meta: {owner: ann, team: red, level: 1}
                  - name: note
                    description: "{{ doc('note') }}"
                  - name: moved
                    description: Soon in a block.
                  - name: erased
                    description: Soon erased.
                  - name: email
                    tags: [pii]
                  - name: tier
                    description: Old tier.
                  - name: plain
                    description: Old block.
    """,
    "models/docs.md": "{% docs note %}Old note.{% enddocs %}",
    "models/first.sql": f"select {COLUMNS} from {ref('raw.people')}",
    "models/second.sql": f"select *, city as town from {ref('first')}",
    "models/authored.sql": f"select city, note, tier from {ref('first')}",
    "models/unwritten.sql": f"select city from {ref('raw.people')}",
    "models/past_unwritten.sql": f"select city from {ref('unwritten')}",
    "models/late_namesake.sql": f"select city as home_town from {ref('first')} cross join {ref('towns')}",
    "models/towns.sql": "select 1 as home_town",
    "models/schema.yml": """
        models:
          - name: authored
            columns:
              - {name: city, description: My city., tags: [mine], meta: {owner: me}}
              - {name: note, description: Old note.}
              - {name: tier, description: Old tier., meta: {osmo: {inherit: false}}}
          - name: unwritten
            meta: {osmo: {skip-add-tags: true, skip-merge-meta: true}}
          - name: towns
            columns:
              - name: home_town
                description: Undefined
    """,
}


def edit(project):
    for old, new in {
        "Old city.": "New city.",
        "old_tag": "new_tag",
        "owner: ann, team: red": "owner: bob",
        "Soon in a block.": "\"{{ doc('moved') }}\"",
        "Soon erased.": "''",
        "[pii]": "[]",
        "Old tier.": "New tier.",
    }.items():
        project.replace(SOURCES, old, new)
    project.replace("models/schema.yml", "Undefined", "A namesake's words.")
    project.write({"models/docs.md": "{% docs note %}New note.{% enddocs %}{% docs moved %}Moved.{% enddocs %}"})


def uncommitted_without_record(project):
    project.forget_record()
    edit(project)


def committed_without_record(project):
    project.branch()
    edit(project)
    project.commit()
    project.commit()
    project.forget_record()


def without_git(project):
    project.forget_history()
    edit(project)


def committed_on_main(project):
    edit(project)
    project.commit()


def moved_to_another_file(project):
    project.branch()
    edit(project)
    project.write({"models/raw/_raw.yml": project.text(SOURCES), SOURCES: None})
    project.commit()
    project.forget_record()


@pytest.fixture(scope="module")
def first_day():
    project = Memory(FILES)
    project.refactor()
    project.commit()
    return project


@pytest.fixture(
    scope="module",
    params=[
        uncommitted_without_record,
        committed_without_record,
        committed_on_main,
        without_git,
        moved_to_another_file,
    ],
)
def shop(request, first_day):
    project = first_day.copy()
    request.param(project)
    project.summary = project.refactor(verbose=True)
    project.git_shows_the_edit = request.param not in (committed_on_main, without_git)
    return project


def test_copies_follow(shop):
    for column in ("first.city", "second.city", "second.town", "past_unwritten.city", "late_namesake.home_town"):
        assert shop.description(column) == "New city."
        assert shop.tags(column) == {"new_tag", "lasting"}
        assert shop.meta(column) == {"owner": "bob", "level": 1}


def test_copies_follow_doc_blocks(shop):
    assert shop.description("second.moved") == "{{ doc('moved') }}"
    # A person pasted this one, so osmo has no record of it.
    assert shop.description("authored.note") == ("{{ doc('note') }}" if shop.git_shows_the_edit else "Old note.")


def test_an_authors_values_stay(shop):
    assert shop.description("authored.city") == "My city."
    assert shop.tags("authored.city") == {"mine", "new_tag", "lasting"}
    assert shop.meta("authored.city") == {"owner": "me", "level": 1}
    assert shop.description("authored.tier") == "Old tier."


def test_a_blank_never_propagates(shop):
    assert shop.description("second.erased") == "Soon erased."


def test_a_sensitive_tag_is_only_reported(shop):
    assert shop.tags("first.email") == shop.tags("second.email") == {"pii"}
    assert "first.email (pii)" in shop.summary


def test_the_summary_names_what_was_replaced_or_removed(shop):
    changed = dict(line.strip().rsplit(": ", 1) for line in shop.summary.splitlines() if '": ' in line)
    assert "second.town" in changed['description "Old city." -> "New city."']
    assert "second.town" in changed['tag "old_tag"']


def test_a_second_run_changes_nothing(shop):
    assert shop.is_settled()


def test_a_shallow_clone_changes_less_until_it_is_deepened(tmp_path):
    origin = Parsed.of(tmp_path / "origin", FILES)
    origin.refactor()
    origin.commit()
    origin.branch()
    edit(origin)
    origin.commit()
    origin.commit()
    origin.run("git", "checkout", "-q", "main")
    origin.run("git", "clone", "-qbwork", "--depth=1", "--no-single-branch", origin.root.as_uri(), tmp_path / "clone")
    clone = Parsed(tmp_path / "clone")
    clone.refactor()
    assert clone.description("second.city") == "Old city."
    assert clone.tags("second.city") == {"old_tag", "new_tag", "lasting"}
    clone.run("git", "fetch", "-q", "--unshallow")
    clone.refactor()
    assert clone.description("second.city") == "New city."
    assert clone.tags("second.city") == {"new_tag", "lasting"}


def test_a_model_left_out_today_catches_up_tomorrow(first_day):
    project = first_day.copy()
    edit(project)
    project.refactor("first")
    assert project.description("second.city") == "Old city."
    project.replace(SOURCES, "New city.", "Newest city.")
    project.refactor()
    assert project.description("first.city") == project.description("second.city") == "Newest city."
    assert project.tags("second.city") == {"new_tag", "lasting"}


def test_a_reworded_copy_becomes_the_origin_of_those_below(first_day):
    project = first_day.copy()
    before, name, after = project.text("models/schema.yml").partition("name: first")
    project.write({"models/schema.yml": before + name + after.replace("Old city.", "Reworded.", 1)})
    project.refactor()
    assert project.description("first.city") == project.description("second.town") == "Reworded."
    assert project.description("unwritten.city") == "Old city."
