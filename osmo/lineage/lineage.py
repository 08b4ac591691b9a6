"""Every node's columns and their edges, parents first."""

from collections.abc import Collection, Mapping
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from osmo.graph.graph import Graph
from osmo.lineage.fields import split_fields, with_fields
from osmo.lineage.renames import Renames
from osmo.lineage.trace import ITSELF, Column, Edge, Kind, Relation, Trace
from osmo.lineage.tracing import Job, Tracer
from osmo.progress import Progress
from osmo.project.catalog import Catalog, Table
from osmo.project.compiler import Compiler, KnownColumns
from osmo.project.listed import ListedColumn, listed_columns
from osmo.project.manifest import Node, RelationKey, name_parts
from osmo.project.project import Project
from osmo.project.seeds import seed_columns
from osmo.project.spelling import stored_name

_SNAPSHOT_COLUMNS = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to")


class Lineage(Struct, frozen=True):
    traces: dict[str, Trace]
    # The names, among each node's columns, that are fields of a struct.
    fields: dict[str, list[str]]
    sql: dict[str, str]
    listed: dict[str, list[ListedColumn]]
    catalogs: Mapping[Project, Catalog]

    def is_closed(self, graph: Graph, node: str) -> bool:
        """Whether a column that only the YAML names has no say. A source's has, or going offline would give it one."""
        return self.traces[node].complete and not graph.nodes[node].source

    def table(self, graph: Graph, node: str) -> Table | None:
        return self.catalogs[graph.homes[node]].table(graph.nodes[node])


def trace_graph(graph: Graph, progress: Progress, wanted: Collection[str] | None, *, rehearsal: bool) -> Lineage:
    """With `wanted`, which must hold its members' ancestors, the other nodes are left out.

    A rehearsal waits for neither the warehouse nor dbt, and is good only for filling caches.
    """
    nodes = graph.nodes.keys() if wanted is None else wanted
    listed = {node: listed_columns(graph.homes[node], graph.nodes[node]) for node in nodes}
    compilers = {project: Compiler(project, progress) for project in graph.projects}
    catalogs = {p: p.warehouse.last_known if rehearsal else p.warehouse.answer for p in graph.projects}
    lineage = Lineage({}, {}, {}, listed, catalogs)
    final = _Pass(graph, lineage, compilers, start_dbt=not rehearsal)
    with closing(Tracer(graph.projects[0].cache)) as tracer:
        final.run(tracer, progress)
    if rehearsal:
        return lineage
    for compiler in compilers.values():
        compiler.save()
    renames = Renames(graph, lineage.traces, compilers, final.readable)
    for node, columns in listed.items():
        # A version's columns are shared with versions that may still have the old name.
        if not graph.nodes[node].has_fixed_columns and not graph.nodes[node].version:
            listed[node] = renames.applied(node, columns)
    return lineage


class _Pass:
    def __init__(self, graph: Graph, lineage: Lineage, compilers: Mapping[Project, Compiler], start_dbt: bool) -> None:
        self._graph, self._lineage, self._compilers, self._start_dbt = graph, lineage, compilers, start_dbt
        self._relations: dict[str, Relation] = {}
        self._by_key: dict[tuple[Project, RelationKey], Node] = {}

    def run(self, tracer: Tracer, progress: Progress) -> None:
        graph, lineage, fresh = self._graph, self._lineage, 0
        for level in graph.levels:
            jobs, unsure = [], set()
            for node in (graph.nodes[node] for node in level if node in lineage.listed):
                sql, problem, is_sure = self._sql(node)
                if not sql:
                    self._finish(node, self._untraced(node, problem))
                    continue
                lineage.sql[node.id] = sql
                jobs.append(Job(node.id, sql, graph.homes[node.id].manifest.adapter, self.readable(node.id)))
                unsure |= set() if is_sure else {node.id}
            traces, count = tracer.trace(jobs)
            for job, trace in zip(jobs, traces, strict=True):
                node = graph.nodes[job.node]
                self._finish(
                    node, self._completed(node, replace(trace, complete=False) if node.id in unsure else trace)
                )
            if (fresh := fresh + count) > 100:
                progress.step("Tracing columns", len(lineage.traces), len(lineage.listed))

    def _sql(self, node: Node) -> tuple[str, str, bool]:
        """A node's SQL or why it has none, and whether its macros were told all the columns they asked for."""
        if node.kind in ("source", "seed"):
            return "", "", True
        if node.language != "sql":
            return "", f"it is a {node.language.capitalize()} model", True
        if not node.raw_code and not node.compiled_code:
            return "", "its SQL is in another project", True
        project = self._graph.homes[node.id]

        def columns_of(key: RelationKey) -> KnownColumns:
            return self._known(project, key)

        catalog = self._lineage.catalogs[project]
        compiled = self._compilers[project].compile(node, columns_of, catalog, start_dbt=self._start_dbt)
        # Code that asks for data, or which command is running, may give another run more columns.
        is_fixed = not compiled.is_dated and not node.reads_data and "flags.WHICH" not in node.raw_code
        is_sure = is_fixed and all(key == node.key or columns_of(key).complete for key, _ in compiled.asked)
        return compiled.sql, compiled.problem or "it compiles to nothing", is_sure

    def _known(self, project: Project, key: RelationKey) -> KnownColumns:
        table = self._lineage.catalogs[project].tables.get(key)
        types = {name.lower(): data_type for name, data_type in table.types.items()} if table else {}
        if node := self._by_key.get((project, key)):
            names, complete = self._relations[node.id].columns, self._relations[node.id].complete
        else:
            names, complete = tuple(split_fields(table.types if table else ())[0]), bool(table)
        return KnownColumns([(name, types.get(name.lower(), "")) for name in names], complete)

    def readable(self, node_id: str) -> tuple[Relation, ...]:
        node = self._graph.nodes[node_id]
        own_view = self._graph.homes[node.id].manifest.nodes
        relations = []
        for parent in self._graph.parents[node.id]:
            relation = self._relations.get(parent) or Relation(parent, _name(self._graph.nodes[parent]), (), False)
            # A model of another project goes by the name that this project's manifest has for it.
            seen_as = own_view.get(parent)
            if seen_as is not None and seen_as is not self._graph.nodes[parent]:
                relation = replace(relation, name=_name(seen_as))
            relations.append(relation)
        return (*relations, Relation(ITSELF, _name(node), (), False)) if not node.ephemeral else tuple(relations)

    def _table(self, node: Node) -> Table | None:
        return self._lineage.table(self._graph, node.id)

    def _untraced(self, node: Node, problem: str) -> Trace:
        """Columns from a seed's header, the warehouse or the YAML, in that order of trust."""
        project, table = self._graph.homes[node.id], self._table(node)
        if node.kind == "seed" and (header := seed_columns(project, node)):
            stored = {name.lower(): name for name in table.types} if table else {}
            return Trace(tuple(Column(stored.get(name.lower(), name)) for name in header), complete=True)
        producers = [self._relations[p] for p in self._graph.parents[node.id] if node.source and p in self._relations]
        names = list(table.types) if table else self._presumed(node, producers)
        offered = [(producer.node, {name.lower(): name for name in producer.columns}) for producer in producers]
        columns = (
            Column(
                name, tuple(Edge(p, spelt[name.lower()], Kind.SAME) for p, spelt in offered if name.lower() in spelt)
            )
            for name in split_fields(names)[0]
        )
        # The warehouse may lag behind a model's code, but a source, or a seed with no project, is its table.
        is_table = bool(node.source) or (node.kind == "seed" and not project.folder.config)
        complete = is_table and (bool(table) or any(producer.complete for producer in producers))
        return Trace(tuple(columns), complete, problem=problem)

    def _presumed(self, node: Node, producers: list[Relation]) -> list[str]:
        """The columns of a table that the warehouse has not shown."""
        adapter = self._graph.homes[node.id].manifest.adapter
        names = [name for producer in producers for name in producer.columns]
        if not any(producer.complete for producer in producers):
            listed = (column for column in self._lineage.listed[node.id] if "{" not in column.name)
            names += [
                column.name if column.data.get("quote") else stored_name(column.name, adapter) for column in listed
            ]
        first = {name.lower(): name for name in reversed(names)}
        return [name for name in dict.fromkeys(names) if first[name.lower()] == name]

    def _completed(self, node: Node, trace: Trace) -> Trace:
        """Add the columns that the SQL does not name."""
        if trace.problem:
            return self._untraced(node, trace.problem)
        table = self._table(node)
        extra = []
        if node.kind == "snapshot":
            renamed = node.config.get("snapshot_meta_column_names", {})
            wanted = (*_SNAPSHOT_COLUMNS, *["dbt_is_deleted"] * (node.config.get("hard_deletes") == "new_record"))
            adapter = self._graph.homes[node.id].manifest.adapter
            extra = [Column(stored_name(renamed.get(name) or name, adapter)) for name in wanted]
            # A snapshot never drops a column, so only its table tells them all.
            extra += [Column(name) for name in split_fields(table.types if table else ())[0]]
            trace = replace(trace, complete=trace.complete and bool(table))
        elif not trace.complete and table:
            problem = "only the warehouse names this column"
            extra = [Column(name, problem=problem) for name in split_fields(table.types)[0]]
        if not extra:
            return trace
        named = {column.name.lower() for column in trace.columns}
        unnamed = {column.name.lower(): column for column in extra if column.name.lower() not in named}
        return replace(trace, columns=(*trace.columns, *unnamed.values()))

    def _finish(self, node: Node, trace: Trace) -> None:
        lineage, table = self._lineage, self._table(node)
        names = tuple([column.name for column in trace.columns])
        self._relations[node.id] = Relation(node.id, _name(node), names, trace.complete, node.ephemeral)
        self._by_key[self._graph.homes[node.id], node.key] = node
        if node.source and not lineage.catalogs[self._graph.homes[node.id]].current:
            # What an old catalog lacks may have come since.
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


def _name(node: Node) -> tuple[str, ...]:
    if node.ephemeral:
        return (node.cte,)
    parts = name_parts(node.relation_name)
    return tuple(parts or (part for part in (node.database, node.schema, node.identifier) if part))
