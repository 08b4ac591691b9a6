"""Compare descriptions by their meaning, and adapt their Jinja when they are copied to another package or project."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any

from osmo.graph.graph import Graph
from osmo.inheritance.values import Value
from osmo.project.doc_blocks import DOC_CALL, has_jinja, unescaped
from osmo.project.project import Project

_VAR_CALL = re.compile(r"""\{\{-?\s*var\(\s*['"](\w+)['"]\s*(?:,\s*['"]([^'"]*)['"]\s*)?\)\s*-?\}\}""")
_ENV_VAR = re.compile(r"\benv_var\b")
_WORD = re.compile(r"\w+|[%$€£¥<>]")
_FILLERS = frozenset(
    "a an the this that these those each of for in on at to with by is are was were be been it its s which "  # noqa: SIM905
    "indicates indicating represents contains column field unique".split()
)
_SYNONYMS = {"identifier": "id", "if": "whether"}
# Adding one of these words to a description changes its meaning instead of narrowing it.
_REVERSALS = frozenset(("not", "no", "non", "never", "without", "excluding", "except", "t"))
# A filler word does count if the other description has its opposite: "ship to" is not "ship from".
_OPPOSITES = {"in": "out", "on": "off", "to": "from"}
# The A in "Part A" is a name and not an article.
_LETTER_A = re.compile(r"(?<=\w )A\b")
# "This field holds" refers to the column itself, but "the value of the field" refers to something in the data.
_OTHER_FIELD = re.compile(r"\b(?:of|with|for|to|on|by) (?:the|an?) (field|column)\b")
_RECEIVER = re.compile(r"\bto (?:the |an? )?(\w+)")
_OWNER = re.compile(r"(\w+)['\u2019]s (\w+)")


class Wording:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._meanings: dict[object, str] = {}

    def meaning(self, text: str, node: str) -> str:
        """Return the description as a reader of the docs would see it, on one line."""
        key = (text, node in self._graph.nodes and self._scope(node)) if "{" in text else text
        if key not in self._meanings:
            self._meanings[key] = " ".join(self.rendered(text, node).split())
        return self._meanings[key]

    def rendered(self, text: str, node: str) -> str:
        if "{" not in text:
            return text
        if node not in self._graph.nodes:
            return unescaped(text)
        return self._graph.project_of[node].blocks.rendered(text, self._graph.nodes[node].package)

    def agreed(self, values: Sequence[Value]) -> list[Value] | None:
        """Return the values with the best one to copy first, or None if any two disagree."""
        if len(values) == 1:
            return list(values)
        by_meaning: dict[str, list[Value]] = {}
        for value in values:
            by_meaning.setdefault(self.meaning(value.value, value.node), []).append(value)
        if not all(agree(*pair) for pair in combinations(by_meaning, 2)):
            return None
        # The least specific description is the one that is true of all the columns.
        ranked = sorted(by_meaning, key=lambda text: (len(key_words(text)), -len(by_meaning[text]), text))
        return [value for text in ranked for value in by_meaning[text]]

    def adapted(self, held: Value, node: str, *, is_description: bool = True) -> Any:
        """Return a value as `node` must write it for dbt to read the same, or None. Jinja is never rendered."""
        value = held.value
        if not holds_jinja(value) or held.node not in self._graph.nodes or self._scope(held.node) == self._scope(node):
            return value
        try:
            return self._moved(value, held.node, node, is_description)
        except _NotPortable:
            return None

    def _moved(self, value: Any, writer: str, reader: str, is_description: bool) -> Any:
        if isinstance(value, dict):
            return {key: self._moved(item, writer, reader, is_description) for key, item in value.items()}
        if isinstance(value, list):
            return [self._moved(item, writer, reader, is_description) for item in value]
        if not isinstance(value, str):
            return value
        (project, package), (other, other_package) = self._scope(writer), self._scope(reader)
        inlined = project.blocks.inlined(value, package) if is_description else value
        if is_description and project is other and project.blocks.inlined(value, other_package) == inlined:
            inlined = value
        elif DOC_CALL.search(inlined):
            raise _NotPortable
        # dbt renders every description with the root project's vars, and the rest of an entry with its package's.
        theirs = project.vars_of(project.name if is_description else package)
        ours = other.vars_of(other.name if is_description else other_package)

        def variable(call: re.Match[str]) -> str:
            name, default = call[1], call[2]
            if theirs.get(name, default) == ours.get(name, default):
                return call[0]
            # Inline a var only if a project file spells out its value, because any other could be a secret.
            text = theirs.get(name, default)
            if name in project.options.vars or not isinstance(text, str | int | float) or "{" in str(text):
                raise _NotPortable
            return str(text)

        moved = _VAR_CALL.sub(variable, inlined)
        rest = DOC_CALL.sub("", _VAR_CALL.sub("", moved))
        # Another project may run without a variable that this Jinja reads, and dbt would then fail to parse it.
        if has_jinja(rest) and (project is not other or ("var" in _ENV_VAR.sub("", rest) and theirs != ours)):
            raise _NotPortable
        return moved or None

    def _scope(self, node: str) -> tuple[Project, str]:
        """Return the node's project, and the package whose schema file has the node's entry."""
        project, found = self._graph.project_of[node], self._graph.nodes[node]
        entry = project.entry(found)
        return project, entry.package if entry else found.package


class _NotPortable(Exception):
    """Some Jinja would have a different meaning, or none, in the place that it is copied to."""


def holds_jinja(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(holds_jinja, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and has_jinja(value)


@lru_cache(maxsize=1 << 14)
def key_words(text: str) -> dict[str, None]:
    """Return the significant words of a text in order, each once and without its plural ending."""
    found = _WORD.findall(_OTHER_FIELD.sub(r"other_\1", _LETTER_A.sub("letter_a", text).lower()))
    words = (_SYNONYMS.get(word, word) for word in found if word not in _FILLERS)
    return dict.fromkeys(word.removesuffix("s") if len(word) > 3 else word for word in words)


def agree(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=lambda text: len(key_words(text)))
    few, many = key_words(shorter), key_words(longer)
    if not few or not few.keys() <= many.keys() or _are_opposed(shorter, longer):
        return False
    # "Count of claims with an end date" has every word of "End date of the claim", but is about something else.
    opening = key_words(re.split(r"[.;(] ", longer, maxsplit=1)[0])
    # Likewise, "key of a customer's order" is not "key of a customer".
    owned = (key_words(thing) for owner, thing in _OWNER.findall(longer.partition(". ")[0]) if owner.lower() in few)
    if any(not thing.keys() <= few.keys() for thing in owned):
        return False
    return next(iter(many)) in few and not _REVERSALS & (opening.keys() - few.keys())


def _are_opposed(first: str, second: str) -> bool:
    ours, theirs = (set(_WORD.findall(text.lower())) for text in (first, second))
    # "Paid by the plan to the member" has the same words as "paid by the member to the plan".
    is_turned = {"by", "from"} & ours and "to" in ours and _receiver(first) != _receiver(second)
    return bool(is_turned) or any(_OPPOSITES.get(word) in theirs - ours for word in ours - theirs)


def _receiver(text: str) -> list[str]:
    return _RECEIVER.findall(text.lower())[:1]
