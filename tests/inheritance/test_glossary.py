import pytest
from artifacts import ref
from memory import Memory

VOTES = """
    models:
      - name: a
        columns:
          - {name: paid_amount, description: What was paid.}
          - {name: plan_name, description: Name of the plan.}
          - {name: start_date, description: First day of cover.}
          - {name: state, description: Two letters.}
      - name: b
        columns:
          - {name: paid_amount, description: What was paid.}
          - {name: start_date, description: Day of admission.}
          - {name: state, description: Two letters.}
      - name: copy_of_a
        columns:
          - {name: plan_name, description: Name of the plan.}
"""
COLUMNS = "1 as paid_amount, 2 as plan_name, 3 as start_date, 4 as state"
FILES = {
    "models/votes.yml": VOTES,
    "models/a.sql": f"select {COLUMNS}",
    "models/b.sql": "select 1 as paid_amount, 3 as start_date, 4 as state",
    "models/copy_of_a.sql": f"select plan_name from {ref('a')}",
    "models/stranger.sql": f"select {COLUMNS}",
    "models/renamed.sql": f"select paid_amount as paid from {ref('stranger')}",
    "models/summed.sql": f"select sum(paid_amount) as paid_amount from {ref('a')}",
    "models/summed_far.sql": f"select paid_amount from {ref('summed')}",
}


@pytest.fixture(scope="module")
def shop():
    project = Memory(FILES)
    project.promise = project.refactor()
    project.refactor(glossary=True)
    return project


@pytest.mark.parametrize(
    ("column", "text"),
    [
        pytest.param("stranger.paid_amount", "What was paid.", id="two texts agree"),
        pytest.param("renamed.paid", "What was paid.", id="passed on"),
        pytest.param("stranger.plan_name", None, id="a copy has no vote"),
        pytest.param("stranger.start_date", None, id="dissent"),
        pytest.param("stranger.state", None, id="one word"),
        pytest.param("summed_far.paid_amount", None, id="computed from its namesake"),
    ],
)
def test_what_the_glossary_fills(shop, column, text):
    assert shop.description(column) == text


def test_without_the_flag_the_summary_counts_them(shop):
    assert "--glossary would fill 2" in shop.promise


@pytest.mark.parametrize("glossary", [True, False])
def test_a_second_run_changes_nothing(shop, glossary):
    assert shop.is_settled(glossary=glossary)


def test_what_it_filled_follows_once_all_the_authors_have_changed(shop):
    project = shop.copy()
    project.replace("models/votes.yml", "What was paid.", "Euros received.")
    assert project.is_settled(glossary=True)
    assert project.description("b.paid_amount") == project.description("stranger.paid_amount") == "What was paid."
    project.replace("models/votes.yml", "What was paid.", "Euros received.")
    project.refactor(glossary=True)
    assert project.description("stranger.paid_amount") == project.description("renamed.paid") == "Euros received."
