"""Fill in a lineage, parents first, from each node's SQL or else from its table, seed header or schema file."""

import csv
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial

from msgspec.structs import replace

from osmo.compile.compiler import ColumnsOf, Compiled
from osmo.errors import OsmoError
from osmo.lineage.fields import split_fields, with_fields
from osmo.lineage.lineage import Lineage, sql_name
from osmo.lineage.samples import common_trace
from osmo.lineage.trace import NO_SUCH_COLUMN, NOT_FROM_MACRO, Column, Edge, Kind, Relation, Trace
from osmo.lineage.trace_cache import Job, Tracer
from osmo.project.catalog import Table
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.redaction import Redactor
from osmo.project.snapshot_columns import added_columns
from osmo.project.spelling import name_key, stored_name, uppercases_names
from osmo.project.yaml_columns import listed_columns


class Walk:
    def __init__(
        self,
        lineage: Lineage,
        compile_node: Callable[[Node, ColumnsOf], Compiled],
        tracer: Tracer,
        reuse: Callable[[str], bool] = lambda node: False,
    ) -> None:
        """`reuse` may fill in a node's lineage from elsewhere, and returns whether it did."""
        self._graph, self._lineage, self._compile, self._tracer = lineage.graph, lineage, compile_node, tracer
        self._redactor, self._reuse = cache(Redactor), reuse

    def trace(self, nodes: Collection[str], label: Callable[[str], str]) -> Iterator[str]:
        """Trace each node as soon as its parents are, and yield it. `label` returns its name in the cache.

        If the caller then takes a node's trace out of the lineage, the nodes below it are left untraced.
        """
        graph, rank = self._graph, self._graph.rank
        # In a cycle, the graph's order decides which end of an edge comes first.
        edges = [sorted((p, node), key=rank.__getitem__) for node in nodes for p in graph.parents[node] if p in nodes]
        waiting, later = Counter(second for first, second in edges if first != second), defaultdict(list)
        for first, second in edges:
            later[first].append(second)
        ready = deque(sorted((node for node in nodes if not waiting[node]), key=rank.__getitem__))
        started: dict[str, tuple[Node, bool]] = {}
        while ready or started:
            done = self._start(graph.nodes[ready.popleft()], label, started) if ready else []
            for name, trace in self._tracer.finished(wait=bool(started) and not ready and not done).items():
                done.append(self._finish_traced(*started.pop(name), trace))
            for node in done:
                yield node
                for child in later[node] if node in self._lineage.traces else ():
                    waiting[child] -= 1
                    if not waiting[child]:
                        ready.append(child)

    def _start(self, node: Node, label: Callable[[str], str], started: dict[str, tuple[Node, bool]]) -> list[str]:
        """Return the node's id if it has no SQL to trace, and so is done at once."""
        lineage, project = self._lineage, self._graph.project_of[node.id]
        lineage.listed[node.id] = listed_columns(project, node)
        if self._reuse(node.id):
            return [node.id]
        compiled, has_all_columns = self._sql(node)
        if not compiled.sql:
            self._finish(node, self._untraced(node, compiled.problem))
            return [node.id]
        job = Job(label(node.id), compiled.sql, project.manifest.adapter, lineage.readable(node.id))
        lineage.sql[node.id] = compiled.sql
        if compiled.samples:
            lineage.sampled.add(node.id)
            jobs = [job._replace(name=f"{job.name} sample {n}", sql=sql) for n, sql in enumerate(compiled.samples)]
            trace = common_trace(self._tracer.trace_now(jobs), job.relations, compiled.problem)
            return [self._finish_traced(node, has_all_columns, trace)]
        started[job.name] = node, has_all_columns
        self._tracer.start(job)
        return []

    def _finish_traced(self, node: Node, has_all_columns: bool, trace: Trace) -> str:
        if mask := self._redactor(self._graph.project_of[node.id]).masker(node, self._lineage.sql[node.id]):
            trace = _masked(trace, mask)
        self._finish(node, self._completed(node, trace if has_all_columns else _incomplete(trace)))
        return node.id

    def _sql(self, node: Node) -> tuple[Compiled, bool]:
        """Return a node's SQL or the reason why it has none, and whether its macros got every column they asked for."""
        if node.kind in ("source", "seed"):
            return Compiled(), True
        if node.language != "sql":
            return Compiled(problem=f"it is a {node.language.capitalize()} model"), True
        if not node.raw_code and not node.compiled_code:
            return Compiled(problem="its SQL is in another project"), True
        columns_of = partial(self._lineage.known_columns, node.id)
        compiled = self._compile(node, columns_of)
        # Code that queries data, or checks which dbt command is running, may produce more columns in another run.
        reads_data = "data" in node.uses and not compiled.samples
        is_fixed = not compiled.may_be_stale and not reads_data and "flags.WHICH" not in node.raw_code
        has_all_columns = is_fixed and all(
            key == node.key or columns_of(key).complete for key, _ in compiled.column_lookups
        )
        return compiled if compiled.problem else replace(compiled, problem="it compiles to nothing"), has_all_columns

    def _table(self, node: Node) -> Table | None:
        return self._lineage.table(node.id)

    def _untraced(self, node: Node, problem: str) -> Trace:
        """Take the columns from a seed's header, the warehouse or the schema file, in that order of preference."""
        project, table = self._graph.project_of[node.id], self._table(node)
        if node.kind == "seed" and (header := _seed_columns(project, node)):
            return Trace(tuple(Column(table.stored_name(name) if table else name) for name in header), complete=True)
        relations = self._lineage.relations
        producers = [relations[p] for p in self._graph.parents[node.id] if node.source and p in relations]
        names = list(table.types) if table else self._presumed(node, producers)
        offered = [(producer.node, {name_key(name): name for name in producer.columns}) for producer in producers]
        columns = (
            Column(
                name,
                tuple(Edge(p, spelt[name_key(name)], Kind.SAME) for p, spelt in offered if name_key(name) in spelt),
            )
            for name in split_fields(names)[0]
        )
        # A model's table may lag behind its code, but the table defines a source, or a seed without its project.
        is_table = bool(node.source) or (node.kind == "seed" and not project.config.data)
        complete = is_table and (bool(table) or any(producer.complete for producer in producers))
        return Trace(tuple(columns), complete, problem=problem)

    def _presumed(self, node: Node, producers: list[Relation]) -> list[str]:
        """Infer the columns of a table that is not in the catalog, from the models that build it or from its YAML."""
        adapter = self._graph.project_of[node.id].manifest.adapter
        names = [name for producer in producers for name in producer.columns]
        if not any(producer.complete for producer in producers):
            listed = (column for column in self._lineage.listed[node.id] if "{" not in column.name)
            names += [
                column.name if column.data.get("quote") else stored_name(column.name, adapter) for column in listed
            ]
        first = {name_key(name): name for name in reversed(names)}
        return [name for name in dict.fromkeys(names) if first[name_key(name)] == name]

    def _completed(self, node: Node, trace: Trace) -> Trace:
        """Add the columns that the SQL does not name."""
        if trace.problem:
            return self._untraced(node, trace.problem)
        table = self._table(node)
        extra = []
        if node.kind == "snapshot":
            self._lineage.selected[node.id] = trace
            adapter = self._graph.project_of[node.id].manifest.adapter
            extra = [Column(stored_name(name, adapter)) for name in added_columns(node)]
            # A snapshot never drops a column, so only its table has the full list.
            extra += [Column(name) for name in split_fields(table.types if table else ())[0]]
            trace = replace(trace, complete=trace.complete and bool(table))
        elif not trace.complete and table:
            problem = "this column is known only from the warehouse"
            extra = [Column(name, problem=problem) for name in split_fields(table.types)[0]]
        if not extra:
            return trace
        named = {name_key(column.name) for column in trace.columns}
        unnamed = {name_key(column.name): column for column in extra if name_key(column.name) not in named}
        return replace(trace, columns=(*trace.columns, *unnamed.values()))

    def _finish(self, node: Node, trace: Trace) -> None:
        lineage, table = self._lineage, self._table(node)
        names = tuple([column.name for column in trace.columns])
        relation = Relation(node.id, sql_name(node), names, trace.complete, node.ephemeral)
        lineage.relations[node.id] = relation
        if node.source and not lineage.catalogs[self._graph.project_of[node.id]].current:
            # The source may have gained columns since the catalog was saved.
            trace = replace(trace, complete=False)
        dotted = [column.name for column in lineage.listed[node.id] if "." in column.name]
        dotted += [name for name in table.types if "." in name] if table else []
        dotted += [field.name for column in trace.columns for field in column.fields]
        if dotted or any(parent in lineage.fields for parent in self._graph.parents[node.id]):
            named = split_fields([name for name in dotted if name not in names], names)[1]
            columns, fields = with_fields(trace.columns, named, lineage.fields)
            trace = replace(trace, columns=columns)
            if fields:
                lineage.fields[node.id] = fields
        lineage.traces[node.id] = trace


def _incomplete(trace: Trace) -> Trace:
    """Mark a trace as incomplete because its macros may produce more columns, so that an unknown name is no error."""

    def reword(problem: str) -> str:
        return problem.removeprefix(NO_SUCH_COLUMN) + NOT_FROM_MACRO if problem.startswith(NO_SUCH_COLUMN) else problem

    columns, unresolved = _with_texts(trace.columns, str, reword), tuple(map(reword, trace.unresolved))
    return replace(trace, columns=columns, unresolved=unresolved, complete=False)


def _masked(trace: Trace, mask: Callable[[str], str]) -> Trace:
    """Redact a trace. Any compiled SQL that a command shows has passed through here."""
    columns = _with_texts(trace.columns, mask, mask)
    return replace(
        trace,
        columns=columns,
        problem=mask(trace.problem),
        unnamed=mask(trace.unnamed),
        unlisted=tuple((node, mask(name)) for node, name in trace.unlisted),
        unresolved=tuple(map(mask, trace.unresolved)),
    )


def _with_texts(
    columns: tuple[Column, ...], expression: Callable[[str], str], problem: Callable[[str], str]
) -> tuple[Column, ...]:
    return tuple(
        replace(
            one,
            expression=expression(one.expression),
            problem=problem(one.problem),
            fields=_with_texts(one.fields, expression, problem),
        )
        for one in columns
    )


def _seed_columns(project: Project, node: Node) -> list[str]:
    """Return the names in a seed's header as the warehouse will store them, or none if the file cannot be read."""
    try:
        lines = project.listing.tree.first_lines(project.file(node))
        header = next(csv.reader(lines, delimiter=str(node.config.get("delimiter", ","))), [])
    except (OSError, OsmoError, UnicodeDecodeError, csv.Error, TypeError):
        return []
    folded = uppercases_names(project.manifest.adapter) and not node.config.get("quote_columns")
    # dbt generates a name for a blank heading, so such a header does not give the column names.
    return [name.upper() if folded else name for name in header] if all(header) else []
