from collections import defaultdict
from collections.abc import Collection, Sequence

from osmo.plan.result import Count, Note, PlanSummary, ProjectPlan, Topic
from osmo.text import counted, listing, percent, shortened, trim_common_start

SOURCE_DRIFT = "Source columns that differ from the model that builds the table"
_SHOWN = 5
# The number of items to show if the lines are long, or if the run changed nothing.
_FEW = 3
# More of these are shown, because something was replaced, removed or renamed.
_CHANGES = 20
_CHANGING_TOPICS = ("renamed", "repaired", "removed")
_HINT = "Run with --verbose to list them all, or `osmo explain MODEL.COLUMN` for one."
_COUNTS: dict[str, dict[Count, str]] = {
    "Added": {"entries_added": "entry", "columns_added": "column", "types_added": "type"},
    "Inherited": {"descriptions_inherited": "description", "tags_inherited": "tag", "meta_inherited": "meta value"},
    "Replaced": {"descriptions_replaced": "description", "meta_replaced": "meta value", "types_replaced": "type"},
    "Removed": {"descriptions_removed": "description", "tags_or_meta_removed": "tag or meta value"},
    "Described": {"models_described": "model"},
    "Turned into doc() calls": {"descriptions_folded": "description"},
    "Moved": {"entries_moved": "entry"},
    "Sorted": {"lists_sorted": "column list"},
}
# The heading of each topic, and the template for its lines.
_TOPICS: dict[Topic, tuple[str, str]] = {
    "renamed": ("Renamed, with their descriptions and tests", "{name} (was {detail})"),
    "repaired": ("Copied from the wrong column, and replaced with the traced text", "{name}"),
    "removed": ("Removed, since they no longer exist", "{name}"),
    "kept": ("No longer exist, but kept for hand-written content (--prune removes them)", "{name} (for its {detail})"),
    "not_removable": ("Gone or renamed, but left unchanged even by --prune", "{name} ({detail})"),
    "unreached_tag": ("Still tagged sensitive, though the tag no longer reaches them", "{name} ({detail})"),
    "duplicate": ("Written twice, so dbt reads only the last", "{name} ({detail})"),
    "untraced_sensitive": ("Read sensitive data that osmo cannot follow", "{name}: {detail}"),
    "not_added": ("Not added", "{name} ({detail})"),
    "conflict": ("Inputs disagree", "{name}: {candidates}"),
    "untraced_model": ("Untraceable, so matched by name", "{name}: {detail}"),
    "untraced_column": ("Columns not traced", "{name}: {detail}"),
}


def summary_text(plan: ProjectPlan, *, written: bool, verbose: bool, left_out: Collection[Topic] = ()) -> str:
    summary, most = plan.summary, None if verbose else _SHOWN
    redefined = [
        f'{one.model}.{one.column}: "{shortened(one.description, 110)}" is now {shortened(one.expression, 110)}'
        for one in summary.redefined
    ]
    lines = [_files(plan, written), *_changes(summary), *_coverage(plan), *_replacements(summary, verbose)]
    lines += _section("The SQL changed and the description did not; check that it still holds", redefined, most)
    lines += _notes([note for note in summary.notes if note.topic not in left_out], verbose, bool(plan.files))
    return "\n".join([*lines, *_section(SOURCE_DRIFT, summary.source_drift, most)])


def _files(plan: ProjectPlan, written: bool) -> str:
    if not plan.files:
        return "Nothing to change."
    new, removed = sum(file.old is None for file in plan.files), sum(file.new is None for file in plan.files)
    parts = [f"{count:,} {what}" for count, what in ((new, "new"), (removed, "removed")) if count]
    detail = f" ({', '.join(parts)})" if parts else ""
    return f"{'Changed' if written else 'Would change'} {counted(len(plan.files), 'file')}{detail}."


def _changes(summary: PlanSummary) -> list[str]:
    counts = summary.counts
    parts = {
        label: [counted(counts[key], noun) for key, noun in row.items() if key in counts]
        for label, row in _COUNTS.items()
    }
    return [f"  {label}: {', '.join(listed)}" for label, listed in parts.items() if listed]


def _coverage(plan: ProjectPlan) -> list[str]:
    summary = plan.summary
    if not summary.columns:
        return []
    before, after = (percent(count, summary.columns) for count in (summary.documented_before, summary.documented_after))
    change = f"{before} -> {after}" if summary.documented_before != summary.documented_after else after
    scope = "" if summary.is_whole else f" in the {counted(len(plan.nodes), 'node')} of this run"
    lines = [f"  Documented: {change} ({summary.documented_after:,} of {counted(summary.columns, 'column')}{scope})"]
    names = f" ({', '.join(summary.without_text)})" if len(summary.without_text) <= _SHOWN else ""
    reasons = {
        f"with no text to inherit{names}": len(summary.without_text),
        "whose inputs disagree": summary.conflicting,
        "whose inherited text osmo is not allowed to write": summary.not_written,
    }
    if blank := ", ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count):
        gains = {"upstream": summary.upstream_gain, "glossary": summary.glossary_gain}
        hints = "".join(f"; --{flag} would fill {gain:,}" for flag, gain in gains.items() if gain)
        lines.append(f"  Left blank: {blank}{hints}")
    return lines


def _replacements(summary: PlanSummary, verbose: bool) -> list[str]:
    """List the replaced and removed values. Columns with the same change share a line."""
    groups: dict[tuple[str, str, str | None], list[str]] = defaultdict(list)
    for one in summary.replaced:
        groups[one.what, one.old, one.new].append(f"{one.model}.{one.column}")

    def quoted(value: str) -> str:
        return f'"{shortened(value, len(value) if verbose else 70)}"'

    replaced, removed = [], []
    for (what, old, new), columns in groups.items():
        if new is None:
            removed.append(f"{what} {quoted(old)}: {listing(columns, len(columns) if verbose else _CHANGES)}")
        else:
            was, now = (old, new) if verbose else trim_common_start(old, new)
            replaced.append(
                f"{what} {quoted(was)} -> {quoted(now)}: {listing(columns, len(columns) if verbose else _CHANGES)}"
            )
    most = None if verbose else _CHANGES
    sections = {"Replaced values": replaced, "Removed copies that no input has any more": removed}
    return [line for heading, rows in sections.items() for line in _section(heading, rows, most)]


def _notes(notes: list[Note], verbose: bool, has_changes: bool) -> list[str]:
    by_topic = {topic: own for topic in _TOPICS if (own := [note for note in notes if note.topic == topic])}
    if not verbose and not has_changes and len(notes) > _FEW:
        # These were listed in full by the last run that changed something, so one line for each topic is enough.
        return [
            *(f"{_TOPICS[topic][0]}: {listing([one.name for one in own], _FEW)}" for topic, own in by_topic.items()),
            _HINT,
        ]
    lines, is_cut = [], False
    for topic, own in by_topic.items():
        most = _CHANGES if topic in _CHANGING_TOPICS else _FEW if topic == "conflict" else _SHOWN
        is_cut |= not verbose and most < len(own)
        lines += _section(_TOPICS[topic][0], [_line(note, verbose) for note in own], None if verbose else most)
    return [*lines, _HINT] if is_cut else lines


def _line(note: Note, verbose: bool) -> str:
    texts = [f'"{shortened(text, 50)}" ({model})' for text, model in note.candidates]
    detail, candidates = (
        note.detail if verbose else shortened(note.detail, 110),
        listing(texts, len(texts) if verbose else 2, " or "),
    )
    return _TOPICS[note.topic][1].format(name=note.name, detail=detail, candidates=candidates)


def _section(heading: str, rows: Sequence[str], most: int | None) -> list[str]:
    shown = rows[:most]
    more = [f"and {len(rows) - len(shown):,} more"] * (len(rows) > len(shown))
    return [f"{heading}:", *(f"  {line}" for line in (*shown, *more))] if rows else []
