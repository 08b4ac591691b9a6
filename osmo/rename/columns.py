"""Plan the rename of a column."""

from collections.abc import Collection, Iterator
from functools import reduce
from operator import getitem

from osmo.errors import OsmoError
from osmo.lineage.branches import may_read
from osmo.plan.column_edits import keep_semantic_names
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import read_column
from osmo.references.following import Change
from osmo.references.index import References
from osmo.references.jinja_text import Word
from osmo.references.mention import Mention
from osmo.references.uses import ColumnUses
from osmo.rename.files import Edits, spliced
from osmo.rename.queries import QueryEditor
from osmo.rename.records import column_records
from osmo.rename.result import Rename, Stop
from osmo.rename.sql_text import Spelling
from osmo.yaml_edit.document import Splice
from osmo.yaml_edit.edits import Set


def rename_column(
    references: References, writable: Collection[Project], node: Node, old: str, new: str, *, unions: bool
) -> Rename:
    """With `unions`, also rename the columns that a macro unions with this one by name."""
    graph, edits, uses = references.graph, Edits(writable), ColumnUses(references, old, new)
    _check_new_name(references, node, old, new)
    origins, united = {node.id}, dict[str, str]()

    def stop_reason(node_id: str) -> str:
        return united.get(node_id) or _stop_reason(references, edits, graph.nodes[node_id], old)

    while True:
        uses.follow(origins, stop_reason)
        count = len(origins) + len(united)
        for reading in (one for one in uses.readings if one.united - one.parents):
            own, others = reading.united & reading.parents, reading.united - reading.parents
            if unions and all(_is_own_model(references, edits, other) for other in others):
                origins |= others
            elif own and origins.isdisjoint(own):
                united |= dict.fromkeys(own, f"{reading.query.owner.name} unions it with others by name")
            else:
                continue
            # What lies below depends on this decision.
            break
        if count == len(origins) + len(united):
            break
    editor = QueryEditor(references, uses, new, edits)
    for reading in uses.readings:
        editor.edit(reading)
    _edit_mentions(references, uses, new, edits)
    stopped = (one.query.owner for one in uses.readings if one.gives_new is False and one.passes_on)
    renamed = [node, *(graph.nodes[one] for one in uses.nodes if one != node.id)]
    return Rename(
        old=f"{node.label}.{old}",
        new=new,
        plan=edits.plan(column_records(references, renamed, old, new)),
        renamed=[one.label for one in renamed],
        stops=[Stop(one.name, stop_reason(one.node) if one.node else "it is disabled") for one in stopped],
        full_refresh=[one.label for one in renamed if one.materialized == "incremental"],
        obstacles=sorted(edits.obstacles),
        notes=[note for one in sorted(origins) for note in _notes(graph.nodes[one], old)],
    )


def _is_own_model(references: References, edits: Edits, node: str) -> bool:
    query = references.query(node)
    return query.node.kind == "model" and edits.can_write(query.project, query.file)


def _check_new_name(references: References, node: Node, old: str, new: str) -> None:
    if "." in old:
        raise OsmoError(f"{node.label}.{old} is a field of a struct. osmo renames whole columns only.")
    if name_key(new) in references.lineage.columns(node.id):
        raise OsmoError(f"{references.query(node.id).place().file}: {node.label} already has a column {new}.")


def _stop_reason(references: References, edits: Edits, node: Node, name: str) -> str:
    """Return why others depend on the names of a node's columns, or "" if they may change."""
    if node.kind == "snapshot":
        return "it is a snapshot"
    if node.contracted:
        return "its contract is enforced"
    if node.access == "public":
        return "it is public"
    if node.version:
        return "it is versioned"
    for child in references.graph.children[node.id]:
        query, sql = references.query(child), references.lineage.sql.get(child)
        is_editable = edits.can_write(query.project, query.file) and (query.start is not None or query.node.source)
        if not is_editable and (sql is None or may_read(sql, [name])):
            return f"the {query.owner.type} {query.owner.name} reads it"
    return ""


def _edit_mentions(references: References, uses: ColumnUses, new: str, edits: Edits) -> None:
    renamed = set(uses.nodes)
    others = {
        (one.project, one.file, one.at): one
        for node, mentions in uses.all_mentions.items()
        for one in mentions
        if node not in renamed and one.form != "lightdash"
    }
    for mention, changes in uses.mentions():
        place, label = mention.place(uses.name), references.graph.label(mention.node)
        other = others.get((mention.project, mention.file, mention.at))
        if not mention.at and mention.form not in ("header", "query"):
            # A `config` call is edited with the rest of the model's code.
            continue
        if changes is None:
            edits.refuse(place, f"osmo cannot tell whether the {mention.key} of {mention.owner.name} means the column")
        elif other:
            shared = references.graph.label(other.node)
            edits.refuse(place, f"this applies to both {label} and {shared}, whose column keeps its name")
        else:
            _edit_mention(mention, changes, Spelling(uses.name, new, mention.project.manifest.adapter), edits)
    for node in uses.nodes:
        for column in references.lineage.listed[node]:
            if column.at and name_key(column.written_name) == name_key(new):
                place, label = references.entry(node).place(column.at), references.graph.label(node)
                edits.refuse(place, f"{label} already lists a column {new}")


def _edit_mention(mention: Mention, changes: dict[Word, Change], spelling: Spelling, edits: Edits) -> None:
    file, at, text = edits.of(mention.project, mention.file, mention.place()), mention.at, mention.text
    holder = reduce(getitem, at[:-1], mention.project.schemas.data[mention.file]) if mention.form == "entry" else {}
    splices = [
        Splice(*word[:2], spelling.new_word(text, word, is_quoted=bool(holder.get("quote")))) for word in changes
    ]
    if mention.form == "key":
        file.keys[at] = spliced(text, splices)
    elif mention.form == "own name":
        file.additions[at] = Set((*at[:-1], "expr"), spliced(text, splices), after=("name", "type", "agg"))
    elif at:
        file.splice_value(at, text, splices)
    else:
        file.splices.update(splices)
    if holder:
        file.additions |= {one.at: one for one in keep_semantic_names(read_column(holder, at[:-1]))}


def _notes(node: Node, old: str) -> Iterator[str]:
    if node.contracted or node.access == "public":
        yield f"{node.label} {'has a contract' if node.contracted else 'is public'}, so others may still read {old}."
