"""Find out whether the entry of a dropped column or model contains anything that a person wrote."""

from typing import Any

from osmo.inheritance.resolver import Inheritance
from osmo.plan.column_changes import PROGENITOR
from osmo.project.config import mapping
from osmo.project.entry_history import Key
from osmo.project.project import Project
from osmo.project.schemas import Entry
from osmo.project.yaml_columns import YamlColumn, columns_at, is_placeholder, meta_fact, tag_fact, text_fact
from osmo.yaml_edit.edits import Location

_INHERITABLE = {"name", "data_type", "quote", "description", "tags", "meta", "config"}
_EMPTY: tuple[object, ...] = (None, "", [], {})


def authored_in_column(
    inheritance: Inheritance, project: Project, entry: Entry, key: Key, listed: YamlColumn, inherited: dict[str, Any]
) -> str:
    """Name what removing the item would lose, or return "". Values of other keys that are in `inherited` are copies."""
    if listed.duplicates:
        return "repeated entry"
    config = {name: value for name, value in mapping(listed.data.get("config")).items() if name not in _INHERITABLE}
    others = {name: value for name, value in listed.data.items() if name not in _INHERITABLE} | config
    if reason := _first_key({name: value for name, value in others.items() if value not in inherited.get(name, ())}):
        return reason
    facts = {text_fact(listed.description): "description"} if listed.description else {}
    facts |= dict.fromkeys(map(tag_fact, listed.tags), "tags")
    facts |= {meta_fact(name, value): "meta" for name, value in listed.meta.items() if name != PROGENITOR}
    own = (what for fact, what in facts.items() if not inheritance.copies.find(project, key, listed.written_name, fact))
    return next(own, "") or _comment(project, entry, listed.at)


def authored_in_entry(inheritance: Inheritance, project: Project, entry: Entry) -> str:
    own = {name: value for name, value in entry.data.items() if name not in ("name", "columns")}
    if is_placeholder(str(own.get("description") or "")):
        own.pop("description", None)
    key = entry.package, str(entry.at[0]), str(entry.data["name"])
    columns = (
        authored_in_column(inheritance, project, entry, key, one, {}) for one in columns_at(entry.data, entry.at)
    )
    return (
        _first_key(own)
        or next((f"columns' {work}" for work in columns if work), "")
        or _comment(project, entry, entry.at)
    )


def _first_key(data: dict[str, Any]) -> str:
    keys = {name for name, value in data.items() if value not in _EMPTY}
    return "tests" if keys & {"tests", "data_tests"} else str(min(keys, key=str, default=""))


def _comment(project: Project, entry: Entry, at: Location) -> str:
    return "comment" if project.has_comment(entry.file, at) else ""
