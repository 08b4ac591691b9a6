"""Drive the `osmo` command on throw-away dbt projects, with real dbt, DuckDB and git."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import duckdb
import pytest
import yaml

BIN = Path(sys.executable).parent
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith(("DBT_", "GIT_", "GITHUB_"))},
    "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
    "DO_NOT_TRACK": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{role}_NAME": "tests" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "tests@example.com" for role in ("AUTHOR", "COMMITTER")},
}
posix_only = pytest.mark.skipif(os.name == "nt", reason="this needs a POSIX shell, signals or file modes")
IGNORED = "target/\nlogs/\n*.duckdb\n.user.yml\n"


class SchemaFiles:
    """Reads what the schema files say. A subclass has `write`, `text` and `schemas`."""

    def replace(self, name, old, new):
        assert old in self.text(name)
        self.write({name: self.text(name).replace(old, new, 1).encode()})

    def find(self, name):
        """The file and the entry of a model, seed, snapshot or source table; (None, {}) if it has none."""
        for path, body in self.schemas().items():
            data = yaml.safe_load(body) or {}
            tables = [table for source in data.get("sources", []) for table in source.get("tables", [])]
            for entry in (*data.get("models", []), *data.get("seeds", []), *data.get("snapshots", []), *tables):
                if entry["name"] == name:
                    return path, entry
        return None, {}

    def columns(self, name):
        return {column["name"]: column for column in self.find(name)[1].get("columns", []) if "name" in column}

    def column(self, dotted):
        name, _, column = dotted.partition(".")
        return self.columns(name)[column]

    def description(self, dotted):
        return self.column(dotted).get("description")

    def tags(self, dotted):
        column = self.column(dotted)
        return {*column.get("tags", []), *column.get("config", {}).get("tags", [])}

    def meta(self, dotted):
        column = self.column(dotted)
        return column.get("meta", {}) | column.get("config", {}).get("meta", {})


class Project(SchemaFiles):
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, files, *, name="shop", config="", tables="", output=None, repository=True):
        """`config` is added to dbt_project.yml; `tables` is SQL to run first, with a schema `raw` at hand."""
        project = cls(root)
        output = output or {"type": "duckdb", "path": "warehouse.duckdb"}
        project.write(
            {
                "dbt_project.yml": f"name: {name}\nprofile: {name}\n{dedent(config)}",
                "profiles.yml": yaml.safe_dump({name: {"target": "dev", "outputs": {"dev": output}}}),
                ".gitignore": IGNORED,
                **files,
            }
        )
        if tables:
            project.sql(f"create schema if not exists raw; {tables}", output["path"])
        if repository:
            project.run("git", "init", "-q", "-b", "main")
            project.commit()
        return project

    def copy(self, root):
        """A copy whose artifacts are as fresh as the original's, which saves a test the wait for dbt."""
        shutil.copytree(self.root, root, symlinks=True, dirs_exist_ok=True)
        return type(self)(root)

    def write(self, files):
        """Text is dedented, bytes stay as they are, and None deletes."""
        for name, body in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if body is None:
                path.unlink()
            else:
                path.write_bytes(body if isinstance(body, bytes) else dedent(body).lstrip("\n").encode())

    def text(self, name):
        return (self.root / name).read_bytes().decode()

    def sql(self, statement, database="warehouse.duckdb"):
        with duckdb.connect(str(self.root / database)) as connection:
            connection.execute(statement)

    def run(self, *command, status=0, env=None, cwd=".", stdin=b""):
        """`status=None` takes any exit code. The result has `out`, `err` and both as `said`."""
        done = subprocess.run(
            [str(part) for part in command],
            cwd=self.root / cwd,
            env=ENVIRONMENT | (env or {}),
            input=stdin,
            capture_output=True,
            timeout=240,
            check=False,
        )
        done.out, done.err = done.stdout.decode(), done.stderr.decode()
        done.said = done.out + done.err
        assert status in (None, done.returncode), f"{command} ended {done.returncode}:\n{done.said[-3000:]}"
        assert command[0] != BIN / "osmo" or "Traceback" not in done.err, done.err
        return done

    def branch(self, name="work"):
        self.run("git", "checkout", "-q", "-B", name)

    def commit(self):
        self.run("git", "add", "-A")
        self.run("git", "commit", "-q", "--allow-empty", "-m", "step")

    def dbt(self, *arguments, **options):
        return self.run("dbt", *arguments, **options)

    def osmo(self, *arguments, **options):
        return self.run(BIN / "osmo", *arguments, **options)

    def refactor(self, *arguments, **options):
        """Offline, which is several times quicker; `refactor_online` asks the warehouse."""
        return self.osmo("yaml", "refactor", "--offline", *arguments, **options)

    def refactor_online(self, *arguments, **options):
        return self.osmo("yaml", "refactor", *arguments, **options)

    def manifest(self):
        self.dbt("parse", "--no-partial-parse")
        return json.loads(self.text("target/manifest.json"))

    def schemas(self):
        """The bytes of each schema file, by path."""
        paths = (path.relative_to(self.root) for path in sorted(self.root.rglob("*.y*ml")))
        return {
            path.as_posix(): (self.root / path).read_bytes()
            for path in paths
            if len(path.parts) > 1 and path.parts[0] not in ("target", "dbt_packages") and path.parts[0][0] != "."
        }
