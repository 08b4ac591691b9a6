"""Compare and format data types across their different spellings."""

import math
import re
from functools import cache

_SIZE = re.compile(r"\s*\(\s*(\d+|max)\s*(?:,\s*(\d+)\s*)?\)", re.IGNORECASE)
_SPELLINGS = {
    "text": "varchar|string|character varying|char varying|nvarchar|varchar2|nvarchar2",
    "char": "character|bpchar|nchar",
    "integer": "int|int4|int32|signed",
    "bigint": "int8|int64|long",
    "smallint": "int2|int16|short",
    "numeric": "decimal|number|dec",
    "double": "double precision|float8|float64",
    "real": "float4|float32",
    "boolean": "bool|logical",
    "timestamp": "timestamp without time zone|timestamp_ntz|timestampntz",
    "timestamptz": "timestamp with time zone|timestamp_tz",
    "time": "time without time zone",
    "timetz": "time with time zone",
    "binary": "blob|bytea|bytes|varbinary",
    "struct": "record|row",
}
# Types that a given warehouse treats as the same.
_MERGED = {
    "snowflake": {
        "numeric": "integer|bigint|smallint|tinyint|byteint",
        "double": "real|float",
        "text": "char",
        "timestamp": "datetime",
    },
    "bigquery": {"bigint": "integer|smallint|tinyint|byteint", "double": "float", "bignumeric": "bigdecimal"},
    "duckdb": {"text": "char", "real": "float", "timestamp": "datetime"},
    "postgres": {"double": "float"},
    "redshift": {"double": "float"},
    "databricks": {"real": "float", "tinyint": "byte"},
    "spark": {"real": "float", "tinyint": "byte"},
}
_INTEGERS = ("tinyint", "smallint", "integer", "bigint", "hugeint")
# The warehouses where a type without a size holds every value of the same type with one.
_POSTGRES_LIKE = ("postgres", "alloydb", "greenplum", "materialize", "risingwave")
_UNLIMITED = {
    "numeric": (*_POSTGRES_LIKE, "bigquery"),
    "text": (*_POSTGRES_LIKE, "bigquery", "snowflake", "duckdb", "trino", "athena"),
    "char": ("duckdb",),
}
# What the other warehouses' catalogs may leave of a type. In SQL, it would be refused or mean a narrower type.
_CUT_SHORT = re.compile(
    r"struct|record|row|array|map|user-defined|void|null|unknown|.*\d+ more fields?.*|numeric|decimal|number|fixed"
    r"|n?(var)?char2?|character( varying)?",
    re.IGNORECASE | re.DOTALL,
)
_ANY_ARRAY = ("snowflake", "array")
_DEFAULT_NUMBER = ("snowflake", "NUMBER(38,0)")
_FAMILIES = (
    (*_INTEGERS, "numeric", "bignumeric", "real", "float", "double"),
    ("char", "text"),
    ("date", "datetime", "timestamp", "timestamp_ltz", "timestamptz"),
)
_CANONICAL = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split("|")}
_WORDS = re.compile("|".join(rf"\b{spelling}\b" for spelling in sorted(_CANONICAL, key=len, reverse=True)) + r"|\w+")


@cache
def is_same_type(written: str, actual: str, adapter: str) -> bool:
    """Return whether two spellings name the same type. Sizes are compared only if both have one."""
    sizes = [[(size.lower(), scale or "0") for size, scale in _SIZE.findall(name)] for name in (written, actual)]
    if all(sizes) and sizes[0] != sizes[1]:
        return False
    # On Snowflake, an integer matches a numeric only if the scale is 0.
    if _canonical(written, "") in _INTEGERS and any(scale != "0" for _, scale in sizes[1]):
        return False
    mine, theirs = _canonical(written, adapter), _canonical(actual, adapter)
    # A bare `struct` or `array` matches any struct or array.
    return mine == theirs or (
        mine in ("struct", "array") and (theirs.startswith(mine) or (mine, theirs[-2:]) == ("array", "[]"))
    )


def is_widening(written: str, actual: str, adapter: str) -> bool | None:
    """Return whether the actual type holds every value of the written one, or None if their families differ."""
    old, new = _canonical(written, adapter), _canonical(actual, adapter)
    if old == new:
        return all(before <= after for before, after in zip(_capacity(written), _capacity(actual), strict=False))
    family = next((family for family in _FAMILIES if old in family and new in family), None)
    return family.index(old) < family.index(new) if family else None


def has_size(name: str) -> bool:
    return bool(_SIZE.search(name))


@cache
def is_whole(actual: str, adapter: str) -> bool:
    """Return whether the warehouse would take a catalog's name for a type to mean that very type."""
    kind = _canonical(actual, "")
    return not _CUT_SHORT.fullmatch(actual) or adapter in _UNLIMITED.get(kind, ()) or (adapter, kind) == _ANY_ARRAY


@cache
def spelt(actual: str, adapter: str, *, numeric_size: bool, string_size: bool) -> str:
    """Return the type to write. A number or string has its size if that is asked for, or if the type needs it."""
    kind = _canonical(actual, "")
    is_needless = adapter in _UNLIMITED.get(kind, ()) or (adapter, actual.upper()) == _DEFAULT_NUMBER
    return _SIZE.sub("", actual) if is_needless and not is_size_wanted(actual, numeric_size, string_size) else actual


def is_size_wanted(actual: str, numeric_size: bool, string_size: bool) -> bool:
    return {"numeric": numeric_size, "text": string_size, "char": string_size}.get(_canonical(actual, ""), False)


def recased(name: str, adapter: str, *, upper: bool) -> str:
    """Change a type's letter case, except in quoted parts such as an enum's values. ClickHouse minds the case."""
    if adapter == "clickhouse":
        return name
    return re.sub(
        r"""('[^']*'|"[^"]*")|[^'"]+""", lambda part: part[1] or (part[0].upper() if upper else part[0].lower()), name
    )


def _capacity(name: str) -> list[float]:
    """Return how many digits or characters fit before and after the decimal point."""
    sizes = [(int(size) if size.isdigit() else math.inf, int(scale or 0)) for size, scale in _SIZE.findall(name)]
    return [room for size, scale in sizes for room in (size - scale, scale)]


def _canonical(name: str, adapter: str) -> str:
    merged = {member: kind for kind, members in _MERGED.get(adapter, {}).items() for member in members.split("|")}
    plain = " ".join(_SIZE.sub("", name).lower().replace('"', "").split())
    words = _WORDS.sub(lambda word: merged.get(kind := _CANONICAL.get(word[0], word[0]), kind), plain)
    return re.sub(r" ?([^\w ]) ?", r"\1", words)
