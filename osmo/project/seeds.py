import csv
import io

from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.spelling import folds_upward


def seed_columns(project: Project, node: Node) -> list[str]:
    """The names in a seed's header, as the warehouse will store them; none if the file cannot be read."""
    try:
        former = project.listing.texts.get(path := project.file(node))
        with (
            io.StringIO(former.removeprefix("\ufeff"), newline="")
            if former
            else (project.root / path).open(encoding="utf-8-sig", newline="") as file
        ):
            header = next(csv.reader(file, delimiter=str(node.config.get("delimiter", ","))), [])
    except (OSError, UnicodeDecodeError, csv.Error, TypeError):
        return []
    folded = folds_upward(project.manifest.adapter) and not node.config.get("quote_columns")
    # dbt names a blank heading by itself, so the header does not tell.
    return [name.upper() if folded else name for name in header] if all(header) else []
