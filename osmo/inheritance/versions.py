"""A version's own item replaces the shared one outright, so osmo repeats the shared values in it. Those follow."""

from osmo.inheritance.copies import Copies
from osmo.inheritance.values import ResolvedColumn, Value, marks_sensitive
from osmo.project.yaml_columns import YamlColumn, meta_fact, tag_fact, text_fact


def follow_shared_item(column: ResolvedColumn, shared: YamlColumn, copies: Copies) -> None:
    def is_left_behind(held: Value, fact: str) -> bool:
        return held.rule == "own" and fact not in shared.facts and copies.is_repeat(column, fact)

    def own(value: object) -> Value:
        return Value(value, column.node, column.name)

    settings, said = column.settings, column.description
    if said and shared.description and is_left_behind(said, text_fact(said.value)):
        column.description, column.outdated = own(shared.description), True
    sensitive = {tag.lower() for tag in settings.sensitive_tags}
    for tag, held in list(column.tags.items()):
        if tag.lower() not in sensitive and is_left_behind(held, tag_fact(tag)):
            column.removed_tags += (tag,)
            del column.tags[tag]
    missing = sensitive - {tag.lower() for tag in (*column.tags, *settings.drop_tags)}
    column.tags |= {tag: own(tag) for tag in shared.tags if tag.lower() in missing}
    for key, held in list(column.meta.items()):
        if not marks_sensitive(key, held.value, settings) and is_left_behind(held, meta_fact(key, held.value)):
            if key in shared.meta:
                column.meta[key] = own(shared.meta[key])
            else:
                column.removed_meta += (key,)
                del column.meta[key]
    for key, value in shared.meta.items():
        if marks_sensitive(key, value, settings):
            column.meta.setdefault(key, own(value))
