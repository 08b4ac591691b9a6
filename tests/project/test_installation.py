"""Finding dbt's interpreter, version and errors, for the ways in which dbt is installed."""

import pytest
from harness import posix_only

from osmo.dbt.errors import error_in
from osmo.dbt.installation import Installation


@posix_only
@pytest.mark.parametrize(
    ("command", "library", "distribution", "line"),
    [
        ("venv/bin/dbt", "venv/lib/python3.11/site-packages", "dbt_core-1.9.4", (1, 9)),
        ("elsewhere/dbt", "venv/lib/python3.11/site-packages", "dbt_core-1.12.0", (1, 12)),
        ("user/bin/dbt", "user/lib/python3.11/site-packages", "dbt_core-1.10.2", (1, 10)),
        ("venv/bin/dbt", "venv/Lib/site-packages", "dbt_core-1.11.0", (1, 11)),
        ("venv/bin/dbt", "venv/lib/python3.11/site-packages", "dbt-2.0.9", (2, 0)),
        ("venv/bin/dbt", "venv/lib/python3.11/site-packages", "dbt-1.0.0.40.21", ()),
    ],
)
def test_the_version_is_found_without_starting_dbt(tmp_path, monkeypatch, command, library, distribution, line):
    (tmp_path / library / f"{distribution}.dist-info").mkdir(parents=True)
    (script := tmp_path / command).parent.mkdir(parents=True, exist_ok=True)
    script.write_text(f"#!{tmp_path}/venv/bin/python\n")
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(script.parent))
    assert (Installation().python, Installation().line) == (f"{tmp_path}/venv/bin/python", line)


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        (
            "12:00:01  Running with dbt=1.11\n12:00:02  Encountered an error:\nParsing Error\n  in errors.yml",
            "Parsing Error in errors.yml",
        ),
        (
            "Traceback (most recent call last):\n  File 'dbt/errors.py'\nModuleNotFoundError: No module named 'agate'",
            "ModuleNotFoundError: No module named 'agate'",
        ),
        ("dbt: line 3: docker: command not found\n", "dbt: line 3: docker: command not found"),
        (
            "Finished 'parse' with 2 errors\n=== Errors and Warnings ===\n[warning] [Old (dbt1700)]: No error.\n"
            "[error] [NotFound (dbt1048)]: Ref 'a' not found\n  --> models/b.sql:1:9\n   0: <unknown>\n"
            "[error] [NotFound (dbt1048)]: Ref 'c' not found\n",
            "Ref 'a' not found (models/b.sql:1:9) (and 1 more)",
        ),
        ("error: dbt1005: Found duplicate model 'a'\n", "Found duplicate model 'a'"),
    ],
)
def test_the_cause_is_found_in_what_dbt_printed(printed, cause):
    assert " ".join(error_in(printed).split()) == cause
