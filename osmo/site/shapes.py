"""The data of a node's page. The front end declares the same types in frontend/src/data/shapes.ts."""

from typing import Any, Literal

from msgspec import Struct, field

from osmo.inheritance.values import InheritanceRule

EdgeKind = Literal["same", "picked", "derived", "indirect"]


class Shape(Struct, omit_defaults=True, gc=False):
    """A field that has its default is left out of the JSON."""


class Link(Shape):
    """The column at the other end of an edge."""

    node: str
    column: str
    kind: EdgeKind


class Origin(Shape):
    """The column where a value was first written, and the rule of the last step by which it was inherited."""

    node: str
    column: str
    rule: InheritanceRule = field(name="way")


class Conflict(Shape):
    node: str
    column: str
    text: str


class Filter(Shape):
    """A column that decides which rows a node has, through a filter, join, grouping or ordering."""

    node: str
    column: str


class FileLine(Struct, array_like=True, frozen=True, gc=False):
    project: str
    # The path is relative to the project's root. A line of 0 stands for the whole file.
    path: str
    line: int


class Test(Shape):
    # The generic test, or else the test's own name.
    name: str
    own_name: str = ""
    column: str = ""
    # Empty if the last run did not include it.
    status: str = ""
    # Whether the test, or a model that it reads, may have changed since it ran.
    stale: bool = False
    failures: int = 0
    description: str = ""
    arguments: dict[str, Any] = {}
    path: str = ""


class PageColumn(Shape):
    name: str
    type: str = ""
    text: str = ""
    # None if the column's own entry is the origin.
    origin: Origin | None = None
    # Whether `osmo yaml refactor` still has to write the description.
    unwritten: bool = False
    conflicts: list[Conflict] = field(default_factory=list, name="rivals")
    expression: str = ""
    problem: str = ""
    inputs: list[Link] = []
    readers: list[Link] = []
    # The nodes that filter, join, group or sort on this column.
    filters_of: list[str] = field(default_factory=list, name="steers")
    # The nodes that may read this column where osmo cannot trace them.
    untraced: list[str] = []
    # The tests that read it, by their place in the list of all tests, and the other consumers that may.
    tests: list[int] = []
    consumers: list[str] = []
    # Where to edit or write its description.
    edit: list[FileLine] = []
    tags: dict[str, Origin | None] = {}
    meta: dict[str, Any] = {}


class Page(Shape):
    id: str
    text: str = ""
    facts: dict[str, str] = {}
    meta: dict[str, Any] = {}
    columns: list[PageColumn] = []
    # The fields of structs that have no row, but that an edge leads to.
    fields: list[PageColumn] = []
    filters: list[Filter] = []
    # The consumers that are affected if the node's rows change.
    consumers: list[str] = []
    tests: list[Test] = []
    # Why the model could not be traced.
    problem: str = ""
    # Why it failed in the last run.
    error: str = ""
    # Its own file and its entry in a schema file.
    file: FileLine | None = None
    entry: FileLine | None = None
    # Whether `osmo check` leaves it out.
    unchecked: bool = False
    macros: list[str] = []
    callers: list[str] = []
    arguments: list[PageColumn] = []


class Code(Shape):
    raw: str = ""
    compiled: str = ""
    # Whether the compiled code is left out because it may hold an environment variable's value.
    withheld: bool = False


class NodeSummary(Struct, gc=False):
    """The fields of a node that the lists, the search and the graph need."""

    id: str
    kind: str
    label: str
    project: str
    package: str
    path: str
    parents: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    database: str = ""
    schema: str = ""
    community: str = ""
    materialized: str = ""
    # How many columns count for coverage, how many have a description in the YAML, and how many with inheritance.
    coverage: tuple[int, int, int] = (0, 0, 0)
    # What the last run says of it, as a word and as a phrase.
    status: str = ""
    outcome: str = ""


class NodePage(Struct):
    entry: NodeSummary
    page: Page
    code: Code
