from collections.abc import Iterable


class OsmoError(Exception):
    """An expected failure. Its message gives the place, the cause and the remedy in a line or two."""


def suggestion(name: str, choices: Iterable[str]) -> str:
    """Return " Did you mean ...?" for the closest choice, or an empty string if none is close."""
    from rapidfuzz import fuzz, process

    nearest = process.extractOne(name, sorted(choices), scorer=fuzz.ratio, processor=str.lower, score_cutoff=50)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""
