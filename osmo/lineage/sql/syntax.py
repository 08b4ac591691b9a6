"""Parse SQL into sqlglot's syntax tree, and print expressions as SQL again."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from itertools import accumulate, groupby

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from osmo.lineage.sql.dialects import Dialect, dialect_of
from osmo.lineage.sql.values import Definition
from osmo.lineage.trace import UNPARSED
from osmo.project.spelling import name_key

QUERIES = (exp.Select, exp.SetOperation, exp.Subquery, exp.Values, exp.Pivot)

# The compiled parser overflows the C stack on deeply nested subqueries, which kills the process.
_MAX_NESTING = 500
_NESTING = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}
_MAX_EXPRESSION_LENGTH = 500


class UntraceableError(Exception):
    """The model as a whole cannot be traced."""


@contextmanager
def silenced() -> Iterator[None]:
    def drop(_: logging.LogRecord) -> bool:
        return False

    logger = logging.getLogger("sqlglot")
    logger.addFilter(drop)
    try:
        yield
    finally:
        logger.removeFilter(drop)


def sql_words(sql: str, adapter: str) -> list[str]:
    """Split SQL or Jinja into lower-case tokens, without comments or layout. A string keeps its case and quotes."""
    try:
        tokens = sqlglot.tokenize(sql, dialect_of(adapter).name)
    except TokenError:
        return sql.split()
    texts = (([f"'{t.text}'"] if t.token_type.name.endswith("STRING") else t.text.lower().split()) for t in tokens)
    return [word for words in texts for word in words]


def last_query(sql: str, dialect: Dialect) -> exp.Expr:
    """Parse the last query. The statements before it are not parsed, so they may contain anything."""
    grammar = sqlglot.Dialect.get_or_raise(dialect.name)
    tokenizer = grammar.tokenizer()
    try:
        for tokens in reversed(_statements(sql, tokenizer.tokenize(sql))):
            if sql.count("(") > _MAX_NESTING and _nesting(tokens) > _MAX_NESTING:
                raise RecursionError
            statement = grammar.parser().parse(tokens, sql)[0]
            if isinstance(statement, QUERIES):
                return statement
    except TokenError as error:
        line = tokenizer.tokens[-1].line if tokenizer.tokens else 1
        raise UntraceableError(f"{UNPARSED} from line {line} on; is a quote or comment left open?") from error
    except ParseError as error:
        place = error.errors[0] if error.errors else {}
        where = f" at line {place['line']}, near {place['highlight'][:40]!r}" if place.get("line") else ""
        raise UntraceableError(UNPARSED + where) from error
    raise UntraceableError("SQL contains no query")


def place_of(node: exp.Expr) -> int:
    """Return the offset just past a name or star, before any closing quote, or 0 if it is not from the text."""
    return int(node.meta.get("end", -1)) + 1 - bool(node.args.get("quoted") and "end" in node.meta)


def _statements(sql: str, tokens: list[Token]) -> list[list[Token]]:
    if tokens and ";" not in sql:
        return [tokens]
    runs = groupby(tokens, lambda token: token.token_type is TokenType.SEMICOLON)
    return [list(run) for is_separator, run in runs if not is_separator]


def _nesting(tokens: list[Token]) -> int:
    return max(accumulate([_NESTING.get(token.token_type, 0) for token in tokens]))


class Printer:
    """A printer of definitions as SQL. Printing may alter the syntax tree, so it must come after tracing."""

    def __init__(self, dialect: Dialect) -> None:
        grammar = sqlglot.Dialect.get_or_raise(dialect.name)
        self._generator = grammar.generator(comments=False, unsupported_level=ErrorLevel.IGNORE)
        self._printed: dict[int, str] = {}

    def expression(self, name: str, definitions: tuple[Definition, ...]) -> str:
        """Return a column's SQL, which is empty for a passthrough. The branches of a union are joined by ` | `."""
        if all(isinstance(each, str) and name_key(each) == name_key(name) for each in definitions):
            return ""
        text = " | ".join(dict.fromkeys(map(self._sql, definitions)))
        if len(text) <= _MAX_EXPRESSION_LENGTH:
            return text
        digest = blake2b(text.encode(errors="backslashreplace"), digest_size=8).hexdigest()
        return f"{text[:_MAX_EXPRESSION_LENGTH]}... #{digest}"

    def _sql(self, definition: Definition) -> str:
        if isinstance(definition, str):
            return definition
        if id(definition) not in self._printed:
            self._printed[id(definition)] = self._generate(definition)
        return self._printed[id(definition)]

    def _generate(self, node: exp.Expr) -> str:
        try:
            return self._generator.sql(node).strip()
        except RecursionError:
            # A very long chain of operators parses but cannot be printed. A list of its parts still identifies it.
            return " ".join(part.name or part.key for part in node.walk())
