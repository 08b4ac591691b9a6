"""The rows of `osmo sensitive`, grouped by tag."""

from collections.abc import Mapping

from msgspec import Struct

from osmo.inheritance.resolver import Inheritance
from osmo.project.project import Project
from osmo.queries.sensitive import rows_by_node
from osmo.site.project_renderer import ProjectRenderer


class Holder(Struct, array_like=True, gc=False):
    node: str
    # Empty for a tag on the model, and for a model in which osmo cannot tell where the data goes.
    column: str
    status: str
    # The column where someone marked the data, or "" if that is this one.
    origin: str


def holders_by_tag(inheritance: Inheritance, renderers: Mapping[Project, ProjectRenderer]) -> dict[str, list[Holder]]:
    holders: dict[str, list[Holder]] = {}
    for node, rows in rows_by_node(inheritance).items():
        redactor = renderers[inheritance.graph.project_of[node]].redactor
        for row in rows:
            origin = "" if row.origin == f"{row.model}.{row.column}" else row.origin
            holders.setdefault(redactor.text(row.tag).lower(), []).append(Holder(node, row.column, row.status, origin))
    return holders
