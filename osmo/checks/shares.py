"""The two rules about what share of a project's models has something."""

from collections.abc import Callable

from osmo.checks.rule import Flaws
from osmo.checks.survey import Survey, models
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.text import counted, percent


def shortfall(survey: Survey, project: Project, has: Callable[[Node], object], what: str, target: float) -> Flaws:
    own = [node for node in models(survey) if survey.home(node) is project]
    having = sum(bool(has(node)) for node in own)
    if having * 100 < target * len(own):
        share = f"{having:,} of {counted(len(own), 'model')} ({percent(having, len(own))})"
        yield f"has {what} on {share}; the target is {target:g}%"
