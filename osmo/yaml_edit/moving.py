"""Move entries between files, keeping their text intact."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import count
from operator import getitem

from osmo.errors import OsmoError
from osmo.yaml_edit.changes import Change, plan
from osmo.yaml_edit.document import Document, Splice
from osmo.yaml_edit.edits import Insert, Move, Remove
from osmo.yaml_edit.excerpts import EntryText, Extents
from osmo.yaml_edit.layout import Comment, comments
from osmo.yaml_edit.nodes import Collection, YamlNode
from osmo.yaml_edit.reading import BOM
from osmo.yaml_edit.revision import Revision


def move(
    leaving: Mapping[str, Sequence[Move]], texts: Mapping[str, str], opening: Callable[[str], str]
) -> dict[str, str]:
    """Return the new text of each file that loses or gains items. An empty text means that the file should go.

    `texts` holds those files by name, and `opening` gives the initial text for an empty one. Each new text is checked
    to read back as its old data minus or plus the moved items.
    """
    mover = _Mover(texts, opening)
    for name, moves in leaving.items():
        mover.take_from(name, moves)
    return mover.finished()


class _Mover:
    def __init__(self, texts: Mapping[str, str], opening: Callable[[str], str]) -> None:
        self._texts, self._opening = dict(texts), opening
        # Inserts are queued by target, so that a file that receives a thousand items is not parsed for each one.
        self._queued: dict[str, list[Insert]] = {}

    def take_from(self, name: str, moves: Sequence[Move]) -> None:
        origin = Revision(self._flush(name), name)
        document, extents = origin.document, Extents(origin.document)
        item_texts = _item_texts(origin, extents, moves)
        removal = plan(origin.data, [Remove(move.at) for move in moves], name)
        if removal is None or document.tree.root is None:
            return
        emptied = removal.removes or not _has_content(removal.new)
        lost = [(0, len(document.text))] if emptied else _removed_ranges(document, extents, document.tree.root, removal)
        _attach_comments(document, lost, sorted(item_texts, key=lambda item: item.start))
        arrivals: dict[str, list[tuple[Move, EntryText]]] = defaultdict(list)
        for move, item in zip(moves, item_texts, strict=True):
            arrivals[move.target].append((move, item))
        anchors = {anchor: document.value(node) for anchor, node in document.tree.anchors.items()}
        for target, arriving in arrivals.items():
            # Insert at once if the items are the first, which set the header and style, or may need anchors renamed.
            if target in self._queued and not anchors:
                self._queued[target] += _inserts(origin, arriving)
            else:
                self._texts[target] = _received(origin, anchors, self._flush(target), target, arriving)
                self._queued[target] = []
        self._texts[name] = "" if emptied else origin.text(removal, keeps="nothing")

    def finished(self) -> dict[str, str]:
        for name in list(self._queued):
            self._flush(name)
        return self._texts

    def _flush(self, name: str) -> str:
        if inserts := self._queued.pop(name, None):
            target = Revision(self._texts[name], name)
            change = plan(target.data, inserts, name)
            assert change
            self._texts[name] = target.text(change)
        return self._texts[name] or self._opening(name)


def _inserts(origin: Revision, arriving: list[tuple[Move, EntryText]]) -> list[Insert]:
    return [Insert(move.to, item.excerpt(reduce(getitem, move.at, origin.data))) for move, item in arriving]


def _has_content(data: dict[object, object] | None) -> bool:
    return any(value for key, value in (data or {}).items() if key != "version")


def _item_texts(origin: Revision, extents: Extents, moves: Sequence[Move]) -> list[EntryText]:
    document, moved = origin.document, {move.at for move in moves}
    item_texts = []
    for move in moves:
        path = document.path(move.at)
        nested = any(move.at[:depth] in moved for depth in range(len(move.at)))
        if nested or not path or len(path) < len(move.at) or path[-1].parent.is_mapping:
            raise OsmoError(
                f"{document.name}:{document.line(move.at)}: cannot move {'.'.join(map(str, move.at))}, since it is "
                "no list item or lies within another that moves. Move it by hand."
            )
        extent = extents.of(path[-1])
        start = extent.start if path[-1].parent.is_flow else extent.notes
        item_texts.append(EntryText(document, origin.style, path[-1], start, extent.tail))
    return item_texts


def _removed_ranges(document: Document, extents: Extents, node: YamlNode, change: Change) -> Iterator[tuple[int, int]]:
    if isinstance(node, Collection):
        for entry in document.entries(node):
            if (child := change.children.get(entry.key)) and child.removes:
                yield extents.of(entry).start, extents.of(entry).tail
            elif child:
                yield from _removed_ranges(document, extents, entry.node, child)


def _attach_comments(document: Document, lost: Iterable[tuple[int, int]], item_texts: list[EntryText]) -> None:
    """Attach each removed comment outside the moved items to the next moved item, or else to the previous one."""
    starts = [item.start for item in item_texts]
    for start, end in lost:
        for comment in comments(document, start, end):
            following = bisect_right(starts, comment.start)
            if following and comment.start < item_texts[following - 1].end:
                continue
            if following < len(item_texts) and (starts[following] < end or not following):
                item_texts[following].above.append(comment)
            else:
                item_texts[following - 1].below.append(comment)


def _received(
    origin: Revision,
    anchors: dict[str, object],
    text: str,
    name: str,
    arriving: list[tuple[Move, EntryText]],
) -> str:
    target = Revision(text, name, like=origin.style)
    names = _free_names(origin.document, target.document)
    renames = sorted(_renames(origin.document, names)) if names else []
    header: list[Comment] = []
    for _, item in arriving:
        item.renames = renames
        if not _has_content(target.data) and origin.document.tree.root:
            # A new file gets the source file's header comments as its own header.
            first_key = origin.document.tree.root.start
            header += [comment for comment in item.above if comment.start < first_key]
            item.above = [comment for comment in item.above if comment.start >= first_key]
    if header:
        lines = target.style.with_line_ends("".join(f"{comment.text.lstrip()}\n" for comment in header))
        target = Revision(
            (BOM if text.startswith(BOM) else "") + lines + text.removeprefix(BOM), name, like=origin.style
        )
    change = plan(target.data, _inserts(origin, arriving), name)
    assert change
    return target.text(change, {names.get(old, old): value for old, value in anchors.items()} if names else anchors)


def _free_names(source: Document, target: Document) -> dict[str, str]:
    """Choose new names for the source's anchors that the target also defines."""
    ours, theirs = source.tree.anchors, target.tree.anchors
    return {
        name: next(free for number in count(2) if (free := f"{name}_{number}") not in ours and free not in theirs)
        for name in theirs
        if name in ours
    }


def _renames(document: Document, names: dict[str, str]) -> Iterator[Splice]:
    for old, new in names.items():
        start = document.text.index(f"&{old}", document.tree.anchors[old].start)
        yield Splice(start + 1, start + 1 + len(old), new)
    for alias in document.tree.aliases:
        if alias.name in names:
            yield Splice(alias.start + 1, alias.end, names[alias.name])
