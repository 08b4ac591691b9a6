"""What the rules found."""

from typing import Literal, get_args

from msgspec import Struct

from osmo.inheritance.status import Coverage

Group = Literal["lineage", "testing", "modelling", "documentation", "structure", "performance", "governance"]
# The gravest comes first.
Severity = Literal["error", "warning", "advice"]


class Finding(Struct, frozen=True):
    rule: str
    group: Group
    severity: Severity
    # A unique id. It is empty for a project as a whole.
    node: str
    column: str
    # What follows `name` in a sentence.
    message: str
    # Tells apart one rule's findings on one subject. Unlike the message, it stays the same from commit to commit.
    about: str
    name: str
    # From the current folder. Both are None for a node that is known only from a manifest.
    file: str | None = None
    line: int | None = None

    @property
    def sentence(self) -> str:
        return " ".join(f"{self.name} {self.message}".split())


class CheckResult(Struct, frozen=True):
    findings: list[Finding]
    # By rule, how many models, sources, columns or projects it looked at.
    checked: dict[str, int]
    coverage: Coverage
    # How many findings are left out because the base commit already had them.
    at_base: int = 0

    def fails(self, mildest: Severity = "error") -> bool:
        return any(gravity(finding.severity) <= gravity(mildest) for finding in self.findings)


def gravity(severity: Severity) -> int:
    return get_args(Severity).index(severity)
