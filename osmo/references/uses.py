"""Follow a column through every model that passes it on under its name, and collect the places that use it."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from osmo.project.spelling import name_key
from osmo.references.following import Change
from osmo.references.index import References
from osmo.references.jinja_text import Word, split, word_pattern
from osmo.references.mention import Mention
from osmo.references.mention_words import changes_in
from osmo.references.owners import Owner, Place, place_in
from osmo.references.query import DISABLED, Query
from osmo.references.reading import Reading


class Use(NamedTuple):
    place: Place
    owner: Owner
    # The node whose column it names.
    node: str
    # What kind of place it is, such as "SQL" or "check_cols".
    key: str


class ColumnUses:
    def __init__(self, references: References, name: str, new: str = "") -> None:
        """With a `new` name, also work out the changes that it needs."""
        self._references, self.name, self._new = references, name, new
        # The nodes that have the column under its name, parents first.
        self.nodes: list[str] = []
        self.readings: list[Reading] = []
        self._known: dict[object, Reading] = {}

    def follow(self, origins: Collection[str], keeps_name: Callable[[str], object] = lambda node: False) -> None:
        """Start again from these nodes. `keeps_name` tells the nodes at which a new name stops."""
        references, graph = self._references, self._references.graph
        self.nodes, self.readings = [], []
        holders: set[str] = set()
        for node in sorted({*origins, *graph.descendants(origins)}, key=graph.rank.__getitem__):
            parents, is_origin = frozenset(holders.intersection(graph.parents[node])), node in origins
            if not parents and not is_origin:
                continue
            if graph.nodes[node].source or (is_origin and not self._new):
                is_holder = True
            else:
                gives_new = True if is_origin else False if keeps_name(node) else None
                is_holder = bool(self._read(references.query(node), parents, gives_new).gives_new)
            if is_holder:
                holders.add(node)
                self.nodes.append(node)
        near = sorted({*holders, *graph.descendants(holders, 1), *graph.ancestors(holders, 1)})
        tests = (test for node in near for test in references.custom_tests(node, name_key(self.name)))
        for query in (*references.unbuilt, *references.disabled, *tests):
            if parents := frozenset(holders.intersection(query.node.parents)):
                self._read(query, parents, False if query.owner.type == DISABLED else None)

    def mentions(self) -> list[tuple[Mention, dict[Word, Change] | None]]:
        """Return each mention with its words for the column, or with None if it cannot be told which those are."""
        graph, found = self._references.graph, self.all_mentions
        pairs = (
            (one, changes_in(one, graph.nodes[node].name, self.name, self._new, one.project.manifest.adapter))
            for node in self.nodes
            for one in found.get(node, ())
        )
        return [(mention, changes) for mention, changes in pairs if changes != {}]

    @cached_property
    def all_mentions(self) -> dict[str, list[Mention]]:
        return self._references.mentioning(self.name)

    def uses(self) -> list[Use]:
        found = []
        for reading in self.readings:
            query, parent = reading.query, min(reading.parents, default="")
            key = "arguments" if query.lines else "SQL"
            found += [Use(query.place(word.start), query.owner, parent, key) for word in sorted(reading.reads)]
            if reading.is_read_by_macro:
                found += [Use(place, query.owner, parent, f"macro {name}") for name, _, place in macro_uses(reading)]
        found += [Use(one.place(self.name), one.owner, one.node, one.key) for one, _ in self.mentions() if one.key]
        return list(dict.fromkeys(found))

    def _read(self, query: Query, parents: frozenset[str], gives_new: bool | None) -> Reading:
        key = query, parents, gives_new
        if key not in self._known:
            self._known[key] = Reading(self._references, query, self.name, parents, self._new, gives_new)
        self.readings.append(self._known[key])
        return self._known[key]


def macro_uses(reading: Reading) -> Iterator[tuple[str, int, Place]]:
    """Yield each called macro whose SQL has the name, with the offset of the call and the place of that SQL."""
    project, code, pattern = reading.query.project, reading.query.node.raw_code, word_pattern(reading.name)
    sources = project.macro_sources
    for tag in split(code)[1]:
        called = project.macros.usage(code[tag.start : tag.end]).macros
        for package, prefix in project.listing.prefixes.items() if called else ():
            for name, (path, source) in sources.get(package, {}).items():
                is_called = name in called or name.partition("__")[2] in called
                if (
                    is_called
                    and (found := pattern.search(_without_comments(source)))
                    and prefix + path in project.listing.files
                ):
                    text = project.text(prefix + path)
                    line = 1 + text.count("\n", 0, max(text.find(source), 0) + found.start())
                    yield name, tag.start, place_in(project, prefix + path, line)


def _without_comments(source: str) -> str:
    sql, tags = split(source)
    for start, end in (span for tag in tags for span in tag.strings):
        sql = sql[:start] + source[start:end] + sql[end:]
    return sql
