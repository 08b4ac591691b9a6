"""Find where one query's source text uses a column, in all its Jinja branches."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from msgspec.structs import replace

from osmo.lineage.branches import may_read
from osmo.lineage.names import THIS, Names
from osmo.lineage.trace import Edge, Kind, Relation, Trace
from osmo.project.catalog import Columns
from osmo.project.manifest import RelationKey
from osmo.project.spelling import name_key
from osmo.references.following import Change, Following
from osmo.references.index import References
from osmo.references.jinja_text import Word, find_words, split, without_prose, word_pattern
from osmo.references.query import Query
from osmo.references.renderings import Rendering, Renderings

IN_DATA = "puts the column's name into its data, which would change"
_STAR = re.compile(r"(?<![/(])\*(?!/)")
_USING = re.compile(r"\busing\s*\(([^()]*)\)", re.IGNORECASE)


class Reading:
    def __init__(
        self,
        references: References,
        query: Query,
        name: str,
        parents: frozenset[str],
        new: str = "",
        gives_new: bool | None = None,
    ) -> None:
        """`parents` are the nodes whose column `name` is followed, and perhaps renamed to `new`.

        `gives_new` says whether the query's own column of that name is too. By default it is if it passes that on.
        """
        self.query, self.name, self.parents, self._new = query, name, parents, new
        self._references, self.gives_new, self._is_origin = references, gives_new, bool(gives_new)
        self.relations = [self._with_column(one) for one in references.relations(query)]
        # The words that read the column, and the changes that its new name needs.
        self.reads: set[Word] = set()
        self.changes: dict[Word, Change] = {}
        # Whether a macro reads the column, or must name the output. It may well take the name from a column list.
        self.is_read_by_macro = False
        # The reasons why the uses are not all known or cannot be changed, each with an offset in the code.
        self.problems: dict[str, int] = {}
        # The words in Jinja's strings that may or may not mean the column.
        self.doubtful: list[Word] = []
        # Whether it returns a column of that name, and whether that is the parents' column.
        self.has_output = self.passes_on = False
        # The parents whose columns a macro unions by that name.
        self.united: set[str] = set()
        self._states: dict[tuple[Word, str], bool] = {}
        if query.node.language != "sql":
            self.problems[f"is a {query.node.language.capitalize()} model, which osmo cannot trace"] = self.first_offset
        elif self.is_relevant:
            self._read()

    @cached_property
    def renderings(self) -> Renderings:
        renderer = self._references.lineage.compilers[self.query.project].renderer
        node = self.query.node
        is_slow = node.uses & {"graph", "columns"} and node.may_branch and "data" not in node.uses
        known = self._references.branches(self.query) if is_slow and not self.words else None
        return Renderings(renderer, node, self.columns_of, known)

    @cached_property
    def words(self) -> list[Word]:
        return list(find_words(self.query.node.raw_code, word_pattern(self.name)))

    @property
    def first_offset(self) -> int:
        found = word_pattern(self.name).search(self.query.node.raw_code)
        return found.start() if found else 0

    @cached_property
    def is_relevant(self) -> bool:
        """Return False only if no branch names the column, under either name, passes it on or looks it up."""
        lineage, node = self._references.lineage, self.query.node
        pattern = word_pattern(self.name, *filter(None, [self._new]), "natural")
        if pattern.search(node.raw_code) or self._is_origin or self._edges:
            return True
        if "data" in node.uses or node.id not in lineage.sql:
            return self._is_in_renderings(pattern)
        branches, traces = self._references.branches(self.query), [lineage.traces[node.id]]
        texts, tables = [lineage.sql[node.id], *branches.sql], {lineage.graph.nodes[one].key for one in self.parents}
        if "columns" in node.uses and not (node.may_branch and tables.isdisjoint(dict(branches.column_lookups))):
            return True
        if any(map(pattern.search, texts)):
            return True
        if not any(may_read(text, ()) for text in texts):
            return False
        traces += lineage.branches.other_traces(node.id)
        names = {name_key(column.name) for trace in traces for column in trace.columns}
        is_unlisted = any(name_key(self.name) not in lineage.columns(parent) for parent in self.parents)
        return is_unlisted or name_key(self.name) in names or bool(traces[0].problem)

    @cached_property
    def _edges(self) -> list[Edge]:
        """Return this run's edges from the column."""
        trace = self._references.lineage.traces.get(self.query.node.id, Trace())
        edges = (*trace.row_dependencies, *(edge for column in trace.columns for edge in column.edges))
        return [edge for edge in edges if edge.node in self.parents and name_key(edge.column) == name_key(self.name)]

    def _is_in_renderings(self, pattern: re.Pattern[str]) -> bool:
        plain = self.renderings.plain
        return not self.renderings.has_sql or any(pattern.search(one.sql) or may_read(one.sql, ()) for one in plain)

    def _is_in_macros(self) -> bool:
        macros = self.query.project.macros
        sources = map(macros.source, macros.usage(self.query.node.raw_code).macros)
        return any(any(find_words(source, word_pattern(self.name))) for source in sources)

    def columns_of(self, key: RelationKey) -> Columns:
        return self._references.known_columns(self.query, key).columns

    def _with_column(self, relation: Relation) -> Relation:
        """A parent may have lost the column, or have it only in another Jinja branch."""
        is_missing = relation.node in self.parents and name_key(self.name) not in map(name_key, relation.columns)
        return replace(relation, columns=(*relation.columns, self.name)) if is_missing else relation

    def _read(self) -> None:
        # A branch often fails only because a var has no value. Its own words are then among the unseen ones.
        if not self.renderings.complete and (not self.renderings.has_sql or self._is_in_macros()):
            self.problems["has Jinja that osmo cannot render"] = self.first_offset
        renderings, opaque = self.renderings.with_words(sorted({*self.words, *self._other_words()}))
        self.doubtful = [word for word in opaque if word in self.words]
        traced = [(one, self._names(one)) for one in renderings if one.kind != "hook"]
        for rendering, names in traced:
            if names:
                self._follow(rendering, names)
        self._note_unseen([one for one, names in traced if names])
        for hook in (one for one in renderings if one.kind == "hook" and self.gives_new):
            for found in word_pattern(self.name).finditer(hook.sql):
                word = hook.words.get(found.end())
                self.problems["names the column in a hook, which osmo cannot trace"] = word.start if word else 0
        if not any(names and one.kind == "model" for one, names in traced) and self.renderings.has_sql:
            self.problems["has SQL that osmo cannot trace"] = self.first_offset

    def _other_words(self) -> Iterator[Word]:
        """Yield the stars and the other keys of USING joins, which a rename may have to edit as well."""
        code = self.query.node.raw_code
        sql = split(code)[0] if self._new else ""
        # Following a star costs a rendering, and one only needs an edit if it may decide the column's name.
        if self.words or self.gives_new is not None or len(self.renderings.plain) > 1:
            yield from (Word(*found.span()) for found in _STAR.finditer(sql))
        lists = (found[1] for found in _USING.finditer(sql) if word_pattern(self.name).search(found[1]))
        if keys := [key for names in lists for key in re.findall(r"\w+", names)]:
            yield from find_words(code, word_pattern(*keys))

    def _names(self, rendering: Rendering) -> Names | None:
        from osmo.lineage.sql.names import find_names

        find = partial(find_names, rendering.sql, relations=rendering.relations(self.relations))
        return next(filter(None, (find(one, name=self.name, rival=self._new) for one in rendering.adapters)), None)

    def _follow(self, rendering: Rendering, names: Names) -> None:
        is_output = rendering.kind == "model" and bool(names.output)
        self.has_output |= is_output
        if is_output and self.gives_new is False and not self.passes_on:
            free = Following(names, self.parents, rendering.words)
            free.align_unions(may_spread=True)
            self.passes_on = free.is_renamed(names.output)
        following = self._following(rendering, names, is_output)
        if is_output and self.gives_new is None:
            self.gives_new = following.is_renamed(names.output)
            following = self._following(rendering, names, is_output) if self.gives_new else following
        words, offset = rendering.words, self.first_offset
        if is_output and following.is_renamed(names.output) != self.gives_new:
            self.problems["passes the column on without naming it, so it cannot be given an alias"] = offset
        places = [read.place for read in names.reads if following.is_renamed(*read.columns)]
        places += [one.place for one in names.usings if following.is_renamed(*one.left, *one.right)]
        self.reads.update(words[place] for place in places if place in words)
        self.is_read_by_macro |= any(place not in words for place in places)
        unclear = (read for read in names.reads if read.is_unclear and not following.is_renamed(*read.columns))
        # With no renamed parent, such a name matters only if it may be an alias.
        has_alias = any(one.kind == "alias" for one in names.declarations.values())
        for read in unclear if self.parents or has_alias else ():
            at = words[read.place].start if read.place in words else offset
            self.problems[f"reads {self.name} where osmo cannot tell which table's it is"] = at
        # A row that is only expanded again, as in BigQuery's way to deduplicate, leaves no names in the data.
        is_computed = any(edge.kind == Kind.DERIVED for edge in self._edges)
        if following.is_renamed(*names.labels) or (is_computed and following.is_renamed(*names.in_rows)):
            self.problems[IN_DATA] = offset
        if any(following.is_renamed(*rival.columns) for rival in names.rivals):
            found = word_pattern(self._new).search(self.query.node.raw_code)
            self.problems[f"already uses the name {self._new}"] = found.start() if found else 0
        if "columns" in self.query.node.uses:
            self.united.update(following.united_by_macro())
        self._add_changes(rendering, names, following)

    def _following(self, rendering: Rendering, names: Names, is_output: bool) -> Following:
        following = Following(names, {*self.parents, *[THIS] * bool(self.gives_new)}, rendering.words)
        # Where branches share their text, the first one decides.
        for word, role, column in _roles(rendering, names):
            if (word, role) in self._states:
                following.force(column, self._states[word, role])
        following.align_unions(may_spread=self.gives_new is not False)
        if is_output and self.gives_new is not None:
            following.force(names.output, self.gives_new, at_origin=self._is_origin)
            following.align_unions(may_spread=False)
        return following

    def _add_changes(self, rendering: Rendering, names: Names, following: Following) -> None:
        for word, role, column in _roles(rendering, names):
            self._states.setdefault((word, role), following.is_renamed(column))
        for place, change in following.changes(self._new).items():
            if not (own := rendering.words.get(place)):
                self.is_read_by_macro = True
            elif self.changes.setdefault(own, change).action != change.action:
                self.problems["uses one piece of text for columns that need different edits"] = own.start

    def _note_unseen(self, renderings: Sequence[Rendering]) -> None:
        """A word that no traced rendering has may be a use in a branch that is never taken, or that does not parse."""
        seen = {word for one in renderings for word in one.words.values()}
        sql = without_prose(split(self.query.node.raw_code)[0])
        for word in (word for word in self.words if word not in seen and word not in self.doubtful):
            if word.tag_end:
                self.doubtful.append(word)
            elif sql[word.start : word.end].strip() and not self.problems:
                self.problems["names the column in SQL that osmo cannot trace"] = word.start


def _roles(rendering: Rendering, names: Names) -> Iterator[tuple[Word, str, str]]:
    """Yield each word of the source text with what it does, and the column that it reads or declares."""
    places = [(one.place, "read", column) for one in names.reads for column in one.columns]
    places += [(one.place, "declare", key) for key, one in names.declarations.items() if one.kind in ("alias", "bare")]
    return ((rendering.words[place], role, column) for place, role, column in places if place in rendering.words)
