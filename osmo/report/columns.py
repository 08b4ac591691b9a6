"""Format the output of `osmo explain`, `osmo yaml todo` and `osmo diff schema`, and a model's columns."""

import json
from collections.abc import Sequence

from msgspec import to_builtins
from msgspec.structs import astuple

from osmo.queries.describe import ModelDescription
from osmo.queries.explain import Explanation, TagOrMeta
from osmo.queries.schema_diff import SchemaDifference
from osmo.queries.todo import TodoItem
from osmo.report.markup import as_csv, code, table
from osmo.text import aligned, counted, listing, shortened

_RULES = {
    "upstream": "the same value, further down",
    "namesake": "same name in an upstream model",
    "glossary": "glossary",
    "name": "matched by name",
    "named": "named as its origin",
    "dictionary": "dictionary",
}


def explanation_text(explanation: Explanation) -> str:
    lines = [f"{explanation.column}  {explanation.data_type}".rstrip()]
    lines += [
        f"  {line}" for line in (explanation.description or f"No description: {explanation.why_blank}").splitlines()
    ]
    if explanation.description and not explanation.written:
        lines.append("  (not in its YAML yet; `osmo yaml refactor` writes it)")
    chain, inputs = explanation.chain, explanation.inputs
    is_inherited = len(chain) > 1
    if is_inherited:
        rules = [*(_RULES.get(hop.kind, hop.kind) for hop in chain[:-1]), "origin"]
        hops = [(hop.column, rule, shortened(hop.expression, 100)) for hop, rule in zip(chain, rules, strict=True)]
        lines += _section("Its description came along", hops)
    elif explanation.expression:
        lines += ["", f"SQL: {shortened(explanation.expression, 400)}"]
    if not is_inherited or [source.column for source in inputs] != [chain[1].column]:
        lines += _section("Inputs", [(one.column, one.kind, shortened(one.description, 70)) for one in inputs])

    def origin(label: TagOrMeta) -> str:
        return f"from {label.origin}" if label.origin != explanation.column else ""

    lines += _section(
        "Candidates", [(conflict.column, shortened(conflict.description, 100)) for conflict in explanation.conflicts]
    )
    lines += _section("Tags", [(tag.name, origin(tag)) for tag in explanation.tags])
    lines += _section(
        "Meta", [(f"{key.name}: {shortened(str(key.value), 50)}", origin(key)) for key in explanation.meta]
    )
    if explanation.edit:
        lines += ["", f"Edit: {', and its doc block at '.join(explanation.edit)}"]
    return "\n".join(lines)


def _section(heading: str, rows: Sequence[Sequence[str]]) -> list[str]:
    return ["", f"{heading}:", *aligned(rows)] if rows else []


def todo_csv(rows: list[TodoItem]) -> str:
    return as_csv(TodoItem.__struct_fields__, map(astuple, rows))


def todo_totals(rows: list[TodoItem], every: list[TodoItem]) -> str:
    columns = [row for row in rows if row.column]
    text = f"Describing {counted(len(columns), 'column')} fills {sum(row.fills for row in columns):,}."
    if given := sum(bool(row.upstream_gives) for row in columns):
        text += f" --upstream would describe {given:,} of them, as their rows show."
    if models := sum(not row.column for row in every):
        text += f" Blank models: {models:,}. They come last, or alone with --only-models."
    return text


def todo_json(rows: list[TodoItem]) -> str:
    return json.dumps([fields | {"tags": []} for fields in to_builtins(rows)], indent=2, ensure_ascii=False) + "\n"


def schema_diff_text(found: list[SchemaDifference]) -> str:
    lines = [
        f"{difference.severity:<9}{difference.model}.{difference.column} {difference.sentence}" for difference in found
    ]
    return "\n".join([*lines, _total(found)])


def schema_diff_markdown(found: list[SchemaDifference]) -> str:
    rows = [(code(d.model), code(d.column), d.change, d.severity, code(d.old), code(d.new)) for d in found]
    return f"{_total(found)}\n\n{table(('Model', 'Column', 'Change', 'Severity', 'YAML', 'Real'), rows)}".rstrip()


def _total(found: list[SchemaDifference]) -> str:
    if not found:
        return "The YAML matches the real columns."
    return f"{counted(len(found), 'difference')} in {counted(len({difference.node for difference in found}), 'node')}."


def description_text(model: ModelDescription) -> str:
    lines = [f"{model.name}  [{model.materialized}]  {model.path}", model.description or "No description."]
    lines += [f"Reads: {listing(model.parents, 30)}"] if model.parents else []
    rows = [
        (one.name, one.data_type, " ".join(f"#{tag}" for tag in one.tags), shortened(one.description, 300))
        for one in model.columns
    ]
    heading = f"Columns ({len(rows):,})" if model.complete else "Columns (there may be more)"
    return "\n".join([*lines, *_section(heading, rows)])
