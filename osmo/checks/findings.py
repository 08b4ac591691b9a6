from typing import Literal, get_args

from msgspec import Struct

from osmo.inheritance.status import Coverage

Group = Literal["lineage", "testing", "modelling", "documentation", "structure", "performance", "governance"]
# The most severe comes first.
Severity = Literal["error", "warning", "advice"]


class Finding(Struct, frozen=True):
    rule: str
    group: Group
    severity: Severity
    # The node's unique id, or empty for a finding about a whole project.
    node: str
    column: str
    # The rest of a sentence that starts with `name`.
    message: str
    # Distinguishes one rule's findings on the same subject. Unlike the message, it is stable across commits.
    about: str
    name: str
    # The path is relative to the current folder. Both are None for a node that is known only from a manifest.
    file: str | None = None
    line: int | None = None

    @property
    def sentence(self) -> str:
        return " ".join(f"{self.name} {self.message}".split())


class CheckResult(Struct, frozen=True):
    findings: list[Finding]
    # The number of models, sources, columns or projects that each rule checked.
    checked: dict[str, int]
    coverage: Coverage
    # How many findings are left out because the base commit already had them.
    at_base: int = 0

    def fails(self, mildest: Severity = "error") -> bool:
        return any(severity_rank(finding.severity) <= severity_rank(mildest) for finding in self.findings)


def severity_rank(severity: Severity) -> int:
    return get_args(Severity).index(severity)
