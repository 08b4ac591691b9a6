"""Define how each function's result relates to its arguments. An unlisted function is derived from all of them."""

import re

from sqlglot import exp

from osmo.lineage.trace import Kind

_PASSES = {"this": Kind.SAME}
_PICKS = {"this": Kind.PICKED}
_PICKS_ANY = {"this": Kind.PICKED, "expressions": Kind.PICKED}
_PICKS_BRANCH = {"this": Kind.CONDITION, "true": Kind.PICKED, "false": Kind.PICKED}
_PICKS_NEIGHBOUR = {"this": Kind.PICKED, "default": Kind.PICKED}

# The inner keys are sqlglot's argument names. An argument that is not listed is indirect.
ARGUMENT_KINDS: dict[type[exp.Expr], dict[str, Kind]] = {
    exp.Alias: _PASSES,
    exp.Collate: _PASSES,
    exp.Convert: {"expression": Kind.SAME},
    exp.Distinct: {"expressions": Kind.SAME},
    exp.Filter: _PASSES,
    exp.HavingMax: _PASSES,
    exp.IgnoreNulls: _PASSES,
    exp.Kwarg: {"expression": Kind.SAME},
    exp.Limit: _PASSES,
    exp.Lower: _PASSES,
    exp.Nullif: {"this": Kind.SAME, "expression": Kind.CONDITION},
    exp.Order: _PASSES,
    exp.Paren: _PASSES,
    exp.RespectNulls: _PASSES,
    exp.SafeFunc: _PASSES,
    exp.Trim: _PASSES,
    exp.Try: _PASSES,
    exp.Upper: _PASSES,
    exp.AnyValue: _PICKS,
    exp.ArgMax: _PICKS,
    exp.ArgMin: _PICKS,
    exp.Case: {"this": Kind.CONDITION, "ifs": Kind.PICKED, "default": Kind.PICKED},
    exp.First: _PICKS,
    exp.FirstValue: _PICKS,
    exp.Greatest: _PICKS_ANY,
    exp.If: _PICKS_BRANCH,
    exp.Lag: _PICKS_NEIGHBOUR,
    exp.Last: _PICKS,
    exp.LastValue: _PICKS,
    exp.Lead: _PICKS_NEIGHBOUR,
    exp.Least: _PICKS_ANY,
    exp.Max: _PICKS,
    exp.Min: _PICKS,
    exp.NthValue: _PICKS,
    exp.Nvl2: _PICKS_BRANCH,
    exp.ApproxDistinct: {},
    exp.Count: {},
    exp.CountIf: {},
    exp.Exists: {},
}

# Given this argument, the function returns a new value: a list of the top N, or formatted text.
_RESHAPED_BY: dict[type[exp.Expr], str] = {
    exp.ArgMax: "count",
    exp.ArgMin: "count",
    exp.Convert: "style",
    exp.Max: "count",
    exp.Min: "count",
}

# Aggregates for which WITHIN GROUP supplies the values, and not only their order.
ORDERED_SET_AGGREGATES = (exp.PercentileCont, exp.PercentileDisc, exp.Mode)

# For functions that sqlglot knows only by name: the kind of the first argument, and of the others.
_KINDS_BY_NAME = {
    name: kinds
    for kinds, names in {
        (Kind.SAME, Kind.INDIRECT): "assumenotnull btrim lower lowerutf8 ltrim rtrim tonullable trim upper upperutf8",
        (Kind.PICKED, Kind.INDIRECT): (
            "anyheavy anyif anylast anylastif arg_max_null arg_min_null argmaxif argminif laginframe leadinframe "
            "maxif minif"
        ),
        (Kind.CONDITION, Kind.PICKED): "choose",
        (Kind.DERIVED, Kind.INDIRECT): "avgif sumif",
        (Kind.INDIRECT, Kind.INDIRECT): (
            "approx_count_distinct count count_big countdistinct countif uniqcombined uniqexact uniqexactif uniqhll12 "
            "uniqif"
        ),
    }.items()
    for name in names.split()
}

_DATE_FUNCTION = re.compile(r"(date|time|timestamp|datetime)_?(add|sub|diff|part|trunc|name|bucket)(_big)?", re.I)
_DATE_PART = re.compile(
    r"(year|quarter|month|week|day|hour|minute|(milli|micro|nano)?second)s?|dayofweek|dayofyear|weekday|iso_?week"
    r"|decade|century|millennium|isoyear|epoch|dow|doy|yyyy|yy|qq|mm|wk|ww|dd|hh|mi|ss|ms",
    re.I,
)


def is_call(node: exp.Expr, *functions: str) -> bool:
    """Recognize a function by its name, for one that has its own class only in newer versions of sqlglot."""
    name = node.name.lower().replace("_", "") if isinstance(node, exp.Anonymous) else node.key
    return name in functions


def dynamic_name(node: exp.Expr) -> exp.Expr | None:
    """Return the argument of `identifier(...)`."""
    is_dynamic = node.key == "dynamicidentifier" or (isinstance(node, exp.Anonymous) and is_call(node, "identifier"))
    return next(node.iter_expressions(), None) if is_dynamic else None


def argument_kinds(node: exp.Expr) -> dict[str, Kind]:
    kinds = ARGUMENT_KINDS[type(node)]
    if isinstance(node, exp.Trim) and (characters := node.args.get("expression")):
        is_blank = characters.is_string and not characters.name.strip()
        return kinds if is_blank else {"this": Kind.DERIVED, "expression": Kind.DERIVED}
    if node.args.get(_RESHAPED_BY.get(type(node), "")) or (isinstance(node, exp.Max | exp.Min) and node.expressions):
        return dict.fromkeys(kinds, Kind.DERIVED)
    return kinds


def kinds_by_name(name: str, count: int) -> list[Kind]:
    name = name.lower()
    if name.endswith("trim") and count > 1:
        return [Kind.DERIVED] * count
    if name == "multiif":
        return _branch_kinds(count)
    if name == "decode" and count > 2:
        return [Kind.CONDITION, *_branch_kinds(count - 1)]
    first, others = _KINDS_BY_NAME.get(name, (Kind.DERIVED, Kind.DERIVED))
    return [others if position else first for position in range(count)]


def _branch_kinds(count: int) -> list[Kind]:
    """Return the kinds for pairs of condition and result, followed by an optional default."""
    return [Kind.CONDITION, Kind.PICKED] * (count // 2) + [Kind.PICKED] * (count % 2)


def is_date_part(function: str, position: int, argument: exp.Expr) -> bool:
    """Return whether this is the `day` of `dateadd(day, ...)` or `trunc(..., day)`, wrongly parsed as a column."""
    if not isinstance(argument, exp.Column) or argument.table or not _DATE_PART.fullmatch(argument.name):
        return False
    return function.lower() == "trunc" if position else bool(_DATE_FUNCTION.fullmatch(function))


def may_be_column(unit: exp.Expr) -> bool:
    """Return whether this may be a column that was parsed as a date part, like `grain` in `date_trunc(grain, ...)`."""
    is_unit = unit.arg_key == "unit" or (unit.arg_key == "this" and isinstance(unit.parent, exp.Extract))
    return is_unit and len(unit.name) > 2 and not _DATE_PART.fullmatch(unit.name)
