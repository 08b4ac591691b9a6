"""The documents under api/v1. Their JSON Schemas derive from these classes, with the docstrings."""

from typing import Any, Literal

from msgspec import Struct, field

from osmo.site.shapes import Link, Origin, Test

ColumnMap = dict[str, list[Link]]


class Document(Struct, kw_only=True):
    schema_url: str = field(name="$schema")


class Summary(Struct):
    id: str
    name: str
    label: str
    resource_type: str
    project: str
    database: str
    schema: str
    description: str
    node_url: str


class Index(Document):
    """Every node but tests and macros. `generated_at` is always null, so that equal input gives equal bytes."""

    metadata: dict[str, Any]
    counts: dict[str, int]
    generated_at: None
    nodes: list[Summary]


class Edge(Struct):
    """`declared` by a ref or source call, `stitched` by table name, `forced` by a link, or `hard-coded` in SQL.

    A `conditional` one is a ref or source call in a Jinja branch that was not taken.
    """

    source: str
    target: str
    kind: Literal["declared", "stitched", "forced", "hard-coded", "conditional"]
    cross_project: bool


class Lineage(Document):
    """The edges between nodes, and each node's direct neighbours."""

    edges: list[Edge]
    parents: dict[str, list[str]]
    children: dict[str, list[str]]


class ColumnLineage(Document):
    """One hop upstream (`edges`) and downstream (`children`) of each "<id>.<column>", along which values flow."""

    edges: ColumnMap
    children: ColumnMap
    skipped: int
    untraced: dict[str, str]


class Finding(Struct, omit_defaults=True):
    """Where a rule says the same of several of a node's columns, one finding lists them all."""

    rule: str
    severity: str
    node: str
    node_type: str
    message: str
    docs_url: str
    columns: list[str] = []


class Dimension(Struct):
    checked: int
    issues: int
    findings: list[Finding]


class TestResults(Struct):
    summary: dict[str, int]
    categories: dict[str, dict[str, int]]


class Health(Document):
    """The findings of `osmo check` by group of rules, and the results of dbt's last tests."""

    enabled: bool
    dimensions: dict[str, Dimension]
    test_results: TestResults = field(name="testResults")


class NodeColumn(Struct, omit_defaults=True, gc=False):
    """`origin` is where an inherited description was written. `indirect` columns only steer the value."""

    name: str
    type: str
    description: str
    tags: list[str]
    tests: list[str]
    origin: Origin | None = None
    tag_origins: dict[str, Origin] = {}
    expression: str = ""
    indirect: dict[str, list[str]] = {}
    meta: dict[str, Any] = {}


class Node(Document):
    """One node. `filters` holds, by node, the columns that decide which rows it has."""

    id: str
    name: str
    label: str
    resource_type: str
    project: str
    package: str
    description: str
    tags: tuple[str, ...]
    meta: dict[str, Any]
    original_file_path: str
    depends_on: list[str]
    referenced_by: list[str]
    macros: list[str]
    raw_code: str
    compiled_code: str
    columns: list[NodeColumn]
    tests: list[Test]
    column_lineage: ColumnMap = field(name="columnLineage")
    column_referenced_by: ColumnMap
    filters: dict[str, list[str]]
    untraced: str
    database: str
    schema: str
    materialization: str
    owner: str | None
    stats: dict[str, Any] = {}
    relation_name: str = ""
    access: str | None = None
    group: str | None = None
    version: str | None = None
    latest_version: str | None = None
    contract_enforced: bool = False
    language: str | None = None
    patch_path: str | None = None


SCHEMAS = {"index": Index, "node": Node, "lineage": Lineage, "health": Health, "column-lineage": ColumnLineage}
