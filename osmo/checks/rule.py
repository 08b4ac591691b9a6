from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar, get_args

from msgspec import Struct

from osmo.checks.findings import Group, Severity
from osmo.checks.survey import Survey
from osmo.inheritance.values import ResolvedColumn
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.references.owners import Place

Subject = TypeVar("Subject", Node, ResolvedColumn, Project)


class Flaw(NamedTuple):
    """A message with details, for a rule that reports several problems in one subject or points at a column."""

    message: str
    about: str = ""
    column: str = ""
    # A project file and a line in it, for a problem that belongs to no node.
    at: tuple[str, int] | None = None
    # For a problem in something other than the subject, such as a test: its place, its name and the nearest node.
    place: Place | None = None
    name: str = ""
    node: str = ""


Flaws = Iterable[str | Flaw]


class Rule(Struct, frozen=True):
    name: str
    group: Group
    severity: Severity
    reason: str
    subjects: Callable[[Survey], Iterable[Any]]
    check: Callable[[Survey, Any], Flaws]


def rule(
    group: Group, severity: Severity, subjects: Callable[[Survey], Iterable[Subject]]
) -> Callable[[Callable[[Survey, Subject], Flaws]], Rule]:
    """Make a rule from a function. Its name becomes the rule's name, and its docstring becomes the reason."""
    for given, kind in ((group, Group), (severity, Severity)):
        if given not in get_args(kind):
            raise ValueError(f"'{given}' is not one of {', '.join(get_args(kind))}")

    def declare(check: Callable[[Survey, Subject], Flaws]) -> Rule:
        reason = " ".join((check.__doc__ or "").split())
        return Rule(check.__name__.replace("_", "-"), group, severity, reason, subjects, check)

    return declare
