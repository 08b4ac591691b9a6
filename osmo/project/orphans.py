"""Find schema entries whose model, seed or snapshot was renamed or deleted."""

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

# A model that was both renamed and edited must keep this percentage of its lines to count as the same model.
_SAME_LINES = 70
# With more pairs of models than this, only identical code counts as a rename.
_MOST_PAIRS = 10_000
# Matches a comment, or a string so that comment markers inside it are skipped.
_COMMENT = re.compile(r"('[^'\n]*')|--[^\n]*|/\*.*?\*/|\{#.*?#\}", re.DOTALL)


def orphans(project: Project) -> list[Entry]:
    """Return the root project's entries that have no node. Disabled, ignored and not yet parsed nodes do count."""
    names = {node.name for node in project.manifest.nodes.values() if not node.source} | project.manifest.disabled
    unmatched = [
        entry
        for (package, section, name, *_), entry in project.schemas.entries.items()
        if package == project.name and section in SECTIONS and name not in names
        if "{" not in name and "relation" not in entry.data
    ]
    defined = _defined_names(project) if unmatched else set()
    return [entry for entry in unmatched if defined.isdisjoint(_file_names(entry))]


def with_renamed_entries(project: Project) -> Project:
    """Return the project with each renamed node attached to its old entry. The entry's data keeps the old name."""
    orphaned = {
        (f"{entry.at[0]}", str(entry.data["name"])): entry for entry in orphans(project) if "versions" not in entry.data
    }
    own = (node for node in project.manifest.nodes.values() if node.package == project.name and not node.source)
    without_entry = {node.id: node for node in own if orphaned and not project.entry(node)}
    if not without_entry:
        return project
    entries, nodes = dict(project.schemas.entries), dict(project.manifest.nodes)
    # osmo may already have renamed the entry since the last commit.
    by_committed_name = {(names[0], project.record.of(names).former_name or names[1]): names for names in orphaned}
    by_committed_name |= {names: names for names in orphaned}
    successors = {node.entry_names: node for node in without_entry.values()}
    for revision in _revisions_before_removal(project, {name for _, name in by_committed_name}):
        former = former_project(project, project.history.changes(revision))
        for old, new in renamed_nodes(former, project).items():
            if new in without_entry:
                successors.setdefault(former.manifest.nodes[old].entry_names, without_entry[new])
    for committed, names in by_committed_name.items():
        node = successors.get(committed)
        if node and names in orphaned and (project.name, *node.entry_names) not in entries:
            entry = entries[(project.name, *node.entry_names)] = orphaned.pop(names)
            del entries[(project.name, *names)]
            # dbt has not applied the entry's config, and a contract there forbids changes to its columns.
            nodes[node.id] = structs.replace(node, config=node.config | mapping(entry.data.get("config")))
    schemas, manifest = (
        structs.replace(project.schemas, entries=entries),
        structs.replace(project.manifest, nodes=nodes),
    )
    return replace(project, schemas=schemas, manifest=manifest)


def renamed_nodes(then: Project, now: Project) -> dict[str, str]:
    """Map the old id of each renamed node to its new id. The code must be the same or nearly the same."""
    old_nodes, new_nodes = then.manifest.nodes, now.manifest.nodes
    gone = {node.id: lines for node in old_nodes.values() if node.id not in new_nodes and (lines := _lines(then, node))}
    fresh = {
        node.id: lines
        for node in new_nodes.values()
        if gone and node.id not in old_nodes and (lines := _lines(now, node))
    }
    by_code: dict[object, list[str]] = {}
    for new, lines in fresh.items():
        by_code.setdefault((_kind_and_package(new), lines), []).append(new)
    renamed = one_to_one(
        [(old, new) for old, lines in gone.items() for new in by_code.get((_kind_and_package(old), lines), ())]
    )
    if len(gone) * len(fresh) > _MOST_PAIRS or len(renamed) in (len(gone), len(fresh)):
        return renamed
    from rapidfuzz.fuzz import ratio

    def is_alike(old: str, new: str) -> bool:
        # Short models look alike whatever they read, so require a shared parent, which may itself be renamed.
        pairs = [(old_nodes[p].name, new_nodes[renamed[p]].name) for p in old_nodes[old].parents if p in renamed]
        lines = gone[old]
        for was, name in pairs:
            lines = tuple(line.replace(f"'{was}'", f"'{name}'") for line in lines)
        parents = {renamed.get(parent, parent) for parent in old_nodes[old].parents}
        is_related = _kind_and_package(old) == _kind_and_package(new) and not parents.isdisjoint(new_nodes[new].parents)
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


def _kind_and_package(node: str) -> tuple[str, ...]:
    return tuple(node.split(".")[:2])


def _lines(project: Project, node: Node) -> tuple[str, ...]:
    is_seed = node.kind == "seed" and project.file(node) in project.listing.files
    return _plain_lines(project.listing.text(project.file(node))) if is_seed else code_lines(node.raw_code)


def code_lines(code: str) -> tuple[str, ...]:
    """Return the lines of SQL without comments, and with one kind of quote and of space."""
    return _plain_lines(_COMMENT.sub(r"\1", code))


def _plain_lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, (" ".join(line.replace('"', "'").split()) for line in text.splitlines())))


def _revisions_before_removal(project: Project, names: set[str]) -> list[int]:
    """Return the last revision in which a file may have defined each of these names, latest first."""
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
    """Collect node names from the folders themselves, since .dbtignore may hide a model from the listing."""
    names = set()
    for name, package in project.listing.packages.items():
        for top in (top for kind in ("model", "seed", "snapshot") for top in package.paths(kind)):
            paths = project.listing.tree.paths_below(project.listing.prefixes[name] + top)
            names |= {_stem(path) for path in paths if not path.endswith((".yml", ".yaml", ".md"))}
    snapshots = tuple(f"{top}/" for top in project.config.paths("snapshot"))
    code = (path for path in project.listing.having("code") if path.startswith(snapshots))
    return names.union(*(snapshots_in(project.listing.text(path)) for path in code))
