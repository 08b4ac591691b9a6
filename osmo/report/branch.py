from collections.abc import Callable, Sequence

from osmo.references.breaks import Break
from osmo.report.queries import impact_text
from osmo.review.changes import BranchChanges, Change
from osmo.text import counted, listing, shortened, trim_common_start

Quote = Callable[[str], str]


def subject(change: Change) -> str:
    """Return the name of what changed. After a rename this is the old name, which downstream models still use."""
    if change.change != "renamed" or change.now:
        return ".".join(filter(None, (change.model, change.column)))
    return f"{change.model}.{change.was}" if change.column else change.was


def described(change: Change, quote: Quote) -> str:
    if change.change == "renamed" and change.now:
        return f"built as {quote(change.now)}, was {quote(change.was)}"
    if change.change == "renamed":
        return f"renamed to {quote(change.column or change.model)}"
    if change.change == "materialized":
        return f"materialized as {quote(change.now)}, was {quote(change.was)}"
    if change.change == "redefined":
        was, now = trim_common_start(change.was, change.now)
        return f"redefined as {quote(now)}, was {quote(was)}" if was != now else "redefined"
    wordings = {
        "edited": "other SQL changed, such as a filter or join",
        "uncompared": "changed; its columns could not be compared",
    }
    return wordings.get(change.change, change.change)


def consequences(change: Change, quote: Quote, most: int) -> list[tuple[str, str]]:
    """Return the downstream effects of a change, each as a label and its text."""

    def broken(one: Break) -> str:
        name = quote(one.name) if one.type == "model" else f"{one.type} {quote(one.name)}"
        return name if one.project == change.project else f"{name} in {quote(one.project)}"

    found = []
    count = counted(change.reach_count, "model")
    if change.breaks:
        found.append(("Breaks", listing([broken(one) for one in change.breaks], 2 * most)))
        if change.reach_count:
            found.append(("Blocks", f"{count} further down"))
    if change.drops_data:
        names = quoted_listing(change.drops_data, quote, most)
        found.append(("Drops stored data", f"in {names}, which has {quote('on_schema_change: sync_all_columns')}"))
    if change.also_in:
        found.append(("Also changes in", quoted_listing(change.also_in, quote, most)))
    if change.reach_count and not change.breaks:
        names = ", ".join(map(quote, change.reaches[:most]))
        more = change.reach_count - most
        found.append(("Reaches", f"{count}: {names} and {more:,} more" if more > 0 else names))
    if change.exposures:
        found.append(("Exposures:", quoted_listing(change.exposures, quote, most)))
    return found


def quoted_listing(names: Sequence[str], quote: Quote, most: int) -> str:
    return listing([*map(quote, names[:most]), *names[most:]], most)


def branch_text(branch: BranchChanges, *, is_mesh: bool) -> str:
    against = f"{branch.base} ({branch.commit[:8]})"

    def quote(text: str) -> str:
        return shortened(text, 100)

    lines = [f"{counted(len(branch.changes), 'change')} against {against}:"]
    lines = lines if branch.changes else [f"No model or column differs from {against}."]
    for change in branch.changes:
        lines.append(f"  {subject(change)}: {described(change, quote)}")
        lines += [f"    {label} {names}" for label, names in consequences(change, quote, 6)]
    sections = {
        "Broken": list(map(str, branch.breaks)),
        "Removed tests": branch.removed_tests,
        "Not checked": [f"{one.name}: {one.reason}" for one in branch.unchecked],
    }
    for title, rows in sections.items():
        lines += ["", f"{title} ({len(rows):,}):", *(f"  {row}" for row in rows)] if rows else []
    if branch.impact.subjects:
        # Skip the heading, which would list the changes again.
        lines += impact_text(branch.impact, is_mesh=is_mesh).splitlines()[1:]
    return "\n".join(lines)
