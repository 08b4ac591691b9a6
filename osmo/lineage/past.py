"""Build the graph and its lineage at the base commit or a later one, tracing only the nodes that are asked for."""

import gc
from collections import deque
from functools import cache, cached_property

from osmo.cache import Cache
from osmo.compile.compiler import ColumnsOf, Compiled, Compiler
from osmo.graph.graph import build_graph
from osmo.graph.traversal import reachable
from osmo.lineage.changes import Changes
from osmo.lineage.lineage import Lineage
from osmo.lineage.trace import Trace
from osmo.lineage.trace_cache import Tracer
from osmo.lineage.walk import Walk
from osmo.progress import Progress
from osmo.project.entry_history import EntryHistory
from osmo.project.former import former_project
from osmo.project.manifest import Node
from osmo.project.project import Project

_FEW_REVISIONS = 4


class Past:
    def __init__(self, lineage: Lineage, store: Cache, progress: Progress) -> None:
        self._graph, self._lineage, self._cache, self._progress = lineage.graph, lineage, store, progress
        self._revisions: dict[str, Revision] = {}
        self.entries = cache(EntryHistory)

    def at(self, project: Project, revision: int) -> "Revision":
        """Return the projects at one commit. A project in another repository is taken at its own base commit."""
        commit = project.history.commits[revision] if project.history.steps else ""
        if commit not in self._revisions:
            if len(self._revisions) >= _FEW_REVISIONS:
                self._progress.step("Reading earlier commits")
                # The garbage collector is off, and each revision leaves syntax trees behind.
                gc.collect(0)
            self._revisions[commit] = Revision(self._lineage, commit, self._cache)
        return self._revisions[commit]

    def may_be_edited(self, node: str) -> bool:
        """Return whether the node's code, macros or vars may have been different at some revision."""
        return bool(self._edited >> self._graph.rank[node] & 1)

    def may_have_other_code(self, node: str) -> bool:
        """Return whether `may_be_edited` is true of the node or of any ancestor."""
        return self.may_be_edited(node) or bool(self._graph.ancestry[node] & self._edited)

    @cached_property
    def _edited(self) -> int:
        mask = 0
        for project in self._graph.projects:
            paths = {path for step in project.history.steps for path in step}
            roles = {project.listing.role_of(path) for path in paths}
            for node in project.manifest.nodes.values() if roles - {"schema", "docs"} else ():
                if roles & {"code", "config"} or (not node.source and project.file(node) in paths):
                    mask |= 1 << self._graph.rank[node.id]
        return mask


class Revision:
    def __init__(self, lineage: Lineage, commit: str, store: Cache) -> None:
        graph = self._now_graph = lineage.graph
        self._now = lineage
        # Commits share a few cache slots, so that the cache does not grow with every commit.
        self._label = lambda node: f"{node} {commit[:1]}"
        # Each current project, mapped to its state at this commit.
        self.projects = {now: _as_at(now, commit) for now in graph.projects}
        former = build_graph(list(self.projects.values()))
        self.graph = former.joined(
            {edge: why for edge, why in graph.undeclared.items() if former.nodes.keys() >= set(edge)}
        )
        self.lineage = Lineage(self.graph, {then: lineage.catalogs[now] for now, then in self.projects.items()})
        # The nodes whose SQL could not be rendered exactly.
        self.inexact: set[str] = set()
        current = store.table("lineage", Trace)
        tracer = Tracer(store.table("former-lineage", Trace), known=lambda name, key: current.get(name.split()[0], key))
        self._walk = Walk(self.lineage, self._compile, tracer, self._reuse_trace)
        self._compiler = cache(lambda project: Compiler(project, store))

    @cached_property
    def changes(self) -> Changes:
        return Changes(self.lineage, self._now)

    def trace(self, node: str) -> None:
        graph, done = self.graph, self.lineage.traces
        if node in done:
            return
        fresh = {node, *reachable([node], lambda child: (one for one in graph.parents[child] if one not in done))}
        deque(self._walk.trace(fresh, self._label), maxlen=0)

    def is_edited(self, node_id: str) -> bool:
        """Return whether the node's code, macros or vars at this commit differ from the current ones."""
        then, now = self.graph.nodes[node_id], self._now_graph.nodes.get(node_id)
        if now is None or then.raw_code.split() != now.raw_code.split() or then.macros != now.macros:
            return True
        listings = self.graph.project_of[node_id].listing, self._now_graph.project_of[node_id].listing
        if then.kind == "seed":
            path = self.graph.project_of[node_id].file(then)
            return listings[0].files.get(path) != listings[1].files.get(path)
        return "var" in then.uses and listings[0].packages != listings[1].packages

    def _reuse_trace(self, node_id: str) -> bool:
        """Reuse the current trace if everything that it depends on was the same at this commit."""
        then, now, listed = self.lineage, self._now, self.lineage.listed[node_id]
        parents = self.graph.parents[node_id]
        is_same = (
            node_id in now.traces
            and not self.is_edited(node_id)
            and parents == self._now_graph.parents[node_id]
            and all(
                then.relations.get(p) == now.relations.get(p) and then.fields.get(p) == now.fields.get(p)
                for p in parents
            )
            and [one.written_name for one in listed] == [one.written_name for one in now.listed[node_id]]
        )
        if is_same:
            then.traces[node_id] = now.traces[node_id]
            then.relations[node_id] = now.relations[node_id]
            if node_id in now.sql:
                then.sql[node_id] = now.sql[node_id]
            if node_id in now.fields:
                then.fields[node_id] = now.fields[node_id]
        return is_same

    def _compile(self, node: Node, columns_of: ColumnsOf) -> Compiled:
        today = "" if self.is_edited(node.id) else self._now.sql.get(node.id, "")
        if today and "columns" not in node.uses and node.id not in self._now.sampled:
            return Compiled(today)
        renderer = self._compiler(self.graph.project_of[node.id]).renderer
        rendered = renderer.render(node, lambda key: columns_of(key).columns)
        if node.id in self._now.sampled and (samples := renderer.samples(node, lambda key: columns_of(key).columns)):
            return Compiled(samples[0], "only dbt could compile it", samples=tuple(samples))
        if not rendered or not rendered.is_exact:
            self.inexact.add(node.id)
        return Compiled((rendered and rendered.sql) or today, "only dbt could compile it")


def _as_at(project: Project, commit: str) -> Project:
    commits = project.history.commits
    return former_project(project, project.history.changes(commits.index(commit) if commit in commits else 0))
