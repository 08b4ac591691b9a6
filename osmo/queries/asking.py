from collections.abc import Iterator
from contextlib import contextmanager

from osmo.progress import Progress
from osmo.project.scope import Scope
from osmo.queries.lineage_graph import LineageGraph
from osmo.resolving import traced
from osmo.workspace import Needs, open_workspace


@contextmanager
def open_web(scope: Scope, progress: Progress, *, details: bool = False) -> Iterator[LineageGraph]:
    """`details` is for answers that name tests or exposures."""
    with open_workspace(scope, progress, Needs(details=details, models_only=True)) as workspace:
        yield LineageGraph(*traced(workspace.graph, progress), workspace.sketched)
