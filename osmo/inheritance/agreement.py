"""Whether two descriptions say the same.

Likeness alone cannot tell: "HCC version 24 code" and "HCC version 28 code" are as alike as texts get. So two texts
agree only where one repeats the other's words, and at most adds detail.
"""

import re
from functools import lru_cache

_WORD = re.compile(r"\w+|[%$€£¥<>]")
_FILLERS = frozenset(
    "a an the this that these those each of for in on at to with by is are was were be been it its s which "  # noqa: SIM905
    "indicates indicating represents contains column field unique".split()
)
_SYNONYMS = {"identifier": "id", "if": "whether"}
# Added to a text, these change what it says rather than narrow it.
_REVERSALS = frozenset(("not", "no", "non", "never", "without", "excluding", "except", "t"))


# A filler counts after all where the other text has its opposite: "ship to" is not "ship from".
_OPPOSITES = {"in": "out", "on": "off", "to": "from"}
# The A of "Part A" names something; it is no article.
_LETTER_A = re.compile(r"(?<=\w )A\b")
# "This field holds" speaks of the column itself, but "the value of the field" of something in the data.
_OTHER_FIELD = re.compile(r"\b(?:of|with|for|to|on|by) (?:the|an?) (field|column)\b")
_RECEIVER = re.compile(r"\bto (?:the |an? )?(\w+)")
_OWNER = re.compile(r"(\w+)['\u2019]s (\w+)")


@lru_cache(maxsize=1 << 14)
def key_words(text: str) -> dict[str, None]:
    """In order, each once, and without plural endings."""
    found = _WORD.findall(_OTHER_FIELD.sub(r"other_\1", _LETTER_A.sub("letter_a", text).lower()))
    words = (_SYNONYMS.get(word, word) for word in found if word not in _FILLERS)
    return dict.fromkeys(word.removesuffix("s") if len(word) > 3 else word for word in words)


def agree(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=lambda text: len(key_words(text)))
    few, many = key_words(shorter), key_words(longer)
    if not few or not few.keys() <= many.keys() or _are_opposed(shorter, longer):
        return False
    # "Count of claims with an end date" holds every word of "End date of the claim", and is about something else.
    opening = key_words(re.split(r"[.;(] ", longer, maxsplit=1)[0])
    # Nor is "key of a customer's order" the "key of a customer".
    owned = (key_words(thing) for owner, thing in _OWNER.findall(longer.partition(". ")[0]) if owner.lower() in few)
    if any(not thing.keys() <= few.keys() for thing in owned):
        return False
    return next(iter(many)) in few and not _REVERSALS & (opening.keys() - few.keys())


def _are_opposed(first: str, second: str) -> bool:
    ours, theirs = (set(_WORD.findall(text.lower())) for text in (first, second))
    # "Paid by the plan to the member" has the words of "paid by the member to the plan".
    is_turned = {"by", "from"} & ours and "to" in ours and _receiver(first) != _receiver(second)
    return bool(is_turned) or any(_OPPOSITES.get(word) in theirs - ours for word in ours - theirs)


def _receiver(text: str) -> list[str]:
    return _RECEIVER.findall(text.lower())[:1]
