from osmo.references.owners import Place
from osmo.rename.result import Rename
from osmo.text import counted, listing

_NAMES = 8


def rename_text(rename: Rename, *, written: bool) -> str:
    files = sum(file.old is not None for project in rename.plan.projects for file in project.files)
    verb = "Renamed" if written else "Would rename"
    lines = [f"{verb} {rename.old} to {rename.new}, in {counted(files, 'file')}."]
    if others := rename.renamed[1:] if "." in rename.old else []:
        lines.append(f"The new name is passed on by {listing(others, _NAMES)}.")
    if rename.stops:
        lines += ["The old name stays in:", *(f"  {stop.name}, as {stop.reason}" for stop in rename.stops)]
    if rename.full_refresh:
        lines.append(f"Incremental models need: dbt run --full-refresh --select {' '.join(rename.full_refresh)}")
    return "\n".join([*lines, *rename.notes])


def obstacles_text(rename: Rename, *, is_partial: bool) -> str:
    count = counted(len(rename.obstacles), "place")
    places = [f"  {Place(one.file, one.line)}: {one.message}" for one in rename.obstacles]
    if is_partial:
        return "\n".join([f"Edit {count} by hand:", *places])
    heading = f"{rename.old} cannot be renamed to {rename.new}, because of {count}:"
    return "\n".join(
        [heading, *places, "Nothing was written. Pass --partial to write the rest, and edit these by hand."]
    )
