import pytest
import yaml
from artifacts import ref
from memory import Memory

from osmo.queries.explain import explain
from osmo.queries.sensitive import sensitive_rows
from osmo.queries.todo import blank_columns
from osmo.report.sensitive import sensitive_csv

SQL = {
    "web": "select 1 as id, 2 as amount, 3 as note, 4 as buyer_id, 5 as code, 6 as email, 7 as channel, 8 as rate",
    "store": "select 1 as channel",
    "middle": f"select * from {ref('web')}",
    "fct_orders": f"select id, amount, note, buyer_id, code, email, rate as share from {ref('middle')}",
    "sales": f"select channel from {ref('web')} union all select channel from {ref('store')}",
    "refunds": f"select amount, email as mail from {ref('web')}",
    "audit": f"select note from {ref('middle')}",
    "totals": f"select sum(amount) as amount, md5(email) as hashed from {ref('web')}",
}
TEXTS = {
    "fct_orders": {
        "id": "The primary key.",
        "amount": "Paid, in cents.",
        "note": "What the buyer wrote.",
        "buyer_id": "Foreign key to buyers.",
        "code": "The code that fct_orders sorts by.",
        "share": "The share.",
        "email": {"config": {"tags": ["pii"]}},
    },
    "sales": {"channel": "Where it was sold."},
    "audit": {"note": "Reason for the audit."},
}


def project_with(texts=TEXTS, **sql):
    def item(name, value):
        return {"name": name, **(value if isinstance(value, dict) else {"description": value})}

    entries = [{"name": name, "columns": [item(*pair) for pair in own.items()]} for name, own in texts.items()]
    files = {f"models/{name}.sql": code for name, code in (SQL | sql).items()}
    return Memory(files | {"models/_schema.yml": yaml.safe_dump({"models": entries}, sort_keys=False)})


@pytest.fixture(scope="module")
def shop():
    project = project_with()
    project.promise = project.plan().summary.upstream_gain
    project.gain = project.plan(upstream=True).summary.documented_after - project.plan().summary.documented_after
    project.refactor(upstream=True)
    return project


@pytest.mark.parametrize(
    ("column", "text"),
    [
        pytest.param("web.amount", "Paid, in cents.", id="up"),
        pytest.param("refunds.amount", "Paid, in cents.", id="and down again"),
        pytest.param("store.channel", "Where it was sold.", id="into each branch of a union"),
        pytest.param("totals.amount", None, id="not into a sum"),
        pytest.param("web.note", None, id="authors disagree"),
        pytest.param("web.id", None, id="about its rows"),
        pytest.param("web.buyer_id", None, id="a foreign key"),
        pytest.param("web.code", None, id="names its model"),
        pytest.param("web.rate", None, id="not through a rename"),
    ],
)
def test_what_travels_up(shop, column, text):
    assert shop.description(column) == text


@pytest.mark.parametrize(
    ("text", "travels"),
    [
        ("Taken from the `fct_orders` row that was in effect.", False),
        ("The channel, from the dimension table.", False),
        ("Looked up from the store's record.", False),
        ("One of `web_shop` and `pop_up`, as the sales team calls them.", True),
    ],
)
def test_a_text_about_where_its_model_takes_the_value_stays_there(text, travels):
    project = project_with({"sales": {"channel": text}})
    project.refactor(upstream=True)
    assert project.description("store.channel") == (text if travels else None)


def test_the_summary_s_promise_is_kept_and_a_second_run_changes_nothing(shop):
    assert shop.promise == shop.gain > 0
    assert shop.is_settled(upstream=True) and shop.is_settled()


def test_a_sensitive_tag_reaches_the_other_readers(shop):
    assert shop.tags("web.email") == shop.tags("refunds.mail") == shop.tags("totals.hashed") == {"pii"}


def test_edits_travel_only_downwards():
    project = project_with()
    project.refactor(upstream=True)
    file = project.find("web")[0]
    data = yaml.safe_load(project.text(file))

    def reword(model, text):
        data.update(yaml.safe_load(project.text(file)))
        entry = next(one for one in data["models"] if one["name"] == model)
        next(one for one in entry["columns"] if one["name"] == "amount")["description"] = text
        project.write({file: yaml.safe_dump(data, sort_keys=False)})
        project.refactor(upstream=True)
        return [project.description(f"{name}.amount") for name in ("web", "refunds", "fct_orders")]

    assert reword("fct_orders", "Net.") == ["Paid, in cents.", "Paid, in cents.", "Net."]
    assert reword("web", "Gross.") == ["Gross.", "Gross.", "Net."]


def test_a_nearer_description_wins_over_one_through_a_rename():
    texts = {"web": {"rate": "A rate."}, "below": {"share": "The share."}}
    project = project_with(texts, below=f"select share from {ref('fct_orders')}")
    project.refactor(upstream=True)
    assert project.description("fct_orders.share") == "The share."


def test_explain_shows_the_way_and_todo_says_what_it_would_give():
    project = project_with()
    inheritance = project.inheritance(upstream=True)
    answer = explain(inheritance, inheritance.columns["model.shop.refunds"]["amount"])
    assert [step.column for step in answer.chain] == [
        f"{name}.amount" for name in ("refunds", "web", "middle", "fct_orders")
    ]
    plain = project.inheritance()
    rows = {(row.model, row.column): row for row in blank_columns(plain, plain.graph.nodes)}
    assert rows["web", "amount"].upstream_gives == "Paid, in cents."
    assert (rows["web", "email"].becomes, rows["totals", "amount"].inputs) == ("mail", "web.amount")
    assert rows["sales", ""].inputs == "store | web"


def test_check_warns_of_a_sibling_and_advises_on_a_name():
    found = project_with().check("sensitive-in-sibling", "sensitive-name").findings
    assert {(one.rule, one.name) for one in found} >= {
        ("sensitive-in-sibling", "refunds.mail"),
        ("sensitive-name", "web.email"),
    }
    assert "middle.email" not in {one.name for one in found}


def test_the_auditor_s_list():
    texts = {
        "web": {"email": {"config": {"tags": ["pii"]}}},
        "totals": {"hashed": {"config": {"meta": {"osmo": {"drop-tags": ["pii"]}}}}},
    }
    project = project_with(texts, odd=f'select email as "=cmd" from {ref("web")}')
    project.write({"models/frame.py": "def model(dbt, session):\n    return dbt.ref('web')"})
    rows = sensitive_rows(project.inheritance(), "PII")
    found = {(row.model, row.column): (row.status, row.path) for row in rows}
    assert found["web", "email"] == ("tagged", ["web.email"])
    assert found["fct_orders", "email"] == ("not tagged", ["web.email", "middle.email", "fct_orders.email"])
    assert (found["totals", "hashed"][0], found["frame", ""][0]) == ("waived", "unknown")
    assert "odd, =cmd,pii" in sensitive_csv(rows)
