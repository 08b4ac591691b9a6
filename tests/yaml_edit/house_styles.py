"""Generated schema files in many house styles, plans for them, and a plain model of what a plan means."""

import json
from collections import Counter
from itertools import count
from random import Random

from osmo.yaml_edit.edits import Insert, Remove, Reorder, Set

SCALARS = [
    "word",
    "two words",
    "'single # quoted'",
    '"顧客 🙂"',
    "yes",
    "1.10",
    "~",
    "",
    "team:finance",
    "wrapped\n  plain text",
    '"wrapped\n  in quotes"',
    "|\n  literal\n  # not a comment",
    ">\n  folded\n\n  twice",
    "|+\n  kept\n",
    "|+\n  kept",
    ">-\n  stripped",
    "|2\n     indented",
]
VALUES = [
    "word",
    "no",
    "12:30",
    "",
    "a: b # c",
    'it\'s "both"',
    "{{ doc('x') }}",
    "🙂 and, [more]",
    "two\nlines",
    "two\n\nparagraphs\n",
    "A single line that is long enough to have been folded.\n",
    " leading\n\n",
    None,
    True,
    1,
    ["a", "b"],
    {"name": "new", "description": "ends in\na block\n"},
    {"config": {"tags": ["x"], "meta": {"on": 1.5}}},
]
KEYS = ["description", "data_type", "config", "meta", "tags", "columns"]


class House:
    """Writes one file. Comments are numbered, so that each can be told from the others."""

    def __init__(self, random: Random, anchors: bool = False, flow: bool = True):
        self.random = random
        self.indent, self.dash_offset, self.dash_width = random.choice([(2, 2, 2), (2, 0, 2), (4, 4, 2), (4, 0, 4)])
        self.gap = random.choice(["", "", "\n", " " * 24 + "\n"])
        self.uses_anchors, self.uses_flow = anchors, flow
        self.anchors = {"mapping": [], "list": [], "scalar": []}
        self.numbers = count()

    def file(self) -> str:
        text = self.maybe("---\n") + self.comment_line(0) + "version: 2\n" + self.gap
        text += f"models:{self.remark()}\n{self.items(self.dash_offset, 0)}"
        text += self.maybe("exposures:\n  - name: board\n") + self.comment_line(0) + self.maybe("...\n", 0.1)
        if self.chance():
            text = text.removesuffix("\n")
        if self.chance():
            text = text.replace("\n", "\r\n", self.random.choice([-1, -1, 5]))
        return self.maybe("\ufeff") + text

    def chance(self, odds=0.2):
        return self.random.random() < odds

    def maybe(self, text, odds=0.2):
        return text if self.chance(odds) else ""

    def remark(self):
        return self.maybe(f"  # note {next(self.numbers)}.")

    def comment_line(self, column):
        return self.maybe(f"{' ' * column}# note {next(self.numbers)}.\n" + self.maybe("\n"))

    def alias(self, kind):
        return f"*{self.random.choice(self.anchors[kind])}" if self.anchors[kind] and self.chance(0.3) else ""

    def anchored(self, kind, write):
        name = f"a{next(self.numbers)}" if self.uses_anchors and self.chance(0.3) else ""
        text = write(f" &{name}" if name else "")
        self.anchors[kind] += [name] if name else []
        return text

    def items(self, column, depth):
        items = (self.comment_line(column) + " " * column + "-" + self.item(column, depth) for _ in self.several())
        return self.gap.join(items) + self.comment_line(column)

    def several(self):
        return range(self.random.randint(1, 3))

    def item(self, column, depth):
        if alias := self.alias("mapping"):
            return f" {alias}{self.remark()}\n"
        if self.uses_flow and self.chance(0.1):
            return self.anchored("mapping", lambda anchor: f"{anchor} {self.flow(column)}{self.remark()}\n")

        def write(anchor):
            pairs = self.pairs(column + self.dash_width, depth + 1)
            return f"{anchor}\n{pairs}" if anchor else pairs[column + 1 :]

        return self.anchored("mapping", write)

    def pairs(self, column, depth):
        margin = " " * column
        text = f"{margin}name: n{next(self.numbers)}{self.remark()}\n"
        if alias := self.alias("mapping"):
            other = self.alias("mapping")
            text += f"{margin}<<: {f'[{alias}, {other}]' if other else alias}\n"
        for key in self.random.sample(KEYS, self.random.randint(0, 3)):
            text += f"{self.comment_line(column)}{margin}{key}:{self.value(key, column, depth)}"
        return text

    def value(self, key, column, depth):
        kind = "scalar" if depth > 2 or key in KEYS[:2] else "mapping" if key in KEYS[2:4] else "list"
        if alias := self.alias(kind):
            return f" {alias}{self.remark()}\n"
        return self.anchored(kind, lambda anchor: anchor + self.content(kind, key, column, depth))

    def content(self, kind, key, column, depth):
        if kind == "scalar":
            first, *rest = self.random.choice(SCALARS).split("\n")
            first += self.remark() if not rest or first[0] in "|>" else ""
            return f" {first}\n" + "".join(f"{' ' * column}{line}\n" if line else "\n" for line in rest)
        if self.uses_flow and self.chance(0.3):
            return f" {self.flow(column, kind)}{self.remark()}\n"
        if kind == "mapping":
            return f"{self.remark()}\n{self.pairs(column + self.indent, depth + 1)}"
        if key == "tags":
            return "\n" + "".join(f"{' ' * (column + self.dash_offset)}- t{n}{self.remark()}\n" for n in self.several())
        return f"{self.remark()}\n{self.items(column + self.dash_offset, depth)}"

    def flow(self, column, kind="mapping"):
        entries = ["name: f", "tags: [ p,q ]", "meta: {}", "bare"] if kind == "mapping" else ["a", "{name: b}", "c: d"]
        entries = entries[: self.random.randint(0, 4)]
        if self.chance(0.6):
            inside = self.random.choice([", ", ",", " , "]).join(entries)
        else:
            margin, commas = "\n" + " " * (column + 2), [","] * (len(entries) - 1) + [self.maybe(",")]
            lines = (margin + entry + comma + self.remark() for entry, comma in zip(entries, commas, strict=False))
            inside = self.remark() + "".join(lines) + margin
        return f"{{{inside}}}" if kind == "mapping" else f"[{inside}]"


def unshared(data):
    return json.loads(json.dumps(data))


def canonical(data):
    return json.dumps(data or None, sort_keys=True)


def comments(*texts):
    return Counter(part.partition(".")[0] for text in texts for part in text.split("# note ")[1:])


def planned(random: Random, data, additive=False, at=()):
    """Edits within a collection, and the collection that they should leave."""
    edits, result = [], {}
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        roll = 1 if additive else random.random()
        if roll < 0.06:
            edits.append(Remove((*at, key)))
        elif roll < 0.12:
            result[key] = random.choice(VALUES)
            edits.append(Set((*at, key), result[key]))
        elif isinstance(value, dict | list) and (not at or random.random() < 0.7):
            inner, new = planned(random, value, additive, (*at, key))
            edits += inner
            if new or not value:
                result[key] = new
        else:
            result[key] = value
    if isinstance(data, dict):
        # Often the same addition, so that the users of an anchor sometimes agree.
        if random.random() < 0.5 and "usual" not in data:
            result["usual"] = "same"
            edits.append(Set((*at, "usual"), "same", after=("name",)))
        if random.random() < 0.3 and "added" not in data:
            result["added"] = {"list": [random.choice(VALUES)], "key": random.choice(VALUES)}
            edits.append(Insert((*at, "added", "list"), result["added"]["list"][0]))
            edits.append(Set((*at, "added", "key"), result["added"]["key"], after=(random.choice(KEYS),)))
        return edits, result
    items = []
    for index in range(len(data) + 1):
        if random.random() < 0.2:
            items.append(random.choice(VALUES))
            edits.append(Insert(at, items[-1], index))
        items += [result[index]] if index in result else []
    if items and not additive and random.random() < 0.3:
        order = random.sample(range(len(items)), len(items))
        edits.append(Reorder(at, tuple(order)))
        items = [items[index] for index in order]
    return edits, items
