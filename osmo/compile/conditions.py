"""Find the Jinja conditions that could go the other way in another dbt run, and force them either way.

Such a condition depends on a var, the target, the environment or `is_incremental()`, possibly through `set`, a macro's
argument or its result. Any other condition, such as `loop.last`, is the same in every run. The conditions that depend
on a value that osmo does not have, such as a query's result, are found in the same way.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from jinja2 import nodes, pass_context
from jinja2.runtime import Context
from jinja2.visitor import NodeTransformer

from osmo.compile.macros import parameters_of
from osmo.compile.templates import DbtEnvironment

RUN_INPUTS = frozenset(
    ("var", "env_var", "target", "flags", "is_incremental", "load_relation", "get_relation", "run_started_at")
)
# The name of a condition starts with this if a macro tests it for each of a relation's columns.
PER_COLUMN = "per column "
# No template can name a filter with a space in its name.
_FILTER = "conditions"
_OPPOSITES = {"ne": "eq", "notin": "in"}


class _Varying(NamedTuple):
    """A wrapper that marks a call's argument as one that may differ between runs."""

    value: Any


class Conditions:
    """Records and forces the outcomes of conditions during one rendering."""

    def __init__(self, forced: Mapping[str, bool], inputs: frozenset[str]) -> None:
        """`inputs` holds the names whose values count as varying. With none, the context calls `note_read`."""
        self.outcomes: set[tuple[str, bool]] = set()
        self._forced, self._inputs = forced, inputs
        # Counts reads of values that may differ between runs. An expression varies if evaluating it raises the count.
        self._reads = 0
        # For each macro on the call stack, the variables that may differ between runs.
        self.variables: list[set[str]] = [set()]

    def note_read(self) -> None:
        self._reads += 1

    def begin(self, names: tuple[str, ...]) -> int:
        reads = self._reads
        self._reads += not (self._inputs.isdisjoint(names) and self.variables[-1].isdisjoint(names))
        return reads

    def test(self, reads: int, value: Any, condition: str, is_negated: bool) -> bool:
        if reads == self._reads:
            return bool(value)
        outcome = self._forced.get(condition, bool(value) != is_negated)
        self.outcomes.add((condition, outcome))
        return outcome != is_negated

    def assign(self, reads: int, value: Any, targets: tuple[str, ...]) -> Any:
        if reads != self._reads:
            self.variables[-1].update(targets)
        return value

    def pass_on(self, reads: int, value: Any, targets: tuple[str, ...]) -> Any:
        """Follow a query's result into a loop or a list. A var's items are left alone: they would be many branches."""
        return value if self._inputs else self.assign(reads, value, targets)

    def argument(self, reads: int, value: Any) -> Any:
        return value if reads == self._reads else _Varying(value)


class WatchingEnvironment(DbtEnvironment):
    conditions: Conditions

    def __init__(self) -> None:
        super().__init__()
        # Jinja calls a filter directly, where the sandbox would take several times as long over a method.
        self.filters |= {
            f"{_FILTER} {name}": pass_context(lambda _, *args, method=method: method(self.conditions, *args))
            for name, method in vars(Conditions).items()
            if name in ("begin", "test", "assign", "pass_on", "argument")
        }

    def call(self, context: Context, callee: Any, /, *args: Any, **options: Any) -> Any:
        parameters = parameters_of(callee)
        given = dict(zip(parameters or (), args, strict=False)) | options
        args = tuple(map(_plain, args))
        options = {name: _plain(value) for name, value in options.items()}
        if parameters is None:
            return super().call(context, callee, *args, **options)
        self.conditions.variables.append({name for name, value in given.items() if isinstance(value, _Varying)})
        try:
            return super().call(context, callee, *args, **options)
        finally:
            self.conditions.variables.pop()

    def prepare(self, tree: nodes.Template) -> None:
        _Watcher().visit(tree)
        tree.set_environment(self)


def _plain(value: Any) -> Any:
    return value.value if isinstance(value, _Varying) else value


class _Watcher(NodeTransformer):
    """Passes each condition, assignment and argument through the environment's `Conditions`."""

    def __init__(self) -> None:
        self._lists_columns = False
        self._loop_names: tuple[str, ...] = ()

    def visit_If(self, node: nodes.If | nodes.CondExpr) -> nodes.Node:
        test, node.test = node.test, nodes.Const(None)
        self.generic_visit(node)
        node.test = self._condition(test)
        return node

    visit_CondExpr = visit_If

    def visit_Assign(self, node: nodes.Assign) -> nodes.Node:
        node.node = self._watched("assign", node.node, _names_in(node.target))
        return node

    def visit_For(self, node: nodes.For) -> nodes.Node:
        items, test, node.iter, node.test = node.iter, node.test, nodes.Const(None), None
        outer, self._loop_names = self._loop_names, (*self._loop_names, *_names_in(node.target))
        self.generic_visit(node)
        node.iter, node.test = self._watched("pass_on", items, _names_in(node.target)), test and self._condition(test)
        self._loop_names = outer
        return node

    def visit_ExprStmt(self, node: nodes.ExprStmt) -> nodes.Node:
        is_method = isinstance(node.node, nodes.Call) and isinstance(node.node.node, nodes.Getattr)
        node.node = self._watched("pass_on", node.node, _names_in(node.node)[:1] if is_method else ())
        return node

    def visit_Macro(self, node: nodes.Macro) -> nodes.Node:
        """Watch the defaults too, since one such as `enabled=var('x')` is not an argument of any call."""
        self._lists_columns = any(one.attr == "get_columns_in_relation" for one in node.find_all(nodes.Getattr))
        defaults = zip(node.args[len(node.args) - len(node.defaults) :], node.defaults, strict=True)
        watched = [self._watched("assign", default, (name.name,)) for name, default in defaults]
        node.defaults = []
        self.generic_visit(node)
        node.defaults = watched
        return node

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        node.node = self.visit(node.node)
        node.args = [self._watched("argument", argument) for argument in node.args]
        for keyword in node.kwargs:
            keyword.value = self._watched("argument", keyword.value)
        return node

    def _condition(self, test: Any) -> Any:
        """Watch each operand separately, so that one that appears in several conditions is forced alike in all."""
        if isinstance(test, nodes.And | nodes.Or):
            test.left, test.right = self._condition(test.left), self._condition(test.right)
            return test
        if isinstance(test, nodes.Not):
            test.node = self._condition(test.node)
            return test
        name, is_negated = repr(test), False
        if isinstance(test, nodes.Compare) and len(test.ops) == 1 and (operator := test.ops[0].op) in _OPPOSITES:
            name, is_negated = name.replace(f"op={operator!r}", f"op={_OPPOSITES[operator]!r}"), True
        is_per_column = self._lists_columns and not set(self._loop_names).isdisjoint(_names_in(test))
        return self._watched("test", test, PER_COLUMN * is_per_column + name, is_negated)

    def _watched(self, method: str, value: Any, *more: object) -> Any:
        if isinstance(value, nodes.Const):
            return value
        parts = (value, *value.find_all((nodes.Name, nodes.Getattr)))
        names = {part.name for part in parts if isinstance(part, nodes.Name)}
        names |= {part.attr for part in parts if isinstance(part, nodes.Getattr) and part.attr == "get_relation"}
        begin = _call("begin", nodes.Const(tuple(sorted(names))))
        return _call(method, begin, self.visit(value), *map(nodes.Const, more)).set_lineno(value.lineno)


def _names_in(node: nodes.Node) -> tuple[str, ...]:
    return tuple(one.name for one in (node, *node.find_all(nodes.Name)) if isinstance(one, nodes.Name | nodes.NSRef))


def _call(method: str, first: nodes.Expr, *more: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(first, f"{_FILTER} {method}", list(more), [], None, None)
