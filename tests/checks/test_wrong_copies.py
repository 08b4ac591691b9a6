import json

import pytest
from harness import Project

ACCOUNT, PARCEL = "Whether the account is open.", "How far the parcel has come."
FILES = {
    "models/customers.sql": "select 1 as customer_id, 'open' as status, 'x' as note, 2 as score, 'y' as kind",
    "models/orders.sql": "select 1 as customer_id, 'sent' as status, 'x' as note, 'y' as kind, 'z' as label",
    "models/joined.sql": """
        select o.customer_id, o.status, o.note, o.kind, c.score * 2 as score, o.label
        from {{ ref('orders') }} o join {{ ref('customers') }} c on c.customer_id = o.customer_id
    """,
    "models/report.sql": "select status, status as stage from {{ ref('joined') }}",
    "models/schema.yml": f"""
        models:
          - name: customers
            columns:
              - {{name: customer_id, description: The customer's key.}}
              - {{name: status, description: {ACCOUNT}}}
              - {{name: note, description: A remark on the customer.}}
              - {{name: score, description: The credit score.}}
              - {{name: kind, description: The kind.}}
          - name: orders
            columns:
              - {{name: customer_id, description: Who ordered.}}
              - {{name: status, description: {PARCEL}}}
              - {{name: note}}
              - {{name: kind, description: The kind of order.}}
              - {{name: label, description: What is on the box.}}
          - name: joined
            columns:
              - {{name: customer_id, description: The customer's key.}}
              - {{name: status, description: {ACCOUNT}}}
              - {{name: note, description: A remark on the customer.}}
              - {{name: kind, description: The kind.}}
              - {{name: score, description: The credit score.}}
              - {{name: label, description: An author's own words.}}
          - name: report
            columns:
              - {{name: status, description: {ACCOUNT}}}
              - {{name: stage, description: {ACCOUNT}}}
    """,
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("copies"), FILES)
    project.osmo("check")
    return project


def wrong_copies(project):
    report = json.loads(project.osmo("check", "--only", "wrong-copy", "--format", "json").out)
    return {finding["name"]: finding["message"] for finding in report["findings"]}


def test_only_texts_from_an_unrelated_namesake_are_reported(original):
    found = wrong_copies(original)
    assert found.keys() == {"joined.status", "joined.note"}
    assert found["joined.status"].endswith("--repair` takes that of orders.status")
    assert found["joined.note"] == "has the description of customers.note, which does not feed it"


def test_repair_replaces_them_and_their_copies_in_one_run(original, tmp_path):
    project = original.copy(tmp_path)
    project.refactor("--check")
    assert (
        "Copied from the wrong column, and replaced with the traced text:\n  joined.status\n"
        in project.refactor("--repair").out
    )
    assert project.text("models/schema.yml").count(ACCOUNT) == 1
    assert {project.description(name) for name in ("joined.status", "report.status", "report.stage")} == {PARCEL}
    assert project.run("git", "diff", "--numstat").out.split()[:2] == ["3", "3"]
    project.refactor("--repair", "--check")
    assert wrong_copies(project).keys() == {"joined.note"}


def test_a_text_that_matching_by_name_would_not_have_picked_is_an_authors(original, tmp_path):
    project = original.copy(tmp_path)
    # `bookings` sorts before `customers`, so a tool would have given joined.status the parcel's words.
    project.run("git", "mv", "models/orders.sql", "models/bookings.sql")
    project.replace("models/joined.sql", "ref('orders')", "ref('bookings')")
    project.replace("models/schema.yml", "name: orders", "name: bookings")
    assert wrong_copies(project).keys() == {"joined.note"}


def test_repair_spares_a_column_that_skips_the_rule(original, tmp_path):
    project = original.copy(tmp_path)
    old = f"key.}}\n      - {{name: status, description: {ACCOUNT}"
    head, _, tail = project.text("models/schema.yml").rpartition(old)
    project.write({"models/schema.yml": head + old + ", config: {meta: {osmo: {skip-rules: [wrong-copy]}}}" + tail})
    project.refactor("--repair", "--check")
