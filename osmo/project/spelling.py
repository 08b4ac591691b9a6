"""Split names into words, and apply each warehouse's rules for unquoted identifiers."""

import re
from functools import lru_cache

from osmo.project.reserved_words import is_reserved

_UPPER = {"snowflake", "oracle", "exasol", "db2"}
_LOWER = {"postgres", "redshift", "materialize", "risingwave", "greenplum", "trino", "athena"}
_BARE = re.compile(r"[^\W\d][\w$]*")
_SEPARATORS = re.compile(r"[\W_]+")
_CAMEL_CASE_BREAK = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PSEUDO_COLUMN = re.compile(
    r"_(partition\w*|table_suffix|file_name|metadata|part|path|file)(\..*)?|.*\$.*|rowid|rownum|ctid|xm(in|ax)|(table)?oid",
    re.IGNORECASE,
)

# Two spellings name the same column if their keys are equal. If a table has both, the exact match comes first.
name_key = str.lower


@lru_cache(maxsize=1 << 16)
def words(name: str) -> tuple[str, ...]:
    """`customerID`, `customer_id` and `Customer Id` all give ("customer", "id")."""
    spaced = name if name.islower() or name.isupper() else _CAMEL_CASE_BREAK.sub("_", name)
    return tuple(word for word in _SEPARATORS.split(spaced.lower()) if word)


def is_specific(name: str) -> bool:
    """Return whether a name has two or more words besides numbers, enough to mean the same in any table."""
    return sum(not word.isdigit() for word in words(name)) >= 2


def is_pseudo_column(name: str) -> bool:
    """Return whether some warehouse gives tables a column of this name without listing it."""
    return bool(_PSEUDO_COLUMN.fullmatch(name))


def stored_name(name: str, adapter: str) -> str:
    if adapter in _UPPER:
        return name.upper()
    return name.lower() if adapter in _LOWER else name


def needs_quotes(stored: str, adapter: str) -> bool:
    return not _BARE.fullmatch(stored) or stored_name(stored, adapter) != stored or is_reserved(stored, adapter)


def uppercases_names(adapter: str) -> bool:
    return adapter in _UPPER
