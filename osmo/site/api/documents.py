"""The documents under api/v1. Their JSON Schemas are generated from these classes, including the docstrings."""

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
    """Every node except tests and macros. `generated_at` is always null, so that builds are reproducible."""

    metadata: dict[str, Any]
    counts: dict[str, int]
    generated_at: None
    nodes: list[Summary]


class Edge(Struct):
    """An edge is `declared` by ref or source, `stitched` by table name, `forced` by a link, or `hard-coded` in SQL.

    A `conditional` edge is a ref or source call in a Jinja branch that was not taken.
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
    """The columns whose values flow directly into (`edges`) and out of (`children`) each "<id>.<column>"."""

    edges: ColumnMap
    children: ColumnMap
    skipped: int
    untraced: dict[str, str]


class HealthFinding(Struct, omit_defaults=True):
    """If a rule has the same message for several columns of a node, one finding lists them all."""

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
    findings: list[HealthFinding]


class TestResults(Struct):
    summary: dict[str, int]
    categories: dict[str, dict[str, int]]


class Health(Document):
    """The findings of `osmo check` by group of rules, and the results of dbt's last tests."""

    enabled: bool
    dimensions: dict[str, Dimension]
    test_results: TestResults = field(name="testResults")


class NodeColumn(Struct, omit_defaults=True, gc=False):
    """`origin` is where an inherited description was written. `indirect` inputs affect the value but are not in it."""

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


class NodeDocument(Document):
    """One node. `filters` lists, for each parent, the columns that decide which rows this node has."""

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


SCHEMAS = {"index": Index, "node": NodeDocument, "lineage": Lineage, "health": Health, "column-lineage": ColumnLineage}
