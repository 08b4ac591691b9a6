"""Find the columns that semantic models read."""

from collections.abc import Iterator, Sequence
from typing import Any

from osmo.project.project import Project
from osmo.project.schemas import items
from osmo.references.mention import Form, Mention
from osmo.references.model_calls import NodeFinder
from osmo.references.owners import Owner
from osmo.yaml_edit.edits import Location


def semantic_mentions(project: Project, file: str, finder: NodeFinder) -> Iterator[Mention]:
    for index, model in items(project.schemas.data[file], "semantic_models"):
        if node := finder.first_in(project, model.get("model")):
            owner = Owner("semantic model", str(model.get("name")))
            for at, text, form, name in part_strings(model, ("semantic_models", index)):
                yield Mention(node.id, text, form, name, owner, project, file, at)


def part_strings(
    holder: dict[str, Any], at: Location, sections: Sequence[str] = ("entities", "dimensions", "measures")
) -> Iterator[tuple[Location, str, Form, str]]:
    """Yield the location and text of what each entity, dimension or measure reads, its form, and its name."""
    for section in sections:
        for index, part in items(holder, section):
            name = str(part.get("name"))
            # A metric that aggregates nothing is computed from other metrics.
            if section == "metrics" and "agg" not in part:
                continue
            if isinstance(part.get("expr"), str):
                yield (*at, section, index, "expr"), part["expr"], "expression", name
            elif "expr" not in part:
                yield (*at, section, index, "name"), name, "own name", name
