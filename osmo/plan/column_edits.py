"""Turn a `ColumnChange` into YAML: a new item for a `columns:` list, or edits to an existing item."""

from collections.abc import Iterator
from typing import Any

from osmo.plan.column_changes import ColumnChange, only_adds
from osmo.project.config import mapping
from osmo.project.yaml_columns import SEMANTIC_KEYS, YamlColumn, as_list
from osmo.yaml_edit.edits import Edit, Insert, Location, Relocate, Remove, Set

_LEADING = ("name", "quote", "description", "data_type")
_LABELS = ("tags", "meta")


def new_item(change: ColumnChange, *, in_config: bool, base: YamlColumn | None = None) -> dict[str, Any]:
    """An item that overrides `base` for one model version repeats all of it except the tests, which dbt keeps."""
    item = (
        {key: value for key, value in base.data.items() if key not in ("tests", "data_tests", *_LABELS)} if base else {}
    )
    leading = zip(_LEADING, (change.name, change.quote or None, change.description, change.data_type), strict=True)
    item |= {key: value for key, value in leading if value is not None} | change.extras
    if change.drops_description:
        item.pop("description", None)
    if base or change.tags or change.meta:
        tags = [tag for tag in (*(base.tags if base else ()), *change.tags) if tag not in change.dropped_tags]
        meta = {
            key: value
            for key, value in ((base.meta if base else {}) | change.meta).items()
            if key not in change.dropped_meta
        }
        labels = {key: value for key, value in zip(_LABELS, (tags, meta), strict=True) if value}
        config = {key: value for key, value in mapping(item.pop("config", None)).items() if key not in _LABELS}
        config |= labels if in_config else {}
        item |= ({} if in_config else labels) | ({"config": config} if config else {})
    return item


def item_edits(change: ColumnChange, listed: YamlColumn, *, in_config: bool, relocate: bool) -> list[Edit]:
    """With `relocate`, also move existing tags and meta into or out of `config`, according to `in_config`."""
    at = listed.at
    leading = zip(_LEADING, (change.name, change.quote or None, change.description, change.data_type), strict=True)
    edits: list[Edit] = [
        Set((*at, key), value, after=_LEADING[:place])
        for place, (key, value) in enumerate(leading)
        if value is not None
    ]
    edits += [Set((*at, key), value) for key, value in change.extras.items()]
    edits += [Remove((*at, "description"))] if change.drops_description else []
    edits += keep_semantic_names(listed) if change.name else []
    if relocate or change.tags or change.dropped_tags:
        edits += _tag_edits(change, listed, _Places(listed, "tags", in_config), relocate)
    if relocate or change.meta or change.dropped_meta:
        edits += _meta_edits(change, listed, _Places(listed, "meta", in_config), relocate)
    return edits


def keep_semantic_names(listed: YamlColumn) -> Iterator[Set]:
    """Metrics, joins and dashboards refer to a dimension or entity by name, so a renamed column must not rename it."""
    for key in SEMANTIC_KEYS:
        if isinstance(value := listed.data.get(key), str):
            yield Set((*listed.at, key), {"type": value, "name": listed.data["name"]})
        elif isinstance(value, dict) and not value.get("name"):
            yield Set((*listed.at, key, "name"), listed.data["name"], after=("type",))


class _Places:
    """The two places for a column's tags or meta: at the top level of its item, or under `config`."""

    def __init__(self, listed: YamlColumn, key: str, in_config: bool) -> None:
        top = (*listed.at, key), listed.data
        nested = (*listed.at, "config", key), mapping(listed.data.get("config"))
        self.proper, self.other = (nested[0], top[0]) if in_config else (top[0], nested[0])
        self.held: dict[Location, Any] = {at: holder[key] for at, holder in (top, nested) if key in holder}
        # Newer dbt versions read both places, so add to the one in use. Older versions read only the top level.
        self.open = self.other if in_config and self.held.keys() == {self.other} else self.proper


def _tag_edits(change: ColumnChange, listed: YamlColumn, places: _Places, relocate: bool) -> Iterator[Edit]:
    def kept(tags: object) -> list[str]:
        return [tag for tag in as_list(tags) if tag not in change.dropped_tags]

    held, target = places.held, places.open
    if relocate and places.other in held:
        # dbt accepts a single tag without a list only under `config`.
        if places.proper in held or not isinstance(held[places.other], list):
            yield Remove(places.other)
            yield Set(places.proper, [*kept(list(listed.tags)), *change.tags], after=_LEADING)
            return
        if kept(held[places.other]) or change.tags:
            yield Relocate(places.other, places.proper)
        target = places.other
    for at, tags in held.items():
        added = change.tags if at == target else ()
        if isinstance(tags, list):
            yield from (Remove((*at, index)) for index, tag in enumerate(tags) if str(tag) in change.dropped_tags)
            yield from (Insert(at, tag) for tag in added)
        elif added or kept(tags) != as_list(tags):
            yield Set(at, [*kept(tags), *added]) if added else Remove(at)
    if change.tags and target not in held:
        yield Set(target, list(change.tags), after=_LEADING)


def _meta_edits(change: ColumnChange, listed: YamlColumn, places: _Places, relocate: bool) -> Iterator[Edit]:
    held, target, meta = dict(places.held), places.open, change.meta
    if relocate and places.other in held:
        if places.proper in held:
            moving = {
                key: listed.meta[key] for key in mapping(held.pop(places.other)) if key not in change.dropped_meta
            }
            meta = moving | meta
            yield Remove(places.other)
        elif meta or mapping(held[places.other]).keys() - set(change.dropped_meta):
            target = places.other
            yield Relocate(places.other, places.proper)
    for at, values in held.items():
        yield from (Remove((*at, key)) for key in change.dropped_meta if key in mapping(values))
    for key, value in meta.items():
        locations = [at for at, values in held.items() if key in mapping(values)] or [target]
        for at in locations:
            if (old := mapping(held.get(at)).get(key)) and only_adds(old, value):
                yield from (Set((*at, key, name), one) for name, one in value.items() if name not in old)
            else:
                yield Set((*at, key), value, after=() if at in held else _LEADING)
