"""How a function becomes a rule."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar, get_args

from msgspec import Struct

from osmo.checks.findings import Group, Severity
from osmo.checks.survey import Survey
from osmo.inheritance.values import ResolvedColumn
from osmo.project.manifest import Node
from osmo.project.project import Project

Subject = TypeVar("Subject", Node, ResolvedColumn, Project)


class Flaw(NamedTuple):
    """A message, for a rule that can find several things wrong with one subject or that points at a column."""

    message: str
    about: str = ""
    column: str = ""
    # A file of the project and a line in it, for what belongs to no node.
    at: tuple[str, int] | None = None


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
    """The function's name is the rule's, and its docstring the reason."""
    for given, kind in ((group, Group), (severity, Severity)):
        if given not in get_args(kind):
            raise ValueError(f"'{given}' is none of {', '.join(get_args(kind))}")

    def declare(check: Callable[[Survey, Subject], Flaws]) -> Rule:
        reason = " ".join((check.__doc__ or "").split())
        return Rule(check.__name__.replace("_", "-"), group, severity, reason, subjects, check)

    return declare
