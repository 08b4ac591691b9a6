"""Find the macros that Jinja code may call. dbt's own record omits calls that happen only under `execute`."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from osmo.cache import digest
from osmo.project.listing import Listing
from osmo.project.manifest import MacroSources, Node, Use

_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
# A closing delimiter followed by a quote is assumed to be in a string, as in `{{ config(post_hook="{{ this }}") }}`.
_JINJA = re.compile(r"""\{[{%][^}%]*(?:(?:[}%](?!\})|[}%]\}(?=\s*['"]))[^}%]*)*""")
_CALL = re.compile(r"""\b(\w+)\b(?:['"]\])?\s*\(|(?<=dispatch\()\s*(?:macro_name\s*=\s*)?['"](\w+)""")
_VAR = re.compile(r"""\bvar\s*\(\s*\\?['"](\w+)""")
_REFERENCE = re.compile(r"""\b(ref|source)\s*\(\s*['"]([^'"]+)['"]\s*(?:,\s*['"]([^'"]+)['"]\s*)?[,)]""")
# Matches a comment, a raw block, or a tag that opens or closes a macro.
_MACRO_TAG = re.compile(
    r"\{#.*?#\}|\{%[-+]?\s*(?:raw\b.*?endraw|macro\s+(?P<name>\w+)|(?P<end>endmacro)\s*[-+]?%\})", re.DOTALL
)
_SNAPSHOT = re.compile(r"\{%[-+]?\s*snapshot\s+(\w+)\s*[-+]?%\}(.*?)\{%[-+]?\s*endsnapshot", re.DOTALL)
# Matches the last part of a dotted name after `from`, `join` or a comma. The other parts may be Jinja.
TABLE = re.compile(r"""(?:\bfrom|\bjoin|,)\s+(?:(?:\{\{[^}]*\}\}|[\w"`\[\]-])+\.)+["`\[]?(\w+)""")
_COLUMNS = "get_columns_in_relation"
_BY_CALL: dict[str, Use] = {
    _COLUMNS: "columns",
    "ref": "parents",
    "source": "parents",
    "run_query": "data",
    "statement": "data",
    "var": "var",
    "has_var": "var",
    "env_var": "environment",
    "is_incremental": "incremental",
    "should_full_refresh": "incremental",
}
# Each pattern comes with a plain substring, which is much faster to search for and is tried first.
_BY_PATTERN: list[tuple[Use, str, str]] = [
    ("graph", "graph", r"\bgraph\s*[.\[]"),
    ("yaml", "model", r"""\bmodel\s*(?:\.\s*|\[\s*['"]|\.get\(\s*['"])(?:columns|description|meta)\b"""),
    ("warehouse", "adapter", r"\badapter\b(?!\s*\.\s*(?:dispatch|quote\w*|type)\b)"),
    ("warehouse", "context", r"\bcontext\s*(?:\[|\.get)"),
    ("warehouse", "builtins", r"\bbuiltins\s*(?:\[|\.get)"),
    ("condition", "if", r"\bif\b"),
    ("target", "target", r"\btarget\s*(?:\[|\.(?!type\b))"),
    ("adapter_type", "target.type", r"\btarget\.type\b"),
    ("target", "flags", r"\bflags\.(?!WHICH\b)"),
    ("profile", "target", r"\btarget\.(?!name|type|schema|database|threads|path|profile_name)"),
    ("clock", "run_started_at", ""),
    ("clock", "invocation_id", ""),
    ("clock", "modules.datetime", ""),
    ("command", "flags", r"\bflags\.WHICH\b"),
]
_DOCUMENTED = re.compile(r"""[.'"](?:columns|description)\b""")


class Usage(NamedTuple):
    """The macros, nodes, vars and other inputs that a piece of Jinja uses."""

    digest: str
    macros: frozenset[str]
    uses: frozenset[Use]
    # The (source, name) of each `ref` and `source`.
    references: frozenset[tuple[str, str]]
    vars: frozenset[str]
    # The names that the macros may use as hard-coded tables.
    tables: tuple[str, ...] = ()


class MacroIndex:
    def __init__(self, macros: MacroSources) -> None:
        self._bodies: dict[str, list[str]] = defaultdict(list)
        for _, own in sorted(macros.items()):
            for macro, (_, source) in sorted(own.items()):
                for name in _names_of(macro):
                    self._bodies[name].append(source)
        # osmo implements this call itself, so dbt's implementation is irrelevant.
        self._bodies[_COLUMNS] = []
        self._of_macro: dict[str, Usage] = {}
        self._indirect: dict[frozenset[str], Usage] = {}
        self.source = cache(self._source)

    def usage(self, code: str) -> Usage:
        """Return what the code uses, directly or through macros. The digest covers those macros."""
        own = self._direct_usage(code)
        if own.macros not in self._indirect:
            self._indirect[own.macros] = self._reached(own.macros)
        digest, macros, uses, references, variables, tables = self._indirect[own.macros]
        return Usage(digest, macros, own.uses | uses, own.references | references, own.vars | variables, tables)

    def _source(self, name: str) -> str:
        """Return the source of the macros that a call of this name may run, directly or through others."""
        return "\n".join(body for one in sorted(self.usage(f"{{{{ {name}() }}}}").macros) for body in self._bodies[one])

    def calls(self, code: str, macro: str) -> bool:
        return bool(code) and not _names_of(macro).isdisjoint(self.usage(code).macros)

    def with_code(self, node: Node, code: str) -> Node:
        usage = self.usage(code)
        return replace(
            node,
            raw_code=code,
            macros=usage.digest,
            uses=usage.uses,
            references=usage.references,
            macro_tables=usage.tables,
        )

    def callers(self, nodes: Collection[Node], macros: Collection[str]) -> set[str]:
        """Return the ids of the nodes that call any of these macros, directly or indirectly."""
        names = {name for macro in macros for name in _names_of(macro)}
        # A macro that was just deleted is not in the index, so search for its name.
        mentions = re.compile(rf"\b(?:{'|'.join(names)})\s*[('\"]").search
        names |= {name for name, bodies in self._bodies.items() if any(map(mentions, bodies))}
        # Nodes with the same digest reach the same macros.
        examples = {node.macros: node.raw_code for node in nodes}
        reaching = {key for key, code in examples.items() if names & self.usage(code).macros}
        return {node.id for node in nodes if node.macros in reaching or mentions(node.raw_code)}

    def _direct_usage(self, code: str) -> Usage:
        jinja = " ".join(_JINJA.findall(_COMMENT.sub("", code)))
        names = {called or dispatched for called, dispatched in _CALL.findall(jinja)}
        uses = {use for name, use in _BY_CALL.items() if name in names}
        uses |= {use for use, word, pattern in _BY_PATTERN if word in jinja and re.search(pattern, jinja)}
        if "graph" in uses and _DOCUMENTED.search(jinja):
            uses.add("yaml")
        if uses & {"columns", "data"}:
            uses.add("warehouse")
        references = frozenset(
            (first, second) if call == "source" else ("", second or first)
            for call, first, second in _REFERENCE.findall(code if "def model(" in code else jinja)
        )
        variables = frozenset(_VAR.findall(jinja) if "var" in uses else ())
        return Usage("", frozenset(names & self._bodies.keys()), frozenset(uses), references, variables)

    def _reached(self, called: frozenset[str]) -> Usage:
        seen, waiting = set(called), list(called)
        for name in waiting:
            if name not in self._of_macro:
                source = "\n".join(self._bodies[name])
                self._of_macro[name] = self._direct_usage(source)._replace(
                    digest=digest(source), tables=tuple(TABLE.findall(source.lower()))
                )
            waiting += self._of_macro[name].macros - seen
            seen |= self._of_macro[name].macros
        reached = [self._of_macro[name] for name in sorted(seen)]
        return Usage(
            digest([own.digest for own in reached]),
            frozenset(seen),
            frozenset(use for own in reached for use in own.uses),
            frozenset(reference for own in reached for reference in own.references),
            frozenset(name for own in reached for name in own.vars),
            tuple(sorted({name for own in reached for name in own.tables})),
        )


def _names_of(macro: str) -> set[str]:
    """Return the names that call a macro. For example, a call to `star` may dispatch to `duckdb__star`."""
    return {macro, macro.partition("__")[2] or macro}


def with_macros_of(macros: MacroSources, listing: Listing, paths: Collection[str]) -> MacroSources:
    """Return `macros` with the macros of these files replaced by what the files contain in `listing`."""
    macros = dict(macros)
    for package, prefix in listing.prefixes.items():
        own = macros.get(package, {})
        macros[package] = {name: macro for name, macro in own.items() if prefix + macro[0] not in paths}
    for path in sorted(listing.files.keys() & set(paths)):
        package = listing.package_of(path)
        own_path = path.removeprefix(listing.prefixes[package])
        macros[package] |= {name: (own_path, source) for name, source in macros_in(listing.text(path)).items()}
    return macros


def calls_in(code: str) -> str:
    """Return Jinja that makes the same calls, and holds no other text of the code."""
    names = sorted({called or dispatched for called, dispatched in _CALL.findall(" ".join(_JINJA.findall(code)))})
    return "".join(f"{{{{ {name}() }}}}" for name in names)


def has_only_macros(code: str) -> bool:
    """Return whether a file holds no other block, such as a test or a materialization, and no macro twice."""
    macros = list(_macro_spans(code))
    edges = [0, *(edge for _, start, end in macros for edge in (start, end)), len(code)]
    rest = "".join(code[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return len(macros) == len({name for name, _, _ in macros}) and not _JINJA.search(_COMMENT.sub("", rest))


def snapshots_in(code: str) -> dict[str, str]:
    return dict(_SNAPSHOT.findall(code))


def macros_in(code: str) -> dict[str, str]:
    return {name: code[start:end] for name, start, end in _macro_spans(code)}


def _macro_spans(code: str) -> Iterator[tuple[str, int, int]]:
    """Yield each macro's name, start and end. A tag in a comment or in a raw block does not count."""
    opening = None
    for tag in _MACRO_TAG.finditer(code):
        if opening and tag["end"]:
            yield opening["name"], opening.start(), tag.end()
            opening = None
        elif tag["name"]:
            opening = opening or tag
