from collections.abc import Iterable


class OsmoError(Exception):
    """An expected failure, told in a line or two: the place, the cause and the remedy."""


def suggestion(name: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, with a space before it; empty if none is near."""
    from rapidfuzz import fuzz, process

    nearest = process.extractOne(name, sorted(choices), scorer=fuzz.ratio, processor=str.lower, score_cutoff=50)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""
