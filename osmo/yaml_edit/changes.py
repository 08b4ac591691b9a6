"""Turn a batch of edits into a tree of changes that mirrors the data."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from osmo.errors import OsmoError
from osmo.yaml_edit.edits import Insert, Location, Remove, Reorder, Set
from osmo.yaml_edit.values import same

ABSENT: Any = object()

DataEdit = Set | Insert | Remove | Reorder


class Addition(NamedTuple):
    # For a list item, this is the key that holds the list.
    key: Any
    value: Any


# A slot in a collection holds either the index of an existing entry or a new entry.
Slot = int | Addition


@dataclass(slots=True)
class Change:
    new: Any
    # Whether the whole value is rewritten. If not, it is a collection whose entries are edited.
    whole: bool = True
    children: dict[Any, "Change"] = field(default_factory=dict)
    # The contents of a list.
    slots: list[Slot] = field(default_factory=list)
    after: tuple[Any, ...] = ()

    @property
    def removes(self) -> bool:
        return self.new is ABSENT


def plan(data: Any, edits: Sequence[DataEdit], name: str) -> Change | None:
    """Return the change to the whole document, or None if the edits leave its data unchanged."""
    try:
        return _change(data, edits, ())
    except _InvalidEdit as error:
        location, cause = error.args
        place = ".".join(map(str, location)) or "the top level"
        raise OsmoError(f"{name}: cannot edit {place}, since {cause}. Correct the file there.") from None


def key_order(existing: Iterable[Any], added: Mapping[Any, Change]) -> list[Any]:
    keys = list(existing)
    for key, change in added.items():
        place = max((index + 1 for index, other in enumerate(keys) if other in change.after), default=len(keys))
        # Keys added at the same position keep their order, unless one must come after the other.
        while place < len(keys) and keys[place] in added and key not in added[keys[place]].after:
            place += 1
        keys.insert(place, key)
    return keys


def mapping_change(old: dict[Any, Any], children: dict[Any, Change]) -> Change:
    keys = key_order(old, {key: child for key, child in children.items() if key not in old})
    values = ((key, children[key].new if key in children else old[key]) for key in keys)
    return Change({key: value for key, value in values if value is not ABSENT} or ABSENT, not old, children)


class _InvalidEdit(Exception):
    """Raised with an edit's location and the reason why the edit does not fit the data."""


def _change(old: Any, edits: Sequence[DataEdit], at: Location) -> Change | None:
    here = [edit for edit in edits if len(edit.at) == len(at)]
    if sets := [edit for edit in here if isinstance(edit, Set)]:
        others = [edit for edit in edits if len(edit.at) > len(at) or isinstance(edit, Insert | Reorder)]
        further = _change(sets[-1].value, others, at) if others else None
        return _assignment(old, further.new if further else sets[-1].value, at)
    if any(isinstance(edit, Remove) for edit in here):
        return None if old is ABSENT else Change(ABSENT)
    below: dict[Any, list[DataEdit]] = defaultdict(list)
    for edit in edits:
        if len(edit.at) > len(at):
            below[edit.at[len(at)]].append(edit)
    if old is ABSENT or old is None:
        if all(isinstance(edit, Remove) for edit in edits):
            return None
        old = [] if here else {}
    if isinstance(old, list):
        return _list_change(old, here, below, at)
    if here or not isinstance(old, dict):
        raise _InvalidEdit(at, f"it is not a {'list' if here else 'mapping'}")
    children = _children(old, below, at)
    return mapping_change(old, children) if children else None


def _children(old: Mapping[Any, Any], below: dict[Any, list[DataEdit]], at: Location) -> dict[Any, Change]:
    children = {}
    for key, edits in below.items():
        if child := _change(old.get(key, ABSENT), edits, (*at, key)):
            if key not in old:
                child.after = next((edit.after for edit in edits if isinstance(edit, Set) and edit.after), ())
            children[key] = child
    return children


def _list_change(old: list[Any], here: list[DataEdit], below: dict[Any, list[DataEdit]], at: Location) -> Change | None:
    items = dict(enumerate(old))
    if missing := [key for key in below if key not in items]:
        raise _InvalidEdit(at, f"it is a list with no item {missing[0]!r}")
    children = _children(items, below, at)
    additions: dict[int, list[Slot]] = defaultdict(list)
    for edit in here:
        if isinstance(edit, Insert):
            index = len(old) if edit.index is None else edit.index
            if not 0 <= index <= len(old):
                raise _InvalidEdit(at, f"it is a list with no item {index}")
            additions[index].append(Addition(at[-1] if at else None, edit.value))
    slots: list[Slot] = []
    for index in range(len(old) + 1):
        slots += additions.get(index, ())
        if index in items and not (index in children and children[index].removes):
            slots.append(index)
    for edit in here:
        if isinstance(edit, Reorder):
            if sorted(edit.order) != list(range(len(slots))):
                raise _InvalidEdit(at, f"the new order does not name each of its {len(slots)} items once")
            slots = [slots[index] for index in edit.order]
    if not children and slots == list(items):
        return None
    items |= {index: child.new for index, child in children.items()}
    new = [items[slot] if isinstance(slot, int) else slot.value for slot in slots]
    return Change(new or ABSENT, not old, children, slots)


def _assignment(old: Any, new: Any, at: Location) -> Change | None:
    """Return the change from `old` to `new`. In a collection, the entries that remain keep their text."""
    if same(old, new):
        return None
    edits: list[DataEdit] = []
    if isinstance(old, dict) and isinstance(new, dict) and old and new:
        edits += [Remove((*at, key)) for key in old if key not in new]
        edits += [Set((*at, key), value) for key, value in new.items()]
    elif isinstance(old, list) and isinstance(new, list | tuple) and old and new:
        start = 0
        for value in new:
            kept = next((index for index in range(start, len(old)) if same(old[index], value)), None)
            if kept is None:
                edits.append(Insert(at, value, start))
            else:
                edits += [Remove((*at, index)) for index in range(start, kept)]
                start = kept + 1
        edits += [Remove((*at, index)) for index in range(start, len(old))]
    return _change(old, edits, at) if edits else Change(new)
