"""Tags and meta that other tools act on."""

import json

import pytest
from memory import Memory


def project_with(labels, own=None, *, select="email", catalog=None):
    models = [
        {"name": "staged", "columns": [{"name": "email", "config": labels}]},
        {"name": "mart", "columns": [{"name": "email", **({"config": {"meta": own}} if own else {})}]},
    ]
    files = {
        "models/staged.sql": "select 'a' as email",
        "models/mart.sql": f"select {select} from {{{{ ref('staged') }}}}",
        "models/schema.yml": json.dumps({"models": models}),
    }
    project = Memory(files, catalog=catalog)
    project.summary = project.refactor()
    assert project.is_settled()
    return project


@pytest.mark.parametrize(
    "key", ["constraint", "measures", "measure", "metric", "looker", "looker.com", "superset", "pk"]
)
def test_a_key_that_acts_on_a_table_stays(key):
    assert project_with({"meta": {key: {"a": 1}, "owner": "crm"}}).meta("mart.email") == {"owner": "crm"}


def test_a_key_tag_stays():
    assert project_with({"tags": ["primary_key", "Primary-Key", "pk", "contact"]}).tags("mart.email") == {"contact"}


ADMINS = {"required_attributes": {"is_admin": "true"}}


@pytest.mark.parametrize(
    ("upstream", "own", "expected"),
    [
        ({"dimension": {"label": "Mail", **ADMINS}}, None, {"dimension": ADMINS}),
        ({"dimension": {"label": "Mail"}}, None, {}),
        ({"dimension": ADMINS}, {"dimension": {"hidden": True}}, {"dimension": {"hidden": True, **ADMINS}}),
        ({"dimension": ADMINS}, {"dimension": {"required_attributes": {"a": "b"}}}, None),
        ({"metabase": {"visibility_type": "sensitive", "a": 1}}, None, {"metabase": {"visibility_type": "sensitive"}}),
        ({"metabase.visibility_type": "details-only"}, None, {}),
        ({"metabase.visibility_type": "sensitive"}, {"metabase.visibility_type": "normal"}, None),
    ],
)
@pytest.mark.parametrize("select", ["email", "email || '!' as email"])
def test_only_a_restriction_travels_and_it_replaces_nothing(upstream, own, expected, select):
    project = project_with({"meta": upstream}, own, select=select)
    assert project.meta("mart.email") == (own if expected is None else expected)
    assert "Replaced" not in project.summary


def test_an_edited_restriction_follows_and_leaves_the_other_settings():
    project = project_with({"meta": {"dimension": ADMINS}}, {"dimension": {"hidden": True}})
    project.replace("models/schema.yml", "is_admin", "is_auditor")
    project.refactor()
    assert project.meta("mart.email") == {"dimension": {"hidden": True, "required_attributes": {"is_auditor": "true"}}}


@pytest.mark.parametrize(
    ("select", "mart_type", "travels"),
    [
        ("email", None, True),
        ("cast(email as int) as email", None, False),
        ("cast(email as int) as email", "INTEGER", False),
        ("lower(email) as email", "TEXT", True),
    ],
)
def test_a_masking_policy_travels_only_with_its_type(select, mart_type, travels):
    catalog = mart_type and {"staged": {"email": "VARCHAR"}, "mart": {"email": mart_type}}
    project = project_with({"meta": {"masking_policy": "mp_text"}}, select=select, catalog=catalog)
    assert project.meta("mart.email") == ({"masking_policy": "mp_text"} if travels else {})
