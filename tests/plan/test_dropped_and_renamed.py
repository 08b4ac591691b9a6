"""Columns that the SQL has dropped or renamed."""

import pytest
from artifacts import ref
from memory import Memory

from osmo.plan.result import Steps

DOCUMENT = Steps(move=False, sync=False)
SOURCE = ref("raw.things")
# By model: its entry's one other column, and why that entry outlives the column.
DROPPED = {
    "bare": ("{name: size, data_type: int}", None),
    "copied": ("{name: size, description: How big., tags: [measure], meta: {unit: cm}}", None),
    "copied_through_rename": ("{name: extent, description: How big.}", None),
    "never_selected": ("{name: size, description: How big.}", "description"),
    "placeholder": ("{name: size, description: Not documented, data_tests: []}", None),
    "worded": ("{name: size, description: My words.}", "description"),
    "tested": ("{name: size, data_tests: [not_null]}", "tests"),
    "tagged": ("{name: size, tags: [mine]}", "tags"),
    "with_meta": ("{name: size, config: {meta: {unit: m}}}", "meta"),
    "with_false_key": ("{name: size, searchable: false}", "searchable"),
    "commented": ("{name: size}  # Ask finance before removing.", "comment"),
    "repeated": ("{name: size, description: My words.}\n      - {name: size}", "repeated entry"),
    "own_policy": ("{name: size, policy_tags: [mine]}", "policy_tags"),
    "copied_policy": ("{name: size, policy_tags: [shared]}", None),
}
SELECTED = dict.fromkeys(DROPPED, "id, size") | {"copied_through_rename": "id, size as extent", "never_selected": "id"}
# By model: its select list before and after, and whether that is a rename.
RENAMED = {
    "same_expression": ("size * 2 as twice", "size * 2 as doubled", True),
    "same_column": ("size as extent", "size as bulk", True),
    "words_reordered": ("size * 2 as double_size", "size * 3 as size_doubled", False),
    "typo_mended": ("size * 2 as adress_length", "size * 3 as address_length", False),
    "same_position": ("size * 2 as twice", "size * 3 as thrice", False),
    "other_number": ("size * 2 as line_1", "size * 3 as line_2", False),
    "other_letter": ("size * 2 as payer_id", "size * 3 as payee_id", False),
    "other_word": ("size * 2 as county_code", "size * 3 as country_code", False),
    "other_long_word": ("size * 2 as contact_id", "size * 3 as contract_id", False),
    "opposite": ("size > 2 as is_active", "size < 2 as is_inactive", False),
    "more_words": ("size * 2 as net_size", "size * 3 as net_size_usd", False),
    "two_constants": ("true as is_new", "true as is_open", False),
    "row_count": ("count(*) over () as n", "count(*) over () as total", True),
    "spelt_otherwise": ("size*2 as twice", "(SIZE * 2) as doubled", True),
    "two_nulls": ("null as colour", "null as weight", False),
    "neighbour_in_parent": ("order_count as order_count", "orders_count as orders_count", False),
}


def alias(selected):
    return selected.rpartition(" ")[2]


def entry(model, column):
    return f"  - name: {model}\n    columns:\n      - name: id\n      - {column}\n"


def renamable(model, selected):
    return entry(model, f"{{name: {alias(selected)}, description: My words., data_tests: [not_null]}}")


FILES = {
    "osmo.yml": "add-inheritance-for-specified-keys: policy_tags",
    "models/sources.yml": """
        sources:
          - name: raw
            tables:
              - name: things
                columns:
                  - name: id
                  - {name: size, description: How big., tags: [measure], meta: {unit: cm}, policy_tags: [shared]}
                  - {name: order_count}
                  - {name: orders_count}
    """,
    "models/dropped.yml": "models:\n" + "".join(entry(model, column) for model, (column, _) in DROPPED.items()),
    "models/renamed.yml": "models:\n"
    + "".join(renamable(model, case[0]) for model, case in RENAMED.items())
    + "".join(renamable(model, "twice") for model in ("star", "star_of_star", "union_of_stars", "other_rows")),
    "models/others.yml": """
        models:
          - name: open_ended
            columns: [{name: unknown}]
          - name: all_new
            columns:
              - name: size
          - name: promised
            columns:
              - {name: SIZE, data_type: int}
              - {name: gone, data_type: text}
              - {name: id, data_type: int}
    """,
    **{f"models/{model}.sql": f"select {SELECTED[model]} from {SOURCE}" for model in DROPPED},
    **{f"models/{model}.sql": f"select id, {case[0]} from {SOURCE}" for model, case in RENAMED.items()},
    "models/other_rows.sql": f"select id, size * 2 as twice from {SOURCE} where id > 1",
    "models/star.sql": f"select * from {ref('same_expression')}",
    "models/star_of_star.sql": f"select * from {ref('star')}",
    "models/union_of_stars.sql": f"select * from {ref('star')} union all select * from {ref('star_of_star')}",
    "models/open_ended.sql": f"select * from {SOURCE}",
    "models/all_new.sql": f"select id from {SOURCE}",
    "models/promised.sql": f"select id, size, 1 as extra from {SOURCE}",
}


@pytest.fixture(scope="module")
def edited():
    configs = {"promised": {"contract": {"enforced": True}}}
    project = Memory(FILES, configs=configs)
    project.write({f"models/{model}.sql": f"select id, {case[1]} from {SOURCE}" for model, case in RENAMED.items()})
    project.write({f"models/{model}.sql": f"select id from {SOURCE}" for model in DROPPED})
    project.write({"models/other_rows.sql": f"select id, size * 2 as doubled from {SOURCE} where id < 1"})
    return project


@pytest.fixture(scope="module")
def shop(edited):
    project = edited.copy()
    project.summary = project.refactor(verbose=True)
    return project


@pytest.mark.parametrize("model", DROPPED)
def test_a_dropped_column_goes_unless_a_person_wrote_in_its_entry(shop, model):
    reason = DROPPED[model][1]
    assert list(shop.columns(model)) == (["id", "size"] if reason else ["id"])
    assert (f"  {model}.size (for its {reason})" in shop.summary) == bool(reason)


@pytest.mark.parametrize("model", RENAMED)
def test_only_a_renamed_column_takes_the_words_and_tests(shop, model):
    before, after, is_rename = RENAMED[model]
    columns = shop.columns(model)
    holder = columns[alias(after if is_rename else before)]
    assert (holder["description"], holder["data_tests"]) == ("My words.", ["not_null"])
    assert len(columns) == (2 if is_rename else 3)


def test_the_same_expression_over_other_rows_is_another_column(shop):
    assert shop.column("other_rows.doubled") == {"name": "doubled"}


@pytest.mark.parametrize("model", ["star", "star_of_star", "union_of_stars"])
def test_a_rename_cascades_through_stars(shop, model):
    assert list(shop.columns(model)) == ["id", "doubled"]
    assert shop.column(f"{model}.doubled")["data_tests"] == ["not_null"]


def test_an_origin_renamed_and_reworded_at_once_is_followed(edited):
    project = edited.copy()
    project.replace("models/renamed.yml", "twice, description: My words.", "doubled, description: New words.")
    project.refactor()
    assert project.description("star_of_star.doubled") == "New words."


def test_nothing_goes_from_a_list_that_may_be_incomplete(shop):
    assert "unknown" in shop.columns("open_ended")


def test_a_list_may_lose_all_and_gain_one(shop):
    assert list(shop.columns("all_new")) == ["id"]


def test_a_contract_keeps_its_shape(shop):
    assert list(shop.columns("promised")) == ["SIZE", "gone", "id"]
    assert shop.description("promised.SIZE") == "How big."
    assert "promised.extra (its contract is enforced)" in shop.summary
    assert "promised.gone (its contract is enforced)" in shop.summary


def test_a_second_run_changes_nothing(shop):
    assert shop.is_settled()


def test_prune_removes_the_rest_but_spares_a_contract(shop):
    project = shop.copy()
    project.refactor(prune=True)
    assert {name for model in DROPPED for name in project.columns(model)} == {"id"}
    assert "Ask finance" in project.text("models/dropped.yml")
    assert "gone" in project.columns("promised")
    assert project.is_settled(prune=True)


def test_document_removes_and_renames_nothing(edited):
    project = edited.copy()
    project.refactor(steps=DOCUMENT, prune=True)
    assert list(project.columns("bare")) == ["id", "size"]
    assert list(project.columns("same_expression")) == ["id", "twice"]
    assert project.description("open_ended.size") == "How big."
    assert project.is_settled(steps=DOCUMENT)


@pytest.mark.parametrize(("is_on_branch", "names"), [(True, ["id", "doubled"]), (False, ["id", "doubled", "twice"])])
def test_a_committed_rename_shows_until_it_is_part_of_the_base(edited, is_on_branch, names):
    project = edited.copy()
    if is_on_branch:
        project.branch()
    project.commit()
    project.refactor()
    assert list(project.columns("same_expression")) == names


@pytest.mark.parametrize("name", ["twice", "times_two"])
def test_a_rename_may_be_undone_or_done_again_before_it_is_committed(shop, name):
    project = shop.copy()
    project.replace("models/same_expression.sql", "doubled", name)
    project.refactor()
    assert list(project.columns("same_expression")) == ["id", name]
    assert project.column(f"star.{name}")["data_tests"] == ["not_null"]


def test_diff_schema_tells_the_same(edited):
    def changes(*selectors, **options):
        return [(one.column, one.change, one.severity) for one in edited.schema_diff(*selectors, **options)]

    assert changes("same_column") == [("bulk", "renamed", "safe")]
    assert changes("same_column", rename_cutoff=None) == [("extent", "removed", "moderate"), ("bulk", "added", "safe")]
    assert changes("promised") == [("extra", "added", "breaking"), ("gone", "removed", "breaking")]
