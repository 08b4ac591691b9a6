"""Hold osmo's rendering of a project's Jinja to dbt's own."""

import difflib
import re
from collections import Counter
from functools import partial
from pathlib import Path

import click

import osmo
from benchmarks import options
from benchmarks.commands import BenchmarkError
from osmo.compile.compiler import NEEDS_WAREHOUSE, ColumnsOf
from osmo.lineage.trace import without_start_time
from osmo.project.manifest import Node
from osmo.workspace.projects import Loaded

_INLINED = re.compile(r"__dbt__cte__\w+ as \(")


@click.command(cls=options.Script)
@click.argument("project", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-v", "--verbose", is_flag=True, help="Name each model that is left to dbt.")
def main(project: Path, verbose: bool) -> None:
    """Render each SQL model and snapshot of PROJECT with osmo and with dbt, and fail if any differs.

    dbt is given the same columns as osmo. If PROJECT holds the artifacts of `dbt compile`, they are compared too.
    Set PYTHONHASHSEED=0, or a macro that loops over a set gives another order in each process.
    """
    with osmo.open(project) as workspace:
        projects = workspace._projects()
        lineage, loaded, counts = projects.lineage(), projects.loaded[projects.main], Counter[str]()
        nodes = [node for node in projects.main.manifest.nodes.values() if node.raw_code and node.language == "sql"]
        for node in nodes:
            outcomes = [*_compiling(loaded, node, partial(lineage.known_columns, node.id)), _parsing(loaded, node)]
            counts.update(outcomes)
            if verbose and any("left to dbt" in outcome for outcome in outcomes):
                click.echo(f"{node.label}: {', '.join(outcomes)}", err=True)
    for outcome, count in sorted(counts.items()):
        click.echo(f"{outcome}: {count:,} of {len(nodes):,} ({count / len(nodes):.1%})")


def _compiling(loaded: Loaded, node: Node, columns_of: ColumnsOf) -> list[str]:
    ours = loaded.compiler.renderer.render(node, lambda key: columns_of(key).columns)
    sql, problem = loaded.loader.dbt.compile(node.id, lambda key: columns_of(key).columns)
    if not ours or not ours.is_exact:
        return ["compiling is left to dbt" + (", which cannot do it offline" if problem else "")]
    _compare(node, NEEDS_WAREHOUSE if ours.sql is None else ours.sql, problem or sql)
    if ours.sql is None:
        return ["needs the warehouse, as dbt confirms"]
    # dbt inlines ephemeral models, and the warehouse may have told it of other tables and columns.
    if not node.compiled_code or "warehouse" in node.uses or _INLINED.search(node.compiled_code):
        return ["rendered exactly"]
    _compare(node, ours.sql, node.compiled_code)
    return ["rendered exactly", "rendered as in the artifacts"]


def _parsing(loaded: Loaded, node: Node) -> str:
    renderer = loaded.compiler.renderer
    calls = renderer.parse(node)
    found = [renderer.view.find(node, reference) for reference in calls.references] if calls else [None]
    is_same = {parent and parent.id for parent in found} == set(node.parents)
    return "parents found exactly" if is_same else "parsing is left to dbt"


def _compare(node: Node, ours: str, theirs: str) -> None:
    first, second = (without_start_time(sql).splitlines(keepends=True) for sql in (ours, theirs))
    if difference := "".join(difflib.unified_diff(first, second, "osmo", "dbt", n=1)):
        raise BenchmarkError(f"{node.label} differs:\n{difference[:2000]}")


if __name__ == "__main__":
    main()
