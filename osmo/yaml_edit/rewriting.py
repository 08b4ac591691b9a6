"""Turn a change to the data into splices of the text."""

from typing import Any

from osmo.yaml_edit import fragments
from osmo.yaml_edit.anchors import AnchorUses
from osmo.yaml_edit.changes import Addition, Change, Slot, key_order
from osmo.yaml_edit.collection_text import Contents, Keeps, collection_splice
from osmo.yaml_edit.document import MERGE, Document, MappingEntry, Splice
from osmo.yaml_edit.layout import extents, shifted
from osmo.yaml_edit.nodes import Alias, Collection, YamlNode, resolved
from osmo.yaml_edit.replacement import replacement
from osmo.yaml_edit.style import Style, Trait
from osmo.yaml_edit.values import Raw, same

_MERGE_KEY = Raw("<<")


class Rewriter:
    """Rewrites a document once. `fixups` then repairs any aliases that are left without their anchor."""

    def __init__(self, document: Document, style: Style, change: Change, keeps: Keeps) -> None:
        self._document = document
        self._style = style
        self._change = change
        self._keeps = keeps
        self._anchor_uses = AnchorUses(document, change)
        self._at_anchor: dict[YamlNode, Change] = {}
        # Anchors whose node changed while their aliases did not. The old value must be defined elsewhere.
        self.released: set[str] = set()

    def text(self) -> str:
        document, root = self._document, self._document.tree.root
        if isinstance(root, Collection) and not self._change.whole:
            return document.spliced([self._collection(root, self._change)])
        lines = "" if self._change.removes else fragments.sections(self._style, self._change.new)
        lines = self._style.with_line_ends(lines)
        if root is None:
            return document.text + lines
        if root.start == root.end:
            end = root.start - document.column(root.start)
            return document.spliced([Splice(end, end, lines)])
        line_break = self._style.of(Trait.NEWLINE) if document.column(root.start) else ""
        rest_of_line = document.text[root.end : document.next_line(root.end)].lstrip()
        return document.spliced([Splice(root.start, document.next_line(root.end), line_break + rest_of_line + lines)])

    def anchor_value(self, name: str) -> Any:
        """Return the value that an anchor's aliases have in the new text."""
        node = self._document.tree.anchors[name]
        return self._at_anchor[node].new if node in self._at_anchor else self._document.value(node)

    def _entry(self, entry: MappingEntry, change: Change) -> list[Splice]:
        node = entry.node
        if isinstance(node, Alias):
            return self._alias(entry, node, change)
        if self._anchor_uses.is_shared(node):
            if self._anchor_uses.all_agree(node, change) and not _is_mapping_edit(node, change):
                self._at_anchor[node] = change
            elif isinstance(node, Collection) and (splices := self._shared_mapping(entry, node, change)):
                return splices
            elif node.anchor:
                self.released.add(node.anchor)
        if isinstance(node, Collection) and not change.whole and not self._lacks_braces(node):
            return [self._collection(node, change)]
        return [replacement(self._document, self._style, entry, change.new, node.anchor)]

    def _alias(self, entry: MappingEntry, alias: Alias, change: Change) -> list[Splice]:
        target, value = resolved(alias), change.new
        if target in self._at_anchor and same(self._at_anchor[target].new, value):
            return []
        if _is_mapping_edit(target, change):
            own = self._not_made_at_anchor(target, change.children)
            if not any(child.removes for child in own.values()):
                value = _merging(f"*{alias.name}", own)
        return [replacement(self._document, self._style, entry, value)]

    def _shared_mapping(self, entry: MappingEntry, node: Collection, change: Change) -> list[Splice]:
        """Make the edits common to all uses at the anchor, and the rest next to a merge key, if possible."""
        if not _is_mapping_edit(node, change):
            return []
        common = self._anchor_uses.common_keys(node, change.children)
        own = {key: child for key, child in change.children.items() if not common or key not in common.children}
        if any(child.removes for child in own.values()):
            return []
        splices = self._edit_anchor(node, common)
        if not own:
            return splices
        return [replacement(self._document, self._style, entry, _merging(self._nested(entry, node, splices), own))]

    def _nested(self, entry: MappingEntry, node: Collection, splices: list[Splice]) -> str:
        """Return the text of an anchored mapping, indented to go under a merge key in the same position."""
        document, style = self._document, self._style
        if node.is_flow:
            return document.spliced(splices, node.start, node.end).replace("\r\n", "\n")
        lines = document.spliced(splices, node.start, extents(document, node)[-1].tail).replace("\r\n", "\n")
        step = style.of(Trait.INDENT, entry.key) if entry.parent.is_mapping else style.of(Trait.DASH_WIDTH)
        column = document.column(entry.parent.opening) + step + style.of(Trait.INDENT)
        return shifted(lines, column - document.column(node.opening)).lstrip(" ").removesuffix("\n")

    def _edit_anchor(self, node: Collection, change: Change | None) -> list[Splice]:
        if change is None:
            return []
        splice = self._collection(node, change)
        self._at_anchor[node] = change
        return [splice]

    def _not_made_at_anchor(self, node: YamlNode, children: dict[Any, Change]) -> dict[Any, Change]:
        done = self._at_anchor[node].children if node in self._at_anchor else {}
        return {key: child for key, child in children.items() if key not in done}

    def _collection(self, node: Collection, change: Change) -> Splice:
        if node.is_mapping:
            contents = self._mapping(node, change)
        else:
            contents = Contents(node, change.slots, self._edited(node, change))
        return collection_splice(self._document, self._style, contents, self._keeps)

    def _edited(self, node: Collection, change: Change) -> dict[int, list[Splice]]:
        """Edit the entries in text order, so that an anchor is handled before its aliases."""
        own = self._document.own(node)
        return {
            index: self._entry(entry, child)
            for index, entry in enumerate(self._document.entries(node))
            if (child := change.children.get(entry.key)) and not child.removes and own[entry.key] is entry
        }

    def _mapping(self, node: Collection, change: Change) -> Contents:
        document = self._document
        entries, own = document.entries(node), document.own(node)
        splices = self._edited(node, change)
        removed = {key for key, child in change.children.items() if child.removes}
        added = {key: child for key, child in change.children.items() if key not in own}
        sources = [resolved(source) for source in document.merged(node)]
        if len(sources) == 1:
            (source,) = sources
            for index, entry in enumerate(entries):
                if entry.node is source and isinstance(source, Collection) and self._anchor_uses.is_shared(source):
                    splices[index] = self._edit_anchor(source, self._anchor_uses.common_keys(source, added))
            added = self._not_made_at_anchor(source, added)
        if any(key in document.members(source) for key in removed if key in own or key in added for source in sources):
            # YAML cannot merge all keys but one, so the others are written out.
            removed.add(MERGE)
            kept = {} if change.removes else change.new
            added = {key: Change(value, after=(MERGE,)) for key, value in kept.items() if key not in own}
        added = {key: child for key, child in added.items() if not child.removes}
        slots: list[Slot] = []
        indexes = iter(range(len(entries)))
        for key in key_order((entry.key for entry in entries), added):
            slot = Addition(key, added[key].new) if key in added else next(indexes)
            if key not in removed:
                slots.append(slot)
        return Contents(node, slots, splices)

    def _lacks_braces(self, node: Collection) -> bool:
        """Return whether this is a flow mapping without braces, like the one in `[a: 1]`."""
        return node.is_flow and node.opening == node.children[0].start


def _is_mapping_edit(node: YamlNode, change: Change) -> bool:
    return isinstance(node, Collection) and node.is_mapping and not change.whole


def _merging(source: str, own: dict[Any, Change]) -> dict[Any, Any]:
    return {_MERGE_KEY: Raw(source), **{key: own[key].new for key in key_order((), own)}}
