"""Projects that exist only in memory, and run through osmo's stages with no dbt, no git and no disk.

`inheritance/test_inheritance_rules.py` holds their results to those of the command on real dbt.
"""

from copy import copy
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from textwrap import dedent

from artifacts import manifest_json
from harness import SchemaFiles

from osmo.cache import Cache, digest
from osmo.checks.runner import RULES, run_checks, skipped_rules
from osmo.checks.survey import Survey
from osmo.compile.compiler import Compiler
from osmo.files import FileTree
from osmo.graph.graph import build_graph
from osmo.graph.selection import Selection, select
from osmo.graph.source_links import stitched
from osmo.inheritance.resolver import inherit
from osmo.lineage.build import trace_graph
from osmo.plan.refactor import plan_project
from osmo.plan.result import Steps
from osmo.plugins import Plugins
from osmo.progress import Progress, ignore
from osmo.project.catalog import Catalog, Table
from osmo.project.config import DbtOptions, project_vars, read_config
from osmo.project.history import History
from osmo.project.listing import list_files
from osmo.project.manifest_json import manifest_of
from osmo.project.orphans import with_renamed_entries
from osmo.project.project import Project
from osmo.project.record import Record
from osmo.project.schemas import read_schemas
from osmo.project.snapshot import Snapshot, file_digests
from osmo.queries.schema_diff import schema_differences
from osmo.references.broken import Broken
from osmo.references.index import References
from osmo.rename.subject import plan_rename
from osmo.report.summary import summary_text
from osmo.settings.layers import project_settings

ROOT = Path("/in-memory/shop")


class Memory(SchemaFiles):
    """Keyword arguments of the methods that run osmo are settings, spelt as in `Settings`."""

    def __init__(self, files, *, config="", adapter="duckdb", dbt="1.11.0", configs=None, catalog=None):
        """`config` is added to dbt_project.yml, and `configs` to the models' own.

        `catalog` gives the warehouse's types by column, by model or `source.table`. With `is_online` set to False,
        it is an old one.
        """
        self.adapter, self.dbt, self.configs, self.catalog, self.is_online = adapter, dbt, configs or {}, catalog, True
        self.files, self.record, self.notices = {}, Record(), []
        self._commits, self._is_on_branch, self._cache = [], False, Cache()
        self.write({"dbt_project.yml": f"name: shop\nprofile: shop\n{dedent(config)}", **files})
        self.commit()

    def copy(self):
        other = copy(self)
        other.files = dict(self.files)
        return other

    def write(self, files):
        """Text is dedented, bytes stay as they are, and None deletes."""
        for name, body in files.items():
            if body is None:
                del self.files[name]
            else:
                self.files[name] = body.decode() if isinstance(body, bytes) else dedent(body).lstrip("\n")

    def text(self, name):
        return self.files[name]

    def schemas(self):
        paths = (path for path in sorted(self.files) if path.endswith((".yml", ".yaml")) and "/" in path)
        return {path: self.files[path].encode() for path in paths if not path.startswith("dbt_packages/")}

    def branch(self):
        """The last commit becomes the base. Until then, the base is always the last commit."""
        self._commits, self._is_on_branch = self._commits[-1:], True

    def commit(self):
        self._commits = [*(self._commits if self._is_on_branch else ()), dict(self.files)]

    def forget_history(self):
        self._commits = []

    def forget_record(self):
        self.record = Record()

    def inheritance(self, *only, **settings):
        progress = Progress()
        self.notices = progress.notices
        project = with_renamed_entries(self._project(settings, progress.notice))
        graph = stitched(build_graph([project]), project.settings, project.settings.links, progress.notice)
        catalogs = {project: self._catalog(project.manifest)}
        lineage = trace_graph(graph, {project: Compiler(project)}, self._cache, progress, None, catalogs)
        nodes = select(graph, Selection(only), ask_dbt=None) if only else None
        return inherit(lineage, project, Plugins(), progress.notice, nodes)

    def plan(self, *selectors, steps=None, **settings):
        inheritance = self.inheritance(*selectors, **settings)
        selected = select(inheritance.graph, Selection(selectors), ask_dbt=None)
        return plan_project(inheritance, inheritance.project, selected, steps or Steps(), Progress())

    def refactor(self, *selectors, steps=None, verbose=False, **settings):
        """Apply the plan, and return the summary."""
        plan = self.plan(*selectors, steps=steps, **settings)
        self.write({file.path: file.new and file.new.encode() for file in plan.files})
        self.record = self.record.updated(plan.record or Record())
        return summary_text(plan, written=True, verbose=verbose)

    def is_settled(self, *selectors, **options):
        return not self.plan(*selectors, **options).files

    def check(self, *only, **settings):
        """Run these rules or groups, or all."""
        return run_checks(Survey(self.inheritance(**settings)), RULES, ignore, skipped_rules(RULES, (), only))

    def rename(self, subject, new, *, unions=False):
        """Apply a rename that has no obstacles, and return it."""
        lineage = self.inheritance().lineage
        planned = plan_rename(References(lineage), lineage.graph.projects, subject, new, unions=unions)
        for plan in planned.plan.projects if not planned.obstacles else ():
            self.write({file.path: file.new and file.new.encode() for file in plan.files})
            self.record = self.record.updated(plan.record or Record())
        return planned

    def breaks(self):
        return [str(one).rpartition("shop/")[2] for one in Broken(References(self.inheritance().lineage)).find()]

    def schema_diff(self, *selectors, rename_cutoff=0):
        inheritance = self.inheritance()
        selected = select(inheritance.graph, Selection(selectors), ask_dbt=None)
        return schema_differences(inheritance, selected, rename_cutoff)

    def _project(self, given, warn):
        tree = FileTree(ROOT, dict(sorted(self.files.items())), on_disk=False)
        listing = list_files(tree, read_config(tree))
        settings = project_settings(tree, project_vars(listing.config, DbtOptions()), given, warn)
        schemas = read_schemas(listing, file_digests(listing, Cache()), self._cache)
        profiles = b"shop: {target: dev, outputs: {dev: {database: db, schema: main}}}"
        snapshot = Snapshot(listing, settings, history=_Commits(self._commits, self.files), profiles=profiles)
        manifest = manifest_of(
            manifest_json(listing, schemas, adapter=self.adapter, dbt=self.dbt, configs=self.configs)
        )
        return Project(snapshot, schemas, manifest, self.record)

    def _catalog(self, manifest):
        nodes = (node for node in manifest.nodes.values() if node.label in (self.catalog or ()))
        tables = {node.key: Table(node.name, "", self.catalog[node.label], {}) for node in nodes}
        return Catalog(tables, current=self.is_online and self.catalog is not None)


class _Commits(History):
    def __init__(self, commits, work_tree):
        self._trees = [*commits, dict(work_tree)]
        self._texts = {"": "", **{digest(text): text for tree in commits for text in tree.values()}}

    @cached_property
    def commits(self):
        return [digest(place, tree) for place, tree in enumerate(self._trees[:-1])]

    @cached_property
    def steps(self):
        return [
            {path: digest(old[path]) if path in old else "" for path in old | new if old.get(path) != new.get(path)}
            for old, new in pairwise(self._trees)
        ]

    def texts(self, blobs):
        return self._texts
