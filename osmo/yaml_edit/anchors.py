"""Find the part of a change that applies to every use of an anchor, and so can be made at the anchor itself."""

from collections import defaultdict
from typing import Any, NamedTuple

from osmo.yaml_edit.changes import Change, mapping_change
from osmo.yaml_edit.document import Document
from osmo.yaml_edit.nodes import Collection, YamlNode, resolved
from osmo.yaml_edit.values import same


class _Site(NamedTuple):
    """A place in the data where an anchored node appears."""

    change: Change | None
    # The keys that the mapping with the merge key overrides.
    overridden: frozenset[Any]


class AnchorUses:
    def __init__(self, document: Document, change: Change) -> None:
        self._document = document
        self._aliased = {alias.target for alias in document.tree.aliases}
        self._sites: dict[YamlNode, list[_Site]] = defaultdict(list)
        if self._aliased and document.tree.root:
            self._visit(document.tree.root, change, frozenset())

    def is_shared(self, node: YamlNode) -> bool:
        return node in self._aliased

    def all_agree(self, node: YamlNode, change: Change) -> bool:
        return all(site.change and same(site.change.new, change.new) for site in self._sites[node])

    def common_keys(self, mapping: YamlNode, children: dict[Any, Change]) -> Change | None:
        """Return the changes among `children` that apply everywhere their key appears."""
        common = {
            key: child
            for key, child in children.items()
            if all(key in site.overridden or _includes(site.change, key, child) for site in self._sites[mapping])
        }
        change = mapping_change(self._document.value(mapping), common) if common else None
        return None if change is None or change.removes or change.whole else change

    def _visit(self, node: YamlNode, change: Change | None, overridden: frozenset[Any]) -> None:
        node = resolved(node)
        if node in self._aliased:
            self._sites[node].append(_Site(change, overridden))
        if not isinstance(node, Collection):
            return
        own = self._document.own(node)
        for key, entry in own.items():
            child = change.children.get(key) if change else None
            if child and child.removes:
                # A removed item no longer uses the anchor. A removed key may be relocated, and needs the old value.
                if not node.is_mapping:
                    continue
                child = None
            if key not in overridden:
                self._visit(entry.node, child, frozenset())
        sources = self._document.merged(node)
        for source in sources:
            # With several merge sources, a key added to one could hide another's, so allow no change at the anchor.
            self._visit(source, change if len(sources) == 1 else None, overridden.union(own))


def _includes(change: Change | None, key: Any, child: Change) -> bool:
    return change is not None and key in change.children and same(change.children[key].new, child.new)
