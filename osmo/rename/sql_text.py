"""Turn a change to a word into a splice of the source text."""

import re

from osmo.lineage.lineage import Lineage
from osmo.project.spelling import name_key, stored_name
from osmo.references.following import Change
from osmo.references.jinja_text import Word
from osmo.yaml_edit.document import Splice

_STAR_RENAME = ("duckdb", "snowflake")
_STAR_EXCEPT = ("bigquery", "databricks")
_QUOTES = {'"': '"', "`": "`", "[": "]"}
_STAR_OPTIONS = re.compile(
    r"(?:\s*(?:exclude|except|replace)\s*(?:\((?:[^()]|\([^()]*\))*\)|(?!select\b|distinct\b)\w+))*(\s*rename\s*\()?",
    re.IGNORECASE,
)
_PLAIN_LIST = r"""[\w\s,"`$]*"""


class CannotEdit(Exception):
    """The message is the rest of a sentence about the model."""


class Spelling:
    def __init__(self, old: str, new: str, adapter: str, kept: str = "") -> None:
        """`old` is the name as the warehouse stores it. `kept` is how to spell it as an alias, if not as written."""
        self._old, self._new, self._adapter, self._kept = old, new, adapter, kept

    def new_word(self, code: str, word: Word, *, is_quoted: bool = False) -> str:
        """Keep a team's upper case. In quotes, the name must be as the warehouse stores it."""
        written = code[word.start : word.end]
        if is_quoted or self._closing_quote(code, word):
            return stored_name(self._new, self._adapter)
        return self._new.upper() if written.isupper() and self._new.islower() else self._new

    def splices(self, code: str, word: Word, change: Change) -> list[Splice]:
        if change.action.startswith("star"):
            return [self._star(code, word, is_alias=change.action == "star alias")]
        if change.action == "join on":
            return [self._join(code, word, change)]
        quote = self._closing_quote(code, word)
        start, end, new = word.start - len(quote), word.end + len(quote), self.new_word(code, word)
        renamed = Splice(word.start, word.end, new)
        if change.action == "qualify":
            return [Splice(start, start, f"{change.text}.")]
        if change.action in ("alias", "keep name"):
            # In a macro's argument, the alias belongs after the call.
            at = word.tag_end if word.tag_end and code[word.tag_end - 2] == "}" else end
            kept = code[start : word.start] + (self._kept or code[word.start : word.end]) + quote
            name = (self._new if quote else new) if change.action == "alias" else kept
            return [Splice(at, at, f" {_keyword('as', code)} {name}"), *[renamed] * (change.action == "keep name")]
        alias = rf"\s+(?:as\s+)?{re.escape(self._new)}(?![\w$])"
        if change.action == "drop alias" and not quote and (found := re.compile(alias, re.I).match(code, end)):
            return [Splice(start, found.end(), found[0].split()[-1])]
        before = re.search(rf"(?<![\w$]){re.escape(self._new)}(\s+(?:as\s+)?)\Z", code[:start][-200:], re.IGNORECASE)
        if change.action == "drop old alias" and before:
            return [Splice(start - len(before[1]), end, "")]
        return [renamed]

    def _closing_quote(self, code: str, word: Word) -> str:
        """The quotes of a Jinja string are not SQL's."""
        quote = _QUOTES.get(code[word.start - 1 : word.start], "")
        return quote if quote and code.startswith(quote, word.end) and not (word.tag_end and quote == '"') else ""

    def _star(self, code: str, word: Word, *, is_alias: bool) -> Splice:
        old = self._old.lower() if stored_name(self._old.lower(), self._adapter) == self._old else self._old
        if not re.fullmatch(r"\w+", old) or stored_name(old, self._adapter) != self._old:
            old = f"`{old}`" if self._adapter in _STAR_EXCEPT else f'"{old}"'
        read, given = (old, self._new) if is_alias else (self._new, self._kept or old)
        options, renaming = _STAR_OPTIONS.match(code, word.end), f"{read} {_keyword('as', code)} {given}"
        assert options
        if self._adapter in _STAR_RENAME:
            added = f"{renaming}, " if options[1] else f" {_keyword('rename', code)} ({renaming})"
            return Splice(options.end(), options.end(), added)
        if self._adapter in _STAR_EXCEPT and not options[0]:
            table = re.search(r"(?:[\w`]+\.)?\Z", code[: word.start][-200:])
            added = f" {_keyword('except', code)} ({read}), {table[0] if table else ''}{renaming}"
            return Splice(word.end, word.end, added)
        raise CannotEdit("passes the column on with a star, and needs an alias for it. List its columns there")

    def _join(self, code: str, word: Word, change: Change) -> Splice:
        using = change.using
        assert using
        opening = re.search(rf"\busing\s*\({_PLAIN_LIST}\Z", code[: word.start], re.IGNORECASE)
        closing = re.compile(rf"{_PLAIN_LIST}\)").match(code, word.end)
        if not opening or not closing or using.is_full or word.tag_end:
            raise CannotEdit(
                "joins on the column with `using`, and only one side is renamed. Write that join with `on`"
            )
        pairs = []
        for name, *qualifiers in using.names:
            sides = [name, name]
            if name.strip('"`').lower() == self._old.lower():
                sides[not change.is_left] = self.new_word(code, word) if name.isidentifier() else self._new
            pairs.append(" = ".join(".".join(filter(None, side)) for side in zip(qualifiers, sides, strict=True)))
        condition = f" {_keyword('and', code)} ".join(pairs)
        return Splice(opening.start(), closing.end(), f"{_keyword('on', code)} {condition}")


def duckdb_spelling(lineage: Lineage, node: str, name: str) -> str:
    """DuckDB spells a bare column as its table does, and dbt compares a snapshot's or contract's names by case."""
    alias, spelling = re.compile(rf'\bas\s+"?{re.escape(name)}(?![\w$])', re.IGNORECASE), ""
    seen = set()
    while node in lineage.traces and (column := lineage.columns(node).get(name_key(name))):
        if lineage.graph.nodes[node].source and not lineage.table(node):
            break
        seen.add(node)
        spelling, parents = column.name, [edge.node for edge in column.edges if edge.node not in seen]
        if column.expression or len(parents) != 1 or alias.search(lineage.sql.get(node, "")):
            break
        node = parents[0]
    return spelling if spelling.isidentifier() else ""


def _keyword(word: str, code: str) -> str:
    return word.upper() if code.count("SELECT") > code.count("select") else word
