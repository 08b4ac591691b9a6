"""All that a project's YAML says, read with PyYAML alone so that it can judge osmo."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from benchmarks.commands import run

# Lists whose items are known by their name.
_NAMED = {"models", "seeds", "snapshots", "sources", "tables", "columns"}
_KINDS = {"data_tests": "test", "tests": "test", "tags": "tag", "meta": "meta value", "data_type": "type"}
KINDS = ("description", "test", "tag", "meta value", "comment", "type", "other value")


class Fact(NamedTuple):
    kind: str
    place: str
    value: str


def facts_in(project: Path) -> Counter[Fact]:
    """The file does not count, since an entry may move. Each value under a repeated key does."""
    listed = run(project, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.yml", "*.yaml")
    facts: Counter[Fact] = Counter()
    for file in (project / name for name in listed.split("\0")):
        try:
            text = file.read_text("utf-8-sig") if file.is_file() else ""
            facts.update([*_comments(text), *_entry(yaml.compose(text, yaml.SafeLoader), "")])
        except yaml.YAMLError:
            facts[Fact("other value", str(file.relative_to(project)), text)] += 1
    return facts


def _comments(text: str) -> Iterator[Fact]:
    end = 0
    for token in yaml.scan(text, yaml.SafeLoader):
        assert token.start_mark and token.end_mark
        between = text[end : token.start_mark.index].splitlines()
        if getattr(token, "style", None) in ("|", ">"):
            between += text[token.start_mark.index : token.end_mark.index].splitlines()[:1]
        yield from (Fact("comment", "", line.partition("#")[2].strip()) for line in between if "#" in line)
        end = max(end, token.end_mark.index)


def _entry(node: yaml.Node | None, place: str) -> Iterator[Fact]:
    for key, value in _pairs(node):
        if key in _NAMED and isinstance(value, yaml.SequenceNode):
            for item in value.value:
                name = next((_text(one) for field, one in _pairs(item) if field == "name"), "")
                yield from _entry(item, f"{place}.{name.lower()}".lstrip("."))
        elif key == "config":
            yield from _entry(value, place)
        elif key == "description":
            yield Fact(key, place, _text(value))
        elif key == "meta":
            yield from (Fact(_KINDS[key], place, f"{field}: {_text(one)}") for field, one in _pairs(value))
        elif key in _KINDS:
            items = value.value if isinstance(value, yaml.SequenceNode) else [value]
            yield from (Fact(_KINDS[key], place, _text(item)) for item in items)
        elif key not in ("name", "version"):
            yield Fact("other value", place, f"{key}: {_text(value)}")


def _pairs(node: yaml.Node | None) -> Iterator[tuple[str, yaml.Node]]:
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if key.value != "<<":
            yield _text(key), value
        else:
            merged = value.value if isinstance(value, yaml.SequenceNode) else [value]
            yield from (pair for one in merged for pair in _pairs(one))


def _text(node: yaml.Node) -> str:
    if isinstance(node, yaml.MappingNode):
        return "{" + ", ".join(f"{key}: {_text(value)}" for key, value in _pairs(node)) + "}"
    if isinstance(node, yaml.SequenceNode):
        return "[" + ", ".join(map(_text, node.value)) + "]"
    return "" if node.tag.endswith(":null") else str(node.value)
