"""Edit a YAML text without changing any other byte."""

from collections.abc import Sequence
from functools import reduce
from operator import getitem

from msgspec.structs import replace

from osmo.errors import OsmoError
from osmo.yaml_edit.changes import DataEdit, plan
from osmo.yaml_edit.collection_text import Keeps
from osmo.yaml_edit.edits import Edit, Location, Relocate, Remove, Set
from osmo.yaml_edit.excerpts import EntryText, Extents
from osmo.yaml_edit.revision import Revision


def edit(text: str, edits: Sequence[Edit], name: str, like: str = "") -> str:
    """Apply the edits, and check that the result reads back as the old data plus the edits.

    `name` is the file's path for error messages. `like` is a nearby file's text, which supplies the fallback style.
    """
    relocations = [edit for edit in edits if isinstance(edit, Relocate)]
    others = [edit for edit in edits if not isinstance(edit, Relocate)]
    if relocations:
        revision = Revision(text, name, like)
        text = _edited(revision, _as_data_edits(revision, relocations), "notes") or text
        destinations = {relocation.at: relocation.to for relocation in relocations}
        others = [_redirected(edit, destinations) for edit in others]
    edited = _edited(Revision(text, name, like), others, "comments") if others else None
    return text if edited is None else edited


def _edited(revision: Revision, edits: Sequence[DataEdit], keeps: Keeps) -> str | None:
    change = plan(revision.data, edits, revision.document.name)
    return revision.text(change, keeps=keeps) if change else None


def _as_data_edits(revision: Revision, relocations: list[Relocate]) -> list[DataEdit]:
    document, extents = revision.document, Extents(revision.document)
    edits: list[DataEdit] = []
    for relocation in relocations:
        at, to = relocation.at, relocation.to
        path = document.path(at)
        if len(path) < len(at) or len(document.path(to)) == len(to) or to[: len(at)] == at:
            places = " to ".join(".".join(map(str, location)) for location in (at, to))
            raise OsmoError(
                f"{document.name}:{document.line(at)}: cannot move {places}, since the key is missing "
                "or its destination is taken. Move it by hand."
            )
        extent = extents.of(path[-1])
        start = extent.start if path[-1].parent.is_flow else extent.head
        entry_text = EntryText(document, revision.style, path[-1], start, extent.tail)
        # In the innermost mapping that contains both locations, the new key takes the old key's position.
        shared = next(depth for depth, keys in enumerate(zip(at, (*to, None), strict=False)) if keys[0] != keys[1])
        value = entry_text.excerpt(reduce(getitem, at, revision.data))
        edits += [Remove(at), Set(to, value, after=(at[shared],))]
    return edits


def _redirected(edit: DataEdit, destinations: dict[Location, Location]) -> DataEdit:
    """Redirect an edit inside a relocated key to the key's new location."""
    for depth in range(1, len(edit.at) + 1):
        if edit.at[:depth] in destinations:
            return replace(edit, at=destinations[edit.at[:depth]] + edit.at[depth:])
    return edit
