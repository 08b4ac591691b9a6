"""Entries that no model, seed or snapshot answers to, because it was renamed or deleted."""

import posixpath
import re
from collections import Counter
from dataclasses import replace

from msgspec import structs

from osmo.project.config import mapping
from osmo.project.former import former_project
from osmo.project.macros import snapshots_in
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.schemas import SECTIONS, Entry, items

# The share of its lines, out of 100, that a model must keep for an edit beside its renaming to be no other model.
_SAME_LINES = 70
# Beyond this many pairs of models, only identical code shows a rename.
_MOST_PAIRS = 10_000
# A comment, or else a string, in which nothing is one.
_COMMENT = re.compile(r"('[^'\n]*')|--[^\n]*|/\*.*?\*/|\{#.*?#\}", re.DOTALL)


def orphans(project: Project) -> list[Entry]:
    """The root project's. A node that is disabled, ignored or newer than the manifest still answers to its entry."""
    names = {node.name for node in project.manifest.nodes.values() if not node.source} | project.manifest.disabled
    unanswered = [
        entry
        for (package, section, name, *_), entry in project.schemas.entries.items()
        if package == project.name and section in SECTIONS and name not in names
        if "{" not in name and "relation" not in entry.data
    ]
    defined = _defined_names(project) if unanswered else set()
    return [entry for entry in unanswered if defined.isdisjoint(_file_names(entry))]


def with_renamed_entries(project: Project) -> Project:
    """The same project, in which a renamed node has its former entry. The entry's data keeps the old name."""
    waiting = {
        (f"{entry.at[0]}", str(entry.data["name"])): entry for entry in orphans(project) if "versions" not in entry.data
    }
    own = (node for node in project.manifest.nodes.values() if node.package == project.name and not node.source)
    homeless = {node.id: node for node in own if waiting and not project.entry(node)}
    if not homeless:
        return project
    entries, nodes = dict(project.schemas.entries), dict(project.manifest.nodes)
    # osmo may have renamed the entry once already, since the last commit.
    by_committed_name = {(names[0], project.record.of(names).former_name or names[1]): names for names in waiting}
    by_committed_name |= {names: names for names in waiting}
    successors = {node.entry_names: node for node in homeless.values()}
    for revision in _revisions_before_removal(project, {name for _, name in by_committed_name}):
        former = former_project(project, project.history.changes(revision))
        for old, new in renamed_nodes(former, project).items():
            if new in homeless:
                successors.setdefault(former.manifest.nodes[old].entry_names, homeless[new])
    for committed, names in by_committed_name.items():
        node = successors.get(committed)
        if node and names in waiting and (project.name, *node.entry_names) not in entries:
            entry = entries[project.name, *node.entry_names] = waiting.pop(names)
            del entries[project.name, *names]
            # dbt has not applied the entry's config, and a contract there forbids changes to its columns.
            nodes[node.id] = structs.replace(node, config=node.config | mapping(entry.data.get("config")))
    schemas, manifest = (
        structs.replace(project.schemas, entries=entries),
        structs.replace(project.manifest, nodes=nodes),
    )
    return replace(project, schemas=schemas, manifest=manifest)


def renamed_nodes(then: Project, now: Project) -> dict[str, str]:
    """The new id of each node that has another name now, and the same code or nearly."""
    old_nodes, new_nodes = then.manifest.nodes, now.manifest.nodes
    gone = {node.id: lines for node in old_nodes.values() if node.id not in new_nodes and (lines := _lines(then, node))}
    fresh = {
        node.id: lines
        for node in new_nodes.values()
        if gone and node.id not in old_nodes and (lines := _lines(now, node))
    }
    by_code: dict[object, list[str]] = {}
    for new, lines in fresh.items():
        by_code.setdefault((_family(new), lines), []).append(new)
    renamed = one_to_one([(old, new) for old, lines in gone.items() for new in by_code.get((_family(old), lines), ())])
    if len(gone) * len(fresh) > _MOST_PAIRS or len(renamed) in (len(gone), len(fresh)):
        return renamed
    from rapidfuzz.fuzz import ratio

    def is_alike(old: str, new: str) -> bool:
        # Short models look alike whatever they read. Their parents may have been renamed with them.
        pairs = [(old_nodes[p].name, new_nodes[renamed[p]].name) for p in old_nodes[old].parents if p in renamed]
        lines = gone[old]
        for was, name in pairs:
            lines = tuple(line.replace(f"'{was}'", f"'{name}'") for line in lines)
        parents = {renamed.get(parent, parent) for parent in old_nodes[old].parents}
        is_related = _family(old) == _family(new) and not parents.isdisjoint(new_nodes[new].parents)
        return is_related and ratio(lines, fresh[new]) >= _SAME_LINES

    while True:
        left = fresh.keys() - renamed.values()
        more = one_to_one([(old, new) for old in gone if old not in renamed for new in left if is_alike(old, new)])
        if not more:
            return renamed
        renamed |= more


def one_to_one(pairs: list[tuple[str, str]]) -> dict[str, str]:
    olds, news = Counter(old for old, _ in pairs), Counter(new for _, new in pairs)
    return {old: new for old, new in pairs if olds[old] == news[new] == 1}


def _family(node: str) -> tuple[str, ...]:
    """Its kind and package."""
    return tuple(node.split(".")[:2])


def _lines(project: Project, node: Node) -> tuple[str, ...]:
    is_seed = node.kind == "seed" and project.file(node) in project.listing.files
    code = project.listing.text(project.file(node)) if is_seed else _COMMENT.sub(r"\1", node.raw_code)
    return tuple(filter(None, (" ".join(line.replace('"', "'").split()) for line in code.splitlines())))


def _revisions_before_removal(project: Project, names: set[str]) -> list[int]:
    """For each of these names, the last revision in which a file may have defined it."""
    last: dict[str, int] = {}
    for revision, step in enumerate(project.history.steps):
        for path, blob in step.items():
            if blob and not path.endswith((".yml", ".yaml", ".md")):
                is_code = project.listing.role_of(path) == "code"
                defined = {_stem(path), *(snapshots_in(project.history.text(blob)) if is_code else ())}
                last |= dict.fromkeys(defined & names, revision)
    return sorted(set(last.values()), reverse=True)


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def _file_names(entry: Entry) -> list[str]:
    name = str(entry.data["name"])
    versions = (version for _, version in items(entry.data, "versions"))
    return [name, *(str(version.get("defined_in") or f"{name}_v{version.get('v')}") for version in versions)]


def _defined_names(project: Project) -> set[str]:
    """From the folders themselves, since .dbtignore may hide a model."""
    names = set()
    for name, package in project.listing.packages.items():
        for top in (top for kind in ("model", "seed", "snapshot") for top in package.paths(kind)):
            paths = project.listing.tree.paths_below(project.listing.prefixes[name] + top)
            names |= {_stem(path) for path in paths if not path.endswith((".yml", ".yaml", ".md"))}
    snapshots = tuple(f"{top}/" for top in project.config.paths("snapshot"))
    code = (path for path in project.listing.having("code") if path.startswith(snapshots))
    return names.union(*(snapshots_in(project.listing.text(path)) for path in code))
