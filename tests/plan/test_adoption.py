"""Keeping the first diff small, and a check that is short enough to read."""

import json

import pytest
import yaml
from artifacts import Parsed, ref
from memory import Memory

from osmo.checks.runner import with_conventions

FILES = {
    "models/staging/web.sql": "select 1 as id, 2 as amount, 3 as note\n",
    "models/staging/store.sql": "select 1 as id\n",
    "models/marts/orders.sql": f"select * from {ref('web')}\n",
    "models/marts/report.sql": f"select * from {ref('orders')}\n",
    "models/staging/_schema.yml": "models:\n  - name: web\n    columns:\n      - {name: amount, description: Paid.}\n",
}


@pytest.fixture
def shop(tmp_path):
    return Parsed.of(tmp_path, FILES)


def test_only_what_has_something_to_inherit_is_added():
    project = Memory(FILES)
    project.refactor(add_columns="described")
    assert (list(project.columns("web")), list(project.columns("orders"))) == (["amount"], ["amount"])
    assert project.find("store") == (None, {})


def test_no_empty_entry_is_created_without_columns():
    assert Memory(FILES).is_settled(skip_add_columns=True)


def test_a_snapshot_s_own_columns_get_a_stock_text():
    project = Memory(FILES | {"snapshots/s.yml": "snapshots: [{name: history, relation: ref('web')}]"})
    project.refactor()
    assert "became valid" in project.description("history.dbt_valid_from")


def test_include_and_exclude_limit_what_is_written_and_judged(shop):
    shop.write({"osmo.yml": "include: [models/marts]\nexclude: [orders, deleted_model]\n"})
    done = shop.refactor()
    assert [name for name in ("web", "store", "orders", "report") if "id" in shop.columns(name)] == ["report"]
    assert shop.description("report.amount") == "Paid."
    assert "in the 1 node of this run" in done.out and "osmo.yml: exclude: No enabled model" in done.err
    assert {
        one["name"].partition(".")[0]
        for one in json.loads(shop.osmo("check", "--format", "json").out)["findings"]
        if one["node"]
    } == {"report"}
    shop.replace("models/staging/web.sql", "note", "remark")
    shop.osmo("hook", "models/staging/web.sql", status=1)
    assert "remark" in shop.columns("report") and list(shop.columns("web")) == ["amount"]


def test_downstream_the_hook_writes_only_what_the_commit_changes(shop):
    shop.write(
        {
            "models/staging/_schema.yml": FILES["models/staging/_schema.yml"]
            + "      - {name: note, description: Said.}\n"
        }
    )
    shop.osmo("hook", "models/staging/_schema.yml", status=1)
    assert set(shop.columns("web")) == {"id", "amount", "note"}
    assert {name: one["description"] for name, one in shop.columns("report").items()} == {"note": "Said."}


def test_a_selection_says_which_rows_of_the_dictionary_it_leaves_out(shop):
    shop.write({"words.csv": "column,model,description\nid,store,A key.\nnote,web,Said.\n"})
    assert "leaves out 1 row, for store" in shop.refactor("web", "--dictionary", "words.csv").err


def test_init_compares_the_choices_and_overwrites_nothing(shop):
    hooks = "repos:\n  - repo: meta  # Ours.\n    hooks: [{id: identity}]\n"
    shop.write({".pre-commit-config.yaml": hooks})
    shop.commit()
    assert "Would write osmo.yml" in shop.osmo("init", "--dry-run").out
    assert shop.run("git", "status", "--porcelain").out == ""
    said = shop.osmo("init", "--include", "path:models/marts", "--upstream", "--pre-commit", "--workflow").out
    everything, described = (line.split()[-2:] for line in said.splitlines()[2:4])
    assert int(everything[0]) > int(described[0]) and everything[1] == described[1] == "2"
    settings = {"add-columns": "described", "upstream": True, "include": ["path:models/marts"]}
    assert yaml.safe_load(shop.text("osmo.yml")) == settings
    assert shop.text(".pre-commit-config.yaml").startswith(hooks) and "osmo hook" in shop.text(
        ".pre-commit-config.yaml"
    )
    assert "dbt-duckdb" in shop.text(".github/workflows/osmo.yml")
    shop.commit()
    assert shop.osmo("init", "--pre-commit", "--workflow").out.count("is left as it is") == 3
    assert shop.run("git", "status", "--porcelain").out == ""


def test_check_counts_advice_and_takes_severities_and_required_meta(shop):
    shop.write({f"models/marts/plain_{n}.sql": "select 1 as id" for n in range(12)})
    said = shop.osmo("check").out
    assert "advice:" not in said and "Advice: " in said
    found = json.loads(shop.osmo("check", "--format", "json").out)["findings"]
    assert [one["name"] for one in found if one["rule"] == "no-parents"] == ["shop"]
    assert shop.osmo("check", "--only", "no-parents").out.count("plain_") == 24
    shop.write({"osmo.yml": "severity: {missing-meta: error, testing: advice}\nrequired-meta: [owner]\n"})
    said = shop.osmo("check", status=1).out
    assert "error: missing-meta (16)" in said and "warning: no-primary-key-test" not in said


def test_a_convention_that_the_project_does_not_follow_is_one_finding():
    project = Memory({f"models/one_{number}.sql": "select 1 as id" for number in range(12)})
    findings = with_conventions(project.check(), "shop").findings
    for rule in ("no-primary-key-test", "undocumented-model", "undocumented-column"):
        (finding,) = (one for one in findings if one.rule == rule)
        assert finding.message.startswith("does not follow this convention: 12 findings")
