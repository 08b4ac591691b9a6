"""What the rules found."""

from typing import Literal

from msgspec import Struct

Group = Literal["lineage", "testing", "modelling", "documentation", "structure", "performance", "governance"]
# The gravest first.
Severity = Literal["error", "warning", "advice"]


class Finding(Struct, frozen=True):
    rule: str
    group: Group
    severity: Severity
    # A unique id; empty for a project as a whole.
    node: str
    column: str
    # What follows the node's or column's name in a sentence.
    message: str
    # Tells apart one rule's findings on one subject. Unlike the message, it stays the same from commit to commit.
    about: str = ""
    # For a finding that belongs to no node but has a place: its project, and a file and line there.
    at: tuple[str, str, int] | None = None


class Coverage(Struct, frozen=True):
    columns: int = 0
    documented: int = 0


class Report(Struct, frozen=True):
    findings: list[Finding]
    # By rule, how many models, sources, columns or projects it looked at.
    checked: dict[str, int]
    coverage: Coverage
