from collections.abc import Sequence
from typing import TYPE_CHECKING

from osmo.queries.consumers import AffectedConsumer
from osmo.queries.impact import AffectedNode, Impact
from osmo.queries.links import Links
from osmo.queries.paths import CriticalPath, PathStep
from osmo.report.summary import SOURCE_DRIFT
from osmo.text import aligned, counted, listing, shortened

if TYPE_CHECKING:
    from osmo.queries.search import SearchResult

# A filter near the sources affects the rows of most models, and the full list would bury the other sections.
_SHOWN_PAST_FILTERS = 20
_PAST_FILTERS = "Downstream of those models"


def impact_text(impact: Impact, *, is_mesh: bool, most: int | None = None) -> str:
    """`most` limits the rows of each section."""

    def nodes(found: list[AffectedNode]) -> list[tuple[str, ...]]:
        return [
            (one.name, one.project if is_mesh else "", ", ".join(one.columns) or shortened(one.because, 100))
            for one in found
        ]

    def readers(found: list[AffectedConsumer]) -> list[tuple[str, ...]]:
        return [(one.name, "" if one.type == "test" else one.type.replace("_", " "), f"on {one.on}") for one in found]

    has_columns = any(model.columns for model in impact.models)
    sections: dict[str, list[tuple[str, ...]]] = {
        "Named in": [
            (f"{use.file}:{use.line}", use.name if use.type == "model" else f"{use.type} {use.name}", use.how)
            for use in impact.uses
        ],
        "Values flow into" if has_columns else "Downstream": nodes(impact.models),
        "Used in a condition, count or window of": nodes(impact.conditions),
        "Used in a filter, join, grouping or ordering of": nodes(impact.filters),
        _PAST_FILTERS: nodes(impact.below_filters),
        "Untraceable models that may read it": nodes(impact.untraced),
        "Tests": readers(impact.tests),
        "Exposures and other consumers": readers(impact.consumers),
        "Freshness checks": nodes(impact.freshness_checks),
        "Incremental models, which may need a full refresh": nodes(impact.incremental),
    }
    subject = listing(impact.subjects, 5)
    lines = []
    for title, rows in sections.items():
        if not rows:
            continue
        shown = rows[: most or (_SHOWN_PAST_FILTERS if title == _PAST_FILTERS else None)]
        lines += ["", f"{title} ({len(rows):,}):", *aligned(shown)]
        if left := len(rows) - len(shown):
            lines.append(f"  and {left:,} more" + ("" if most else "; --format json lists all"))
    return "\n".join([f"Impact of {subject}", *lines]) if lines else f"Nothing depends on {subject}."


def path_text(steps: Sequence[PathStep]) -> str:
    is_mesh = len({step.project for step in steps}) > 1
    rows = [
        (
            f"{'-> ' if place else '   '}{step.name}",
            step.project if is_mesh else "",
            "" if step.kind == "declared" else step.kind,
            "" if step.seconds is None else f"{step.seconds:.2f} s",
        )
        for place, step in enumerate(steps)
    ]
    return "\n".join(aligned(rows))


def cycles_text(cycles: Sequence[Sequence[PathStep]]) -> str:
    texts = (f"A cycle of {counted(len(cycle) - 1, 'node')}:\n{path_text(cycle)}" for cycle in cycles)
    return "\n\n".join(texts) or "No cycles."


def critical_text(path: CriticalPath) -> str:
    if not path.by_depth:
        return "There are no models."
    text = f"The longest chain has {counted(len(path.by_depth), 'node')}:\n{path_text(path.by_depth)}"
    if not path.bottleneck:
        return f"{text}\n\nFor the slowest chain, run `dbt build` or pass --run-results."
    slowest = f"The slowest chain took {path.seconds:.2f} s:\n{path_text(path.by_time)}"
    return f"{text}\n\n{slowest}\nBottleneck: {path.bottleneck.name} ({path.bottleneck.seconds or 0:.2f} s)"


def links_text(links: Links) -> str:
    counts = [f"{links.declared:,} declared", f"{links.inferred:,} inferred"]
    if links.hard_coded:
        counts.append(f"{links.hard_coded:,} hard-coded")
    lines = [f"{counted(len(links.projects), 'project')}: {', '.join(links.projects)}"]
    lines.append(f"Edges: {', '.join(counts)}; {links.cross_project:,} cross-project")
    if links.links:
        lines += ["", "Links:", *aligned([(edge.parent, "->", edge.child, edge.kind) for edge in links.links])]
    if links.unmatched:
        lines += ["", f"Sources that are linked to nothing ({len(links.unmatched):,}):"]
    for source in links.unmatched:
        lines.append(f"  {source.source}  {source.key}")
        lines += [f"    near miss: {miss.id}  {miss.key}  ({miss.differs})" for miss in source.near_misses]
    if links.drift:
        lines += ["", f"{SOURCE_DRIFT}:", *(f"  {drift.name} {drift.message}" for drift in links.drift)]
    return "\n".join(lines)


def hits_text(found: "SearchResult") -> str:
    is_mesh = len({hit.project for hit in found.hits}) > 1
    lines = []
    for hit in found.hits:
        about = [f"{hit.type} in {hit.project}" if is_mesh else hit.type, *(f"#{tag}" for tag in hit.tags)]
        lines.append(f"{hit.name}  [{', '.join(about)}]")
        if hit.description:
            lines.append(f"  {shortened(hit.description, 110)}")
    if left := found.total - len(found.hits):
        lines.append(f"and {left:,} more")
    return "\n".join(lines) or "Nothing matches."
