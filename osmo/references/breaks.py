"""Describe one thing that dbt would refuse."""

from typing import Literal

from msgspec import Struct

from osmo.project.project import Project
from osmo.references.owners import Owner, Place

# The rule of `osmo check` that reports it.
Rule = Literal[
    "missing-input",
    "broken-reference",
    "unmet-contract",
    "unparsable-sql",
    "invalid-query",
    "missing-column",
    "seam-drift",
]


class Break(Struct, frozen=True):
    # A node's or test's unique id. If dbt's manifest does not have the test, this is made from its name.
    id: str
    # "model", "snapshot", "source", "test", "unit test", "analysis" or "semantic model".
    type: str
    name: str
    project: str
    rule: Rule
    # The rest of a sentence that starts with the name.
    message: str
    # The path is relative to the current folder.
    file: str
    line: int
    # The node that it is or is declared on, or else one that it reads.
    node: str
    # The name that does not exist, and the node that should have it, if the SQL shows which that is.
    missing: str = ""
    missing_from: str = ""

    @property
    def label(self) -> str:
        return self.name if self.type == "model" else f"{self.type} {self.name}"

    def __str__(self) -> str:
        return f"{Place(self.file, self.line)}: {self.label} {self.message}"


def break_of(
    owner: Owner, project: Project, rule: Rule, message: str, place: Place, missing: str = "", missing_from: str = ""
) -> Break:
    is_node = owner.type in ("model", "snapshot", "seed", "source")
    own_id = owner.node if is_node else f"{owner.type.replace(' ', '_')}.{project.name}.{owner.name}"
    node = owner.node or missing_from
    return Break(own_id, owner.type, owner.name, project.name, rule, message, *place, node, missing, missing_from)
