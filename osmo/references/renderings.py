"""Render a query in all its Jinja branches, and find where each word of its source text ends up."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from osmo.compile.compiler import Branches
from osmo.compile.renderer import Outcomes, Renderer
from osmo.lineage.trace import ITSELF, Relation, without_start_time
from osmo.project.catalog import Columns
from osmo.project.manifest import Node, RelationKey
from osmo.references.configs import column_strings
from osmo.references.jinja_text import Word, without_quoted_tags
from osmo.references.mention import as_query

# Each word gets one character from a plane that Unicode leaves to private use.
_FIRST_MARK = 0xF0000
_MARK = re.compile("[\U000f0000-\U000ffffd]")
# A branch for another warehouse is written in that one's SQL.
_OTHER_ADAPTERS = ("snowflake", "bigquery", "sqlserver", "databricks", "postgres")
_BRACKETED_NAME = re.compile(r"(?<![\w\])])\[[^\W\d]\w*\]")
_OWN_TABLE = Relation(ITSELF, (), (), False)
# A "side" query is one that Jinja runs while it compiles. A config's columns are wrapped in a query too.
Kind = Literal["model", "side", "config", "hook"]


class Rendering(NamedTuple):
    kind: Kind
    sql: str
    # The word of the source text that ends at each offset of the SQL.
    words: dict[int, Word]
    # The adapters whose SQL it may be, the likeliest first.
    adapters: tuple[str, ...]

    def relations(self, of_query: Sequence[Relation]) -> Sequence[Relation]:
        return as_query("", _OWN_TABLE)[1] if self.kind == "config" else of_query


class Renderings:
    def __init__(
        self,
        renderer: Renderer,
        node: Node,
        columns_of: Callable[[RelationKey], Columns],
        known: Branches | None = None,
    ) -> None:
        """`known` saves rendering the code as it is, if only its SQL matters."""
        self._renderer, self._node, self._columns_of = renderer, node, columns_of
        outcomes = Outcomes(known.sql, known.complete, [], [], set()) if known else renderer.outcomes(node, columns_of)
        if not outcomes.sql and (code := without_quoted_tags(node.raw_code)) != node.raw_code:
            # Whatever only dbt can put into a string, such as a version number, it reads no column.
            self._node = replace(node, raw_code=code)
            outcomes = renderer.outcomes(self._node, columns_of)._replace(complete=False)
        self.plain, self.complete, self.unknown_refs = (
            self._split(outcomes, []),
            outcomes.complete,
            outcomes.unknown_refs,
        )
        self.has_sql = any(one.kind == "model" for one in self.plain)

    def with_words(self, words: Sequence[Word]) -> tuple[list[Rendering], list[Word]]:
        """Also return the words that cannot be followed, because Jinja compares or transforms them."""
        if not words:
            return self.plain, []
        if marked := self._if_unchanged(words):
            return marked, []
        clear = [word for word in words if not word.tag_end]
        clear = clear if clear and self._if_unchanged(clear) else []
        for word in (word for word in words if word not in clear):
            clear += [word] if self._if_unchanged([*clear, word]) else []
        return self._if_unchanged(clear) or self.plain, [word for word in words if word not in clear]

    def _if_unchanged(self, words: Collection[Word]) -> list[Rendering] | None:
        marked = self._render(words)
        return marked if _texts(marked) == _texts(self.plain) else None

    def _render(self, words: Collection[Word]) -> list[Rendering]:
        ordered, code = sorted(words), self._node.raw_code
        ends = [0, *(word.end for word in ordered)]
        parts = (code[ends[number] : word.end] + chr(_FIRST_MARK + number) for number, word in enumerate(ordered))
        node = replace(self._node, raw_code="".join(parts) + code[ends[-1] :])
        return self._split(self._renderer.outcomes(node, self._columns_of), ordered)

    def _split(self, outcomes: Outcomes, ordered: Sequence[Word]) -> list[Rendering]:
        texts: list[tuple[Kind, str]] = [("model", sql) for sql in outcomes.sql if sql.strip()]
        texts += [("side", sql) for sql in outcomes.queries]
        for text, form in dict.fromkeys(one[1:] for config in outcomes.configs for one in column_strings(config)):
            texts.append(("hook", text) if form == "hook" else ("config", as_query(text, _OWN_TABLE)[0]))
        unmarked = [(kind, *_unmarked(sql, ordered)) for kind, sql in texts]
        return [Rendering(*one, self._adapters(one[1], unmarked[0][1])) for one in unmarked]

    def _adapters(self, sql: str, own_sql: str) -> tuple[str, ...]:
        own = self._renderer.view.manifest.adapter
        if sql == own_sql or "adapter_type" not in self._node.uses:
            return (own,)
        # Other dialects would read SQL Server's `[name]` as a list.
        is_bracketed = _BRACKETED_NAME.search(sql) and not _BRACKETED_NAME.search(own_sql)
        return (*["sqlserver"] * bool(is_bracketed), own, *_OTHER_ADAPTERS)


def _unmarked(sql: str, words: Sequence[Word]) -> tuple[str, dict[int, Word]]:
    if not words:
        return sql, {}
    marks: Iterator[re.Match[str]] = _MARK.finditer(sql)
    places = {mark.start() - count: ord(mark[0]) - _FIRST_MARK for count, mark in enumerate(marks)}
    return _MARK.sub("", sql), {place: words[number] for place, number in places.items() if number < len(words)}


def _texts(renderings: Sequence[Rendering]) -> set[str]:
    return {without_start_time(one.sql) for one in renderings if one.kind in ("model", "side")}
