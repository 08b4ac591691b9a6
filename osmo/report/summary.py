"""The few lines that end a run."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from osmo.inheritance.values import ResolvedColumn
from osmo.plan.tally import Count, Note, Topic
from osmo.refactor import Outcome
from osmo.text import counted, listing, percent, shortened, where_they_part

_SHOWN = 5
# Where a line is long, or a run changed nothing.
_FEW = 3
# What was taken out of the YAML or given another name.
_ALWAYS_IN_FULL = ("renamed", "repaired", "removed")
_HINT = "Run with --verbose to list them all, or `osmo explain MODEL.COLUMN` for one."


def summary(outcome: Outcome, *, written: bool, verbose: bool) -> str:
    lines = [_files(outcome, written), *_changes(outcome), *_coverage(outcome)]
    lines += [*_replacements(outcome, verbose), *_redefinitions(outcome), *_notes(outcome, verbose)]
    return "\n".join(lines)


def _files(outcome: Outcome, written: bool) -> str:
    rewrites = outcome.rewrites
    if not rewrites:
        return "Nothing to change."
    new, removed = sum(change.old is None for change in rewrites), sum(change.new is None for change in rewrites)
    parts = [f"{count:,} {what}" for count, what in ((new, "new"), (removed, "removed")) if count]
    detail = f" ({', '.join(parts)})" if parts else ""
    return f"{'Changed' if written else 'Would change'} {counted(len(rewrites), 'file')}{detail}."


def _changes(outcome: Outcome) -> list[str]:
    counts = outcome.log.counts
    rows: dict[str, dict[Count, str]] = {
        "Added": {"entries": "entry", "columns": "column", "types": "type"},
        "Inherited": {"descriptions": "description", "tags": "tag", "meta": "meta value"},
        "Replaced": {"updated": "description", "followed": "meta value", "retyped": "type"},
        "Removed": {"erased": "description", "dropped": "tag or meta value"},
        "Moved": {"moved": "entry"},
        "Sorted": {"sorted": "column list"},
    }
    parts = {
        label: [counted(counts[key], noun) for key, noun in row.items() if counts[key]] for label, row in rows.items()
    }
    return [f"  {label}: {', '.join(listed)}" for label, listed in parts.items() if listed]


def _coverage(outcome: Outcome) -> list[str]:
    log = outcome.log
    if not log.columns:
        return []
    before, after = (percent(count, log.columns) for count in (log.documented_before, log.documented_after))
    change = f"{before} -> {after}" if log.documented_before != log.documented_after else after
    lines = [f"  Documented: {change} ({log.documented_after:,} of {counted(log.columns, 'column')})"]
    if blank := log.left_blank:
        glossary = f"; --glossary would fill {outcome.glossary_gain:,}" if outcome.glossary_gain else ""
        lines.append(f"  Left blank: {_blank_reasons(outcome, blank)}{glossary}")
    return lines


def _blank_reasons(outcome: Outcome, blank: list[ResolvedColumn]) -> str:
    """Disputed columns are named further down, with their candidates."""
    unoffered = [
        f"{outcome.resolver.graph.label(column.node)}.{column.name}" for column in blank if not column.conflicts
    ]
    reasons = []
    if unoffered:
        names = f" ({', '.join(unoffered)})" if len(unoffered) <= _SHOWN else ""
        reasons.append(f"{len(unoffered):,} with no text to inherit{names}")
    if disputed := len(blank) - len(unoffered):
        reasons.append(f"{disputed:,} whose inputs disagree")
    return ", ".join(reasons)


def _replacements(outcome: Outcome, verbose: bool) -> list[str]:
    """Every one, however many: columns with the same change share a line."""
    groups: dict[tuple[str, str, str | None], list[str]] = defaultdict(list)
    for one in outcome.log.replaced:
        groups[one.what, one.old, one.new].append(f"{outcome.resolver.graph.label(one.node)}.{one.column}")

    def quoted(value: str) -> str:
        return f'"{shortened(value, len(value) if verbose else 70)}"'

    replaced, removed = [], []
    for (what, old, new), columns in groups.items():
        if new is None:
            removed.append(f"{what} {quoted(old)}: {', '.join(columns)}")
        else:
            was, now = (old, new) if verbose else where_they_part(old, new)
            replaced.append(f"{what} {quoted(was)} -> {quoted(now)}: {', '.join(columns)}")
    return [
        *_section("Replaced values", replaced, len(replaced)),
        *_section("Removed copies, which no input gives any more", removed, len(removed)),
    ]


def _redefinitions(outcome: Outcome) -> list[str]:
    label = outcome.resolver.graph.label
    lines = [
        f'{label(one.node)}.{one.column}: "{shortened(one.description, 110)}" is now {shortened(one.expression, 110)}'
        for one in outcome.log.redefined
    ]
    return _section("The SQL changed and the description did not; check that it still holds", lines, len(lines))


def _notes(outcome: Outcome, verbose: bool) -> list[str]:
    graph = outcome.resolver.graph

    def name(note: Note) -> str:
        return ".".join(filter(None, (graph.label(note.node), note.column)))

    def with_rivals(note: Note) -> str:
        conflicts = outcome.knowledge[note.node][note.column].conflicts
        wording = outcome.resolver.wording
        said = [
            f'"{shortened(wording.meaning(text.value, text.node), 50)}" ({graph.label(text.origin.node)})'
            for text in conflicts
        ]
        return f"{name(note)}: {listing(said, len(said) if verbose else 2, ' or ')}"

    def with_detail(form: str) -> Callable[[Note], str]:
        return lambda note: form.format(name=name(note), detail=note.detail if verbose else shortened(note.detail, 110))

    headings: dict[Topic, tuple[str, Callable[[Note], str]]] = {
        "renamed": ("Renamed, with their words and tests", with_detail("{name} (was {detail})")),
        "repaired": ("Wrong copies, replaced with the traced text", name),
        "removed": ("Removed, since they are gone", name),
        "gone": ("Gone, but kept (--prune removes them)", with_detail("{name} (for its {detail})")),
        "held": ("Gone, but left as they are", with_detail("{name} ({detail})")),
        "stranded": ("Still tagged sensitive, though the tag no longer reaches them", with_detail("{name} ({detail})")),
        "repeated": ("Written twice, so dbt reads only the last", with_detail("{name} ({detail})")),
        "unchecked": ("Read sensitive data that osmo cannot follow", with_detail("{name}: {detail}")),
        "withheld": ("Not added", with_detail("{name} ({detail})")),
        "disputed": ("Inputs disagree", with_rivals),
        "untraceable": ("Untraceable, so matched by name", with_detail("{name}: {detail}")),
        "unresolved": ("Columns not traced", with_detail("{name}: {detail}")),
    }
    notes = defaultdict(list)
    for note in outcome.log.notes:
        notes[note.topic].append(note)
    if not verbose and not outcome.rewrites and len(outcome.log.notes) > _FEW:
        # These were told in full when something last changed, so one line for each kind will do.
        lines = [
            f"{heading}: {listing([name(note) for note in notes[topic]], _FEW)}"
            for topic, (heading, _) in headings.items()
            if notes[topic]
        ]
        return [*lines, _HINT]
    lines, is_cut = [], False
    for topic, (heading, describe) in headings.items():
        most = _FEW if topic == "disputed" else _SHOWN
        shown = notes[topic] if verbose or topic in _ALWAYS_IN_FULL else notes[topic][:most]
        is_cut |= len(shown) < len(notes[topic])
        lines += _section(heading, [describe(note) for note in shown], len(notes[topic]))
    return [*lines, _HINT] if is_cut else lines


def _section(heading: str, shown: Sequence[str], total: int) -> list[str]:
    if not total:
        return []
    more = [f"  and {total - len(shown):,} more"] if total > len(shown) else []
    return [f"{heading}:", *(f"  {line}" for line in shown), *more]
