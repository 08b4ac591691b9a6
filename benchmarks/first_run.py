"""Check that a first run loses nothing that people wrote, that dbt parses the result, and that it is final."""

import json
import random
import tempfile
from collections import Counter
from pathlib import Path

import click

from benchmarks import options, report
from benchmarks.authored import KINDS, Fact, facts_in
from benchmarks.commands import REFACTOR, UNCHANGED_OFFLINE, BenchmarkError, run
from benchmarks.copies import commit, copy_project
from osmo.project.yaml_columns import is_placeholder

_PARSE = ("dbt", "parse", "--no-partial-parse")


@click.command(cls=options.Script)
@click.argument("project", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--draw", default=0, metavar="N", help="Also print N inherited texts, to read against the SQL.")
@click.option("--upstream", is_flag=True, help="Pass --upstream to osmo.")
@options.seed
def main(project: Path, draw: int, upstream: bool, seed: int) -> None:
    """Refactor a copy of PROJECT offline, and compare its YAML before and after. Exits 1 if anything is lost."""
    with tempfile.TemporaryDirectory(prefix="osmo-benchmark-") as scratch:
        copy = _copy_with_history(project, Path(scratch) / "copy")
        before, flags = facts_in(copy), ["--upstream"] * upstream
        refactor = (*REFACTOR, "--offline", *flags)
        inherited = json.loads(run(copy, *refactor, "--dry-run", "--format", "json"))["inherited"]
        run(copy, *refactor)
        after = facts_in(copy)
        run(copy, *_PARSE)
        run(copy, *UNCHANGED_OFFLINE, *flags)
    written = Counter({fact: count for fact, count in before.items() if not _says_nothing(fact)})
    gained, lost = Counter(fact for fact in (after - before).elements() if not _says_nothing(fact)), written - after
    click.echo(report.header(["Kind"], ["Before", "Added", "Removed or replaced"]))
    for kind in KINDS:
        counts = (sum(n for fact, n in facts.items() if fact.kind == kind) for facts in (written, gained, lost))
        click.echo(report.row([kind, *(f"{count:,}" for count in counts)]))
    click.echo("\ndbt parses the result, and a second run changes nothing.\n")
    for one in random.Random(seed).sample(inherited, min(draw, len(inherited))):
        click.echo(json.dumps(one))
    # A type is a fact of the warehouse, and no one's words.
    if losses := [f"{fact.place} {fact.kind}: {fact.value!r}" for fact in lost if fact.kind != "type"]:
        raise BenchmarkError("\n".join(["The run removed or replaced:", *losses]))


def _copy_with_history(project: Path, copy: Path) -> Path:
    top = next((folder for folder in (project, *project.parents) if (folder / ".git").is_dir()), project)
    copy_project(top, copy)
    if not (copy / ".git").exists():
        commit(copy, "As found")
    return copy / project.relative_to(top)


def _says_nothing(fact: Fact) -> bool:
    return is_placeholder(fact.value) if fact.kind == "description" else not fact.value and fact.kind != "comment"


if __name__ == "__main__":
    main()
