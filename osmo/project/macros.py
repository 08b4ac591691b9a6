"""Which macros some code may call. dbt's own record leaves out calls that only happen under `execute`."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from osmo.cache import digest
from osmo.project.listing import Listing
from osmo.project.manifest import MacroSources, Node, Use

_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
# An end that a quote follows is taken to be within a string, as in `{{ config(post_hook="{{ this }}") }}`.
_JINJA = re.compile(r"""\{[{%](?:[^}%]++|[}%](?!\})|[}%]\}(?=\s*['"]))*+""")
_CALL = re.compile(r"""\b(\w++)\s*+\(|(?<=dispatch\()\s*(?:macro_name\s*=\s*)?['"](\w+)""")
_REFERENCE = re.compile(r"""\b(ref|source)\s*\(\s*['"]([^'"]+)['"]\s*(?:,\s*['"]([^'"]+)['"]\s*)?[,)]""")
_MACRO = re.compile(r"\{%[-+]?\s*macro\s+(\w+).*?\{%[-+]?\s*endmacro\s*[-+]?%\}", re.DOTALL)
_SNAPSHOT = re.compile(r"\{%[-+]?\s*snapshot\s+(\w+)\s*[-+]?%\}(.*?)\{%[-+]?\s*endsnapshot", re.DOTALL)
_COLUMNS = "get_columns_in_relation"
_BY_CALL: dict[str, Use] = {
    _COLUMNS: "columns",
    "run_query": "data",
    "statement": "data",
    "var": "var",
    "has_var": "var",
    "env_var": "environment",
    "is_incremental": "incremental",
    "should_full_refresh": "incremental",
}
# Each pattern stands with a plain word, which is much faster to look for.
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
    ("command", "flags", r"\bflags\.WHICH\b"),
]
_DOCUMENTED = re.compile(r"""[.'"](?:columns|description)\b""")


class _Reach(NamedTuple):
    digest: str
    uses: frozenset[Use]
    references: frozenset[tuple[str, str]]


class MacroIndex:
    def __init__(self, macros: MacroSources) -> None:
        self._bodies: dict[str, list[str]] = defaultdict(list)
        for _, own in sorted(macros.items()):
            for macro, (_, source) in sorted(own.items()):
                # `duckdb__star` answers a call to `star`.
                for name in {macro, macro.partition("__")[2]}:
                    self._bodies[name].append(source)
        # osmo answers this one itself, so what dbt would do for it is of no account.
        self._bodies[_COLUMNS] = []
        self._macros: dict[str, tuple[frozenset[str], _Reach]] = {}
        self._reaches: dict[frozenset[str], _Reach] = {}

    def with_code(self, node: Node, code: str) -> Node:
        """The node with this code, and with what the code and its macros use."""
        called, own = self._read(code)
        if called not in self._reaches:
            self._reaches[called] = self._close(called)
        reach = self._reaches[called]
        uses, references = own.uses | reach.uses, own.references | reach.references
        return replace(node, raw_code=code, macros=reach.digest, uses=uses, references=references)

    def _read(self, code: str) -> tuple[frozenset[str], _Reach]:
        """The macros that some code names, and what it does by itself."""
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
        return frozenset(names & self._bodies.keys()), _Reach(digest(code), frozenset(uses), references)

    def _close(self, called: frozenset[str]) -> _Reach:
        seen, waiting = set(called), list(called)
        while waiting:
            name = waiting.pop()
            if name not in self._macros:
                self._macros[name] = self._read("\n".join(self._bodies[name]))
            waiting += self._macros[name][0] - seen
            seen |= self._macros[name][0]
        reached = [self._macros[name][1] for name in sorted(seen)]
        return _Reach(
            digest([own.digest for own in reached]),
            frozenset(use for own in reached for use in own.uses),
            frozenset(reference for own in reached for reference in own.references),
        )


def with_macros_of(macros: MacroSources, listing: Listing, paths: Collection[str]) -> MacroSources:
    """The same, with what these files hold in place of what they held."""
    macros = dict(macros)
    for package, prefix in listing.prefixes.items():
        own = macros.get(package, {})
        macros[package] = {name: macro for name, macro in own.items() if prefix + macro[0] not in paths}
    for path in sorted(listing.files.keys() & set(paths)):
        package = listing.package_of(path)
        own_path = path.removeprefix(listing.prefixes[package])
        macros[package] |= {name: (own_path, source) for name, source in macros_in(listing.text(path)).items()}
    return macros


def snapshots_in(code: str) -> dict[str, str]:
    """The code of each snapshot in a file, by name."""
    return dict(_SNAPSHOT.findall(code))


def macros_in(code: str) -> dict[str, str]:
    """The source of each macro in a file, by name."""
    return {found[1]: found[0] for found in _MACRO.finditer(_COMMENT.sub("", code))}
