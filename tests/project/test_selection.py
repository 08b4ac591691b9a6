import re

import pytest

MARTS = {"starred", "keyed", "report"}


@pytest.fixture(scope="module")
def project(built, tmp_path_factory):
    return built.copy(tmp_path_factory.mktemp("selection"))


def selected(project, *arguments, **options):
    """Every node has something to gain, so the diff names all that were selected."""
    diff = project.refactor("--dry-run", *arguments, **options).out
    return set(re.findall(r"^\+  - name: (\w+)", diff, re.MULTILINE)) | ({"orders"} if "placed_at" in diff else set())


@pytest.mark.parametrize(
    ("arguments", "nodes"),
    [
        (["keyed"], {"keyed"}),
        (["keyed+"], {"keyed", "report"}),
        (["+keyed"], {"keyed", "stg_orders", "orders"}),
        (["1+report", "source:raw+1"], {"keyed", "report", "orders", "stg_orders"}),
        (["tag:daily", "source:raw.orders"], {"starred", "orders"}),
        (["-s", "keyed", "report"], {"keyed", "report"}),
        (["-s", "keyed stg_*"], {"keyed", "stg_orders"}),
        (["marts,+keyed"], {"keyed"}),
        (["models/marts/keyed.sql+", "dbt_project.yml"], {"keyed", "report"}),
        (["path:models/marts/**.sql"], MARTS),
        (["-s", "marts", "--exclude", "keyed", "report"], {"starred"}),
        (["--exclude=keyed", "models/marts"], {"starred", "report"}),
        (["--fqn", "marts"], MARTS),
        (["config.materialized:view,@keyed"], {"keyed", "report", "stg_orders"}),
    ],
)
def test_selectors(project, arguments, nodes):
    assert selected(project, *arguments) == nodes


def test_paths_are_read_from_the_current_folder(project):
    assert selected(project, ".", "../staging/stg_orders.sql", cwd="models/marts") == {*MARTS, "stg_orders"}


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["stg_ordres+"], "Did you mean 'stg_orders'?"),
        (["tag:dayly"], "Did you mean 'daily'?"),
        (["source:raw.order"], "Did you mean 'raw.orders'?"),
        (["--fqn", "mart"], "Did you mean 'marts'?"),
        (["keyed,", "report"], "an empty part"),
    ],
)
def test_what_matches_nothing_is_an_error(project, arguments, hint):
    assert hint in project.refactor(*arguments, status=2).err
