"""Read YAML exactly as dbt does: as YAML 1.1, with PyYAML's safe loader."""

from functools import lru_cache
from typing import Any

import yaml
from yaml.constructor import SafeConstructor
from yaml.reader import ReaderError
from yaml.resolver import Resolver

from osmo.errors import OsmoError

BOM = "\ufeff"
MAX_CHARACTERS = 50_000_000
MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000

Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TYPED_INITIALS = frozenset(Resolver.yaml_implicit_resolvers)
_NO_KEY = object()


class _NeedsFullLoader(Exception):
    """The text uses YAML features beyond plain scalars, lists and mappings."""


def load(text: str, name: str) -> Any:
    """Return the data in `text`. `name` is the file's path for error messages."""
    return read(text, name)[0]


def load_if_valid(text: str) -> Any:
    """Return the data, or None if the YAML is invalid. Errors in a file's earlier versions cannot be fixed."""
    try:
        return load(text, "")
    except OsmoError:
        return None


def read(text: str, name: str) -> tuple[Any, bool]:
    """Return the data, and whether the text is free of anchors, tags and duplicate keys."""
    if len(text) > MAX_CHARACTERS:
        raise OsmoError(f"{name}:1: the file has over {MAX_CHARACTERS:,} characters. Split it into smaller files.")
    text = text.removeprefix(BOM)
    try:
        try:
            return _simple_data(text), True
        except _NeedsFullLoader:
            _check_limits(text, name)
            return _full_data(text, name), False
    except yaml.MarkedYAMLError as error:
        raise OsmoError(_syntax_message(error, name)) from None
    except (ReaderError, UnicodeEncodeError):
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        raise OsmoError(f"{name}:{line}: this line has a character that YAML does not allow. Remove it.") from None


def plain_value(text: str) -> Any:
    """Return the value of an unquoted scalar. Raise ValueError for one that PyYAML cannot build, such as `=`."""
    return _resolved(text) if text[:1] in _TYPED_INITIALS else text


@lru_cache(maxsize=16384)
def _resolved(text: str) -> Any:
    for tag, pattern in Resolver.yaml_implicit_resolvers[text[:1]]:
        if pattern.match(text):
            if tag not in SafeConstructor.yaml_constructors:
                raise ValueError(f"{text!r} is reserved")
            return SafeConstructor().construct_object(yaml.ScalarNode(tag, text))
    return text


def _simple_data(text: str) -> Any:
    """Build the data from the parser's events, which skips PyYAML's node tree and most of its Python code."""
    documents: list[Any] = []
    parents: list[Any] = []
    collection: Any = documents
    key: Any = _NO_KEY
    event: Any
    for event in iter(Loader(text).get_event, None):
        kind = type(event)
        if kind is yaml.ScalarEvent:
            value = event.value
            if not event.style and value[:1] in _TYPED_INITIALS:
                try:
                    value = _resolved(value)
                except ValueError:
                    raise _NeedsFullLoader from None
        elif kind is yaml.MappingStartEvent:
            value = {}
        elif kind is yaml.SequenceStartEvent:
            value = []
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            collection = parents.pop()
            continue
        elif kind is yaml.AliasEvent or (kind is yaml.DocumentStartEvent and documents):
            raise _NeedsFullLoader
        else:
            continue
        if event.anchor or event.tag:
            raise _NeedsFullLoader
        if key is not _NO_KEY:
            collection[key] = value
            key = _NO_KEY
        elif type(collection) is list:
            collection.append(value)
        elif kind is yaml.ScalarEvent and value not in collection:
            key = value
        else:
            raise _NeedsFullLoader
        if kind is not yaml.ScalarEvent:
            parents.append(collection)
            collection = value
            if len(parents) > MAX_DEPTH:
                raise _NeedsFullLoader
    return documents[0] if documents else None


def _check_limits(text: str, name: str) -> None:
    """Reject YAML that would crash PyYAML's composer, or whose data would take too long to traverse."""
    sizes: dict[str, tuple[int, int]] = {}
    parents: list[tuple[str | None, int, int]] = []
    values = aliased = deepest = 0
    event: Any
    for event in iter(Loader(text).get_event, None):
        problem = ""
        if isinstance(event, yaml.CollectionStartEvent):
            parents.append((event.anchor, values, deepest))
            values, deepest = values + 1, len(parents)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, deepest_before = parents.pop()
            if anchor:
                sizes[anchor] = (values - values_before, deepest - len(parents))
            deepest = max(deepest, deepest_before)
        elif isinstance(event, yaml.AliasEvent):
            size, depth = sizes.get(event.anchor or "", (1, 0))
            values, aliased, deepest = values + size, aliased + size, max(deepest, len(parents) + depth)
            if any(anchor == event.anchor for anchor, _, _ in parents):
                problem = f"the alias *{event.anchor} is inside its own anchor. Write the value out."
            elif aliased > MAX_ALIASED_VALUES:
                problem = f"aliases expand to over {MAX_ALIASED_VALUES:,} values. Use fewer of them."
        else:
            values += 1
        if deepest > MAX_DEPTH:
            problem = f"values are nested over {MAX_DEPTH} levels deep. Flatten them."
        if problem:
            raise OsmoError(f"{name}:{event.start_mark.line + 1}: {problem}")


def _full_data(text: str, name: str) -> Any:
    loader = Loader(text)
    try:
        return loader.get_single_data()
    # PyYAML raises these for scalars such as `2024-13-01`, `!!bool maybe` and `!!timestamp soon`.
    except (ValueError, LookupError, AttributeError, TypeError) as error:
        line = max((node.start_mark.line for node in loader.recursive_objects), default=0) + 1
        raise OsmoError(f"{name}:{line}: a value does not fit its type ({error}). Correct it or quote it.") from None


def _syntax_message(error: yaml.MarkedYAMLError, name: str) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    context = error.context
    if context and error.context_mark and error.context_mark.line + 1 != line:
        context += f" from line {error.context_mark.line + 1}"
    cause = ", ".join(filter(None, (context, error.problem)))
    return f"{name}:{line}: {cause}. Fix the YAML there; dbt cannot read it either."
