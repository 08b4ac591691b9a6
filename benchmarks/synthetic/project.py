"""Turn invented relations into a dbt project's files, warehouse and artifacts."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import yaml

from benchmarks.commands import BenchmarkError, run
from benchmarks.copies import UNTRACKED, commit
from benchmarks.synthetic.queries import MACRO
from benchmarks.synthetic.relations import Column, Relation

_WAREHOUSE = "warehouse.duckdb"
_MODELS_PER_FOLDER = 25
_PROFILE = {"generated": {"target": "dev", "outputs": {"dev": {"type": "duckdb", "path": _WAREHOUSE}}}}
_PROJECT = {
    "name": "generated",
    "profile": "generated",
    # dbt-osmosis refuses to run without a path rule.
    "vars": {"dbt_osmosis_default_path": "_models.yml"},
    # DuckDB cannot bind a long chain of views.
    "models": {"generated": {"+materialized": "table"}},
}


def write(folder: Path, relations: list[Relation]) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise BenchmarkError(f"{folder} is not empty. Name a new folder.")
    for name, content in _files(relations):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False))
    commit(folder, "Generate the project")


def build(folder: Path, relations: list[Relation], *, run_models: bool) -> None:
    with duckdb.connect(folder / _WAREHOUSE) as warehouse:
        warehouse.execute("create schema raw")
        for table in relations:
            if not table.sql:
                columns = ", ".join(f"{column.name} {column.type}" for column in table.columns)
                warehouse.execute(f"create table raw.{table.name} ({columns})")
    if run_models:
        run(folder, "dbt", "run", "--profiles-dir", ".")
    run(folder, "dbt", "docs", "generate", "--profiles-dir", ".")


def _files(relations: list[Relation]) -> Iterator[tuple[str, object]]:
    yield "dbt_project.yml", _PROJECT
    yield "profiles.yml", _PROFILE
    yield ".gitignore", UNTRACKED
    yield "macros/cents_to_euros.sql", MACRO
    tables = [
        {"name": table.name, "columns": list(map(_column, table.columns))} for table in relations if not table.sql
    ]
    yield "models/_sources.yml", {"sources": [{"name": "raw", "tables": tables}]}
    models = [relation for relation in relations if relation.sql]
    for start in range(0, len(models), _MODELS_PER_FOLDER):
        folder, members = f"models/area_{start // _MODELS_PER_FOLDER}", models[start : start + _MODELS_PER_FOLDER]
        yield from ((f"{folder}/{model.name}.sql", f"{model.sql}\n") for model in members)
        # Every fourth model has no entry yet.
        yield f"{folder}/_models.yml", {"models": [_entry(it) for index, it in enumerate(members) if index % 4 != 3]}


def _entry(model: Relation) -> dict[str, object]:
    key, *others = model.columns
    return {
        "name": model.name,
        "description": f"Facts about each {model.entity}.",
        "config": {"tags": [model.entity]},
        "columns": [{"name": key.name, "data_tests": ["not_null"]}, *(_column(it) for it in others if it.description)],
    }


def _column(column: Column) -> dict[str, object]:
    tags = {"config": {"tags": list(column.tags)}} if column.tags else {}
    return {"name": column.name, "description": column.description, **tags}
