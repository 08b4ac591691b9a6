"""Format a review as a Markdown comment. All text from the project goes in a code span or a fenced block."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from osmo.inheritance.status import Coverage
from osmo.plan.result import Redefinition, Replacement
from osmo.references.breaks import Break
from osmo.references.owners import Place
from osmo.report.branch import consequences, described, quoted_listing, subject
from osmo.report.markup import code, fenced, table
from osmo.review.changes import BranchChanges, Change
from osmo.review.review import Coverages, FileDiff, Inherited, Review, SensitiveColumn, UntracedSensitive
from osmo.text import counted, percent, shortened

# The limit is in bytes. GitHub accepts 65,536 characters, and the step that posts the comment adds a marker.
LIMIT = 65_000
_TABLES_LIMIT = 40_000
_NAMES = 4


def comment(review: Review) -> str:
    texts = ("\n".join(filter(None, _sections(review, rows))) for rows in (20, 8, 3, 1, 0))
    text = next(text for text in texts if _size(text) <= _TABLES_LIMIT)
    return text + _diff(review.files, LIMIT - _size(text))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _code(text: str) -> str:
    return code(shortened(text, 110))


def _names(names: Sequence[str]) -> str:
    return quoted_listing(names, _code, _NAMES)


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]], most: int) -> str:
    filled = [place for place in range(len(headings)) if any(row[place] for row in rows[:most])]
    text = table([headings[place] for place in filled], [[row[place] for place in filled] for row in rows[:most]])
    if len(rows) > most:
        text += f"\n{len(rows) - most:,} more; `--format json` lists them all.\n"
    return text


def _sections(review: Review, rows: int) -> list[str]:
    branch = review.branch
    return [
        "### Column lineage and docs\n",
        "".join(f"- {line}\n" for line in (*_verdict(branch), _coverage(review.coverage), _work(review))),
        _breaks(branch.breaks, rows) if branch else "",
        _changes(branch.changes, rows) if branch else "",
        _sensitive(review.sensitive, rows),
        _untraced_sensitive(review.untraced_sensitive, rows),
        _redefined(review.redefined, rows),
        _replaced(review.replaced, rows),
        _inherited(review.inherited, rows),
    ]


def _verdict(branch: BranchChanges | None) -> list[str]:
    if not branch:
        return []
    against = f"{_code(branch.base)} ({code(branch.commit[:8])})"
    counts = Counter({one.id: one.type for one in branch.breaks}.values())
    breaks = f" **Broken: {', '.join(counted(count, kind) for kind, count in sorted(counts.items(), key=_by_kind))}.**"
    if branch.changes:
        verdict = breaks if counts else " Nothing is known to break."
        lines = [f"{counted(len(branch.changes), 'change')} against {against}.{verdict}"]
    else:
        lines = [f"No model or column differs from {against}.{breaks if counts else ''}"]
    if branch.changes:
        named = [f"{_code(one.name)} ({_code(one.reason)})" for one in branch.unchecked[:_NAMES]]
        more = [f"{len(branch.unchecked) - _NAMES:,} more"] * (len(branch.unchecked) > _NAMES)
        lines.append(f"Not checked: {'; '.join([*named, *more, 'data types, the data, and readers outside dbt'])}.")
    if branch.removed_tests:
        lines.append(f"**{counted(len(branch.removed_tests), 'test')} removed:** {_names(branch.removed_tests)}.")
    return lines


def _by_kind(item: tuple[str, int]) -> tuple[bool, str]:
    return item[0] not in ("model", "snapshot", "source"), item[0]


def _breaks(breaks: list[Break], most: int) -> str:
    rows = [[_code(one.label), _code(one.message), _code(str(Place(one.file, one.line)))] for one in breaks]
    return f"#### Broken\n\n{_table(('What', 'Why', 'Where'), rows, most)}" if rows else ""


def _coverage(coverage: Coverages) -> str:
    def share(one: Coverage) -> str:
        return f"{percent(one.documented, one.columns)} ({one.documented:,} of {one.columns:,})"

    base, now = coverage.base, coverage.now
    before = ""
    if base:
        before = ", as at the base" if base == now else f", from {share(base)} at the base"
    return f"Documented columns: {share(now)}{before}."


def _work(review: Review) -> str:
    if not review.files:
        return "The YAML is up to date."
    after = review.coverage.refactored
    gain = "" if after == review.coverage.now else f" and bring that to {percent(after.documented, after.columns)}"
    return f"`osmo yaml refactor` would change {counted(len(review.files), 'file')}{gain}."


def _changes(changes: list[Change], most: int) -> str:
    alike: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for change in changes:
        effects = consequences(change, _code, _NAMES)
        cell = "<br>".join(
            f"**{label}** {names}" if label in ("Breaks", "Drops stored data") else f"{label} {names}"
            for label, names in effects
        )
        # Columns share a row only with others of their model.
        holder = change.id if change.column else ""
        alike[holder, described(change, _code), cell].append(subject(change))
    rows = [[_names(subjects), wording, cell] for (_, wording, cell), subjects in alike.items()]
    return f"#### Changes\n\n{_table(('Model or column', 'Change', 'Downstream'), rows, most)}" if rows else ""


def _sensitive(columns: list[SensitiveColumn], most: int) -> str:
    groups: dict[tuple[str, str], list[SensitiveColumn]] = defaultdict(list)
    for column in columns:
        groups[column.tag, column.origin].append(column)
    rows = []
    for (tag, origin), group in groups.items():
        others = [one for one in group if f"{one.model}.{one.column}" != origin]
        public = list(dict.fromkeys(one.model for one in group if one.is_public))
        exposures = sorted({name for one in group for name in one.exposures})
        notes = []
        if public:
            notes.append(f"**Public:** {_names(public)}")
        if exposures:
            notes.append(f"**Exposures:** {_names(exposures)}")
        if untagged := sum(one.needs_tag for one in others):
            notes.append(f"{counted(untagged, 'column')} not yet tagged")
        # List the farthest models first, because the team is least likely to know that the data gets there.
        models = list(dict.fromkeys(one.model for one in reversed(others)))
        if len(others) > _NAMES:
            reached = f"{counted(len(others), 'column')} in {_names(models)}"
        else:
            reached = _names([f"{one.model}.{one.column}" for one in others]) or "no other column"
        rows.append([_code(tag), _code(origin), reached, "<br>".join(notes)])
    return f"#### Sensitive data\n\n{_table(('Tag', 'From', 'Now reaches', 'Note'), rows, most)}" if rows else ""


def _untraced_sensitive(models: list[UntracedSensitive], most: int) -> str:
    rows = [[_code(one.model), _names(one.tags), _code(one.reason)] for one in models]
    heading = "#### Sensitive data that osmo cannot follow\n\nThese models may hold it in columns that have no tag."
    return f"{heading}\n\n{_table(('Model', 'Reads', 'Why'), rows, most)}" if rows else ""


def _redefined(columns: list[Redefinition], most: int) -> str:
    rows = [[_code(f"{one.model}.{one.column}"), _code(one.description), _code(one.expression)] for one in columns]
    heading = "#### Descriptions to check\n\nThe SQL of these columns changed, and their descriptions did not."
    return f"{heading}\n\n{_table(('Column', 'Description', 'SQL now'), rows, most)}" if rows else ""


def _replaced(values: list[Replacement], most: int) -> str:
    groups: dict[tuple[str, str, str | None], list[str]] = defaultdict(list)
    for one in values:
        groups[one.what, one.old, one.new].append(f"{one.model}.{one.column}")
    rows = [
        [_code(what), _code(old), "removed" if new is None else _code(new), _names(columns)]
        for (what, old, new), columns in groups.items()
    ]
    return f"#### Values that would be replaced\n\n{_table(('What', 'Was', 'Now', 'In'), rows, most)}" if rows else ""


def _inherited(inherited: list[Inherited], most: int) -> str:
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for one in (one for one in inherited if one.is_new):
        groups[one.origin, one.description].append(f"{one.model}.{one.column}")
    ranked = sorted(groups.items(), key=lambda group: -len(group[1]))
    rows = [[_code(origin), _code(text), _names(columns)] for (origin, text), columns in ranked]
    new = sum(map(len, groups.values()))
    parts = []
    if rows:
        body = _table(("From", "Description", "To"), rows, most)
        parts.append(_folded(f"{counted(new, 'description')} would be inherited", body))
    if older := len(inherited) - new:
        parts.append(f"{counted(older, 'description')} could already be inherited at the base.\n")
    return "\n".join(["#### Descriptions\n", *parts]) if parts else ""


def _folded(summary: str, body: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{body}\n</details>\n"


def _diff(files: list[FileDiff], room: int) -> str:
    if not files:
        return ""
    whole = "".join(file.diff for file in files).encode(errors="replace")
    # Leave room for the <details> tags, the longest fences and the note.
    kept = whole[: room - 400]
    note = ""
    if kept != whole:
        kept = kept[: max(kept.rfind(b"\ndiff --git "), kept.rfind(b"\n@@ "), 0) + 1]
        kept = kept if b"\n@@ " in kept else whole[: whole.rfind(b"\n", 0, room - 400) + 1]
        note = "\nThe rest does not fit. `osmo yaml refactor --dry-run` prints it all.\n"
    return "\n" + _folded(f"The diff ({counted(len(files), 'file')})", fenced(kept.decode(), "diff") + note)
