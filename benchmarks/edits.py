"""The edits that a commit would hold. Each changes the file anew when repeated, and returns its path."""

from pathlib import Path

from benchmarks.commands import BenchmarkError, run
from benchmarks.subjects import Model
from osmo.yaml_edit.editor import edit
from osmo.yaml_edit.edits import Set
from osmo.yaml_edit.reading import load

_ADDED_COLUMN = "benchmark_edit_"


def add_column(project: Path, model: Model) -> str:
    path = project / model.path
    sql = path.read_text(encoding="utf-8")
    number = sql.count(_ADDED_COLUMN) + 1
    path.write_text(f"select *, 1 as {_ADDED_COLUMN}{number} from (\n{sql}\n) as edited_{number}\n", encoding="utf-8")
    return model.path


def add_reader(project: Path, model: Model) -> str:
    path = (project / model.path).with_stem(f"{_ADDED_COLUMN}reader")
    path.write_text(f"select * from {{{{ ref('{model.name}') }}}}\n", encoding="utf-8")
    return path.relative_to(project).as_posix()


def reword_description(project: Path, model: Model) -> str:
    # The manifest's path will not do, since the first run may have moved the entry.
    for name in run(project, "git", "grep", "-lzwF", model.name, "--", "*.yml", "*.yaml").split("\0")[:-1]:
        text = (project / name).read_bytes().decode()
        entries = (load(text, name) or {}).get("models")
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            for position, column in enumerate(entry.get("columns") or () if entry["name"] == model.name else ()):
                if column.get("description"):
                    at = ("models", index, "columns", position, "description")
                    reworded = edit(text, [Set(at, f"{column['description'].rstrip()} Reworded.")], name)
                    (project / name).write_bytes(reworded.encode())
                    return name
    raise BenchmarkError(f"No YAML file describes a column of {model.name}. Name another with --yaml-model.")
