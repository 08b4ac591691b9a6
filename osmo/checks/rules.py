"""Every rule: osmo's own, then the plugins'."""

from collections.abc import Iterable
from typing import get_args

from osmo.checks import documentation, governance, lineage, modelling, performance, structure, testing
from osmo.checks.findings import Group
from osmo.checks.rule import Rule
from osmo.errors import OsmoError, suggestion
from osmo.plugins import Plugins

GROUPS: tuple[Group, ...] = get_args(Group)
RULES = tuple(
    member
    for module in (lineage, testing, modelling, documentation, structure, performance, governance)
    for member in vars(module).values()
    if isinstance(member, Rule)
)


def all_rules(plugins: Plugins) -> list[Rule]:
    """By group."""
    rules = {rule.name: rule for rule in RULES}
    for added in (rule for answer in plugins.call("osmo_rules", list) for rule in answer):
        if not isinstance(added, Rule):
            raise OsmoError(f"A plugin's osmo_rules gave {added!r}. Make each rule with osmo.checks.rule.rule.")
        if added.name in rules or added.name in GROUPS:
            raise OsmoError(f"A plugin adds the rule '{added.name}', but that name is taken.")
        rules[added.name] = added
    return sorted(rules.values(), key=lambda rule: GROUPS.index(rule.group))


def unknown_names(names: Iterable[str], rules: Iterable[Rule]) -> list[str]:
    """A sentence for each name that is neither a rule nor a group."""
    known = {*GROUPS, *(rule.name for rule in rules)}
    return [f"'{name}' is no rule or group.{suggestion(name, known)}" for name in names if name not in known]
