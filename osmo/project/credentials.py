"""Keep credentials out of everything that is cached, written or shown. They are recognized by name or by value."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from osmo.project.spelling import words

MASK = "*****"
_SECRET_WORDS = frozenset(
    "password passwords passwd passphrase pass pwd secret secrets token tokens credential credentials creds "  # noqa: SIM905
    "salt pepper auth apikey pat dsn webhook".split()
)
_SECRET_NAME = re.compile(
    r"password|passwd|secret$|token$|(?:api|access|secret|private|encryption|encrypt|signing|account|license|master|aes"
    r"|hmac|hash|hashing|crypto|ssh|sas|service)_?key|(?:^|_)(?:conn|connection)_?(?:str|string)"
    r"|(?:^|_)(?:db|database|jdbc|odbc|connection|postgres|postgresql|mysql|mongo|mongodb|redis|warehouse)_?ur[il]"
)
# A name with one of these words, like TOKEN_SCHEMA, describes how a secret is kept or is about something else.
_OTHER_WORDS = frozenset(
    "schema dataset table tables column columns field fields name prefix suffix through days enabled "  # noqa: SIM905
    "type method".split()
)
_SECRET_VALUE = re.compile(
    r"://[^/\s]*:[^/\s]+@|(?i:password|pwd|secret|token|sig|signature|key)=[^\s;&]{6}"
    r"|-----BEGIN |\bAKIA\w{16}|^eyJ[\w-]+\."
)
# A random-looking value has both letter cases and digits, and either contains a symbol or is very long.
_RANDOM = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?:(?=.*[-+=!#%^&*~])[^\s/.,:()]{12,}|[^\W_]{24,})")
# These values are switches whatever the variable's name, as in USE_TOKEN=false.
_SWITCH = re.compile(r"true|false|yes|no|on|off|none|\d?", re.IGNORECASE)
# Short or ordinary values, such as `postgres`, also appear in other text by chance.
_COMMON = re.compile(r"[a-z_]{,12}|.{,5}")
_ASSIGNMENT = re.compile(r"""(\w+)['"]?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s,}]*))""")


def is_credential(name: str, value: object) -> bool:
    text, parts = str(value), words(name)
    if value is None or _SWITCH.fullmatch(text):
        return False
    if name in ("PWD", "OLDPWD") and os.path.isdir(text):  # noqa: PTH112 (Path.is_dir raises on a long name.)
        return False
    is_named = _SECRET_NAME.search("_".join(parts)) or not _SECRET_WORDS.isdisjoint(parts)
    if name.startswith("DBT_ENV_SECRET") or (is_named and _OTHER_WORDS.isdisjoint(parts)):
        return True
    return bool(_SECRET_VALUE.search(text) or _RANDOM.fullmatch(text))


def masked(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _masked(str(name), value) for name, value in values.items()}


def texts_in(values: Mapping[Any, Any]) -> Iterator[tuple[str, str]]:
    """Yield (name, value as text) for each scalar in some vars, at any depth."""
    for name, value in values.items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield from texts_in(item)
            elif item is not None:
                yield str(name), str(item)


def _masked(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        return masked(value)
    if isinstance(value, list):
        return [_masked(name, item) for item in value]
    return MASK if isinstance(value, str) and is_credential(name, value) else value


def credentials_in(text: str) -> list[str]:
    """Return the passwords and other credentials in the text of a profiles.yml."""
    assignments = ((name, "".join(value)) for name, *value in _ASSIGNMENT.findall(text))
    return [value for name, value in assignments if is_credential(name, value)]


def redacted(artifact: bytes, credentials: Iterable[str]) -> bytes:
    """Mask credentials in a JSON artifact that the user's own dbt wrote with the real values."""
    for value in sorted(credentials, key=len, reverse=True):
        if not _COMMON.fullmatch(value) and not value.isdigit():
            for encoded in {json.dumps(value, ensure_ascii=is_ascii)[1:-1] for is_ascii in (True, False)}:
                artifact = artifact.replace(os.fsencode(encoded), MASK.encode())
    return artifact
