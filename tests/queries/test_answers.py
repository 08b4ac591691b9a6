"""Small answers, on projects in memory."""

import pytest
from artifacts import ref
from memory import Memory

from osmo.graph.groups import communities
from osmo.queries.explain import explain
from osmo.text import counted


def test_a_passthrough_from_a_source_with_no_columns_is_not_blamed_on_its_name():
    sources = "sources: [{name: raw, tables: [{name: orders}]}]"
    project = Memory({"models/sources.yml": sources, "models/orders.sql": f"select id from {ref('raw.orders')}"})
    inheritance = project.inheritance()
    answer = explain(inheritance, inheritance.columns["model.shop.orders"]["id"])
    assert answer.why_blank == "it comes from raw.orders.id, which no YAML lists."


def test_two_dense_groups_with_one_edge_between_them_are_two_communities():
    parents = {f"{group}{n}": [f"{group}{m}" for m in range(n)] for group in "ab" for n in range(4)} | {"b0": ["a3"]}
    files = {f"models/{name}.sql": f"select 1 as id -- {' '.join(map(ref, own))}" for name, own in parents.items()}
    found = communities(Memory(files).inheritance().graph)
    assert list(dict(sorted(found.items())).values()) == ["around a3"] * 4 + ["around b0"] * 4


@pytest.mark.parametrize(("noun", "plural"), [("analysis", "analyses"), ("entry", "entries"), ("key", "keys")])
def test_plurals(noun, plural):
    assert (counted(1, noun), counted(2000, noun)) == (f"1 {noun}", f"2,000 {plural}")
