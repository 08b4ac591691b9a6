"""A version's own item replaces the shared one outright, so osmo repeats the shared values in it. Those follow."""

from osmo.knowledge.copies import Copies
from osmo.knowledge.values import Known, Value, marks_sensitive
from osmo.project.listed import ListedColumn, meta_fact, tag_fact, text_fact


def follow_shared_item(known: Known, shared: ListedColumn, copies: Copies) -> None:
    def is_left_behind(held: Value, fact: str) -> bool:
        return held.way == "own" and fact not in shared.facts and copies.is_repeat(known, fact)

    def own(value: object) -> Value:
        return Value(value, known.node, known.name)

    settings, said = known.settings, known.description
    if said and shared.description and is_left_behind(said, text_fact(said.value)):
        known.description, known.outdated = own(shared.description), True
    sensitive = {tag.lower() for tag in settings.sensitive_tags}
    for tag, held in list(known.tags.items()):
        if tag.lower() not in sensitive and is_left_behind(held, tag_fact(tag)):
            known.retired_tags += (tag,)
            del known.tags[tag]
    missing = sensitive - {tag.lower() for tag in (*known.tags, *settings.drop_tags)}
    known.tags |= {tag: own(tag) for tag in shared.tags if tag.lower() in missing}
    for key, held in list(known.meta.items()):
        if not marks_sensitive(key, held.value, settings) and is_left_behind(held, meta_fact(key, held.value)):
            if key in shared.meta:
                known.meta[key] = own(shared.meta[key])
            else:
                known.retired_meta += (key,)
                del known.meta[key]
    for key, value in shared.meta.items():
        if marks_sensitive(key, value, settings):
            known.meta.setdefault(key, own(value))
