import json
import os
import shutil

import pytest
from harness import Project


def changes(project, *arguments, **options):
    branch = json.loads(project.osmo("impact", "--base", "main", "--format", "json", *arguments, **options).out)
    return {".".join(filter(None, (one["model"], one["column"]))): one for one in branch["changes"]}


def kinds(found):
    return {name: one["change"] for name, one in found.items()}


def broken(change):
    return {f"{one['project']}: {one['name']}" for one in change["breaks"]}


def test_columns_that_were_renamed_removed_redefined_and_added(core):
    sql = "select id, email as address, age, age + 2 as next_age, 1 as one from {{ ref('people') }}"
    core.write({"models/staged.sql": sql})
    core.commit()
    found = changes(core)
    expected = {"address": "renamed", "city": "removed", "next_age": "redefined", "one": "added"}
    assert kinds(found) == {f"staged.{name}": kind for name, kind in expected.items()}
    renamed = found["staged.address"]
    assert (renamed["was"], renamed["also_in"][:1]) == ("email", ["customers"])
    assert broken(renamed) == {"mail: audience", "core: not_null on customers.email"}
    assert (renamed["reaches"], renamed["exposures"]) == (["sent"], ["newsletter"])
    assert broken(found["staged.city"]) == {"core: cities"}
    assert found["staged.next_age"]["reaches"] == ["customers", "audience", "sent"]
    text = core.osmo("impact", "--base", "main").out
    assert "  staged.email: renamed to address\n    Breaks audience in mail, test not_null on customers.email" in text
    assert "redefined as age + 2, was age + 1" in text


def test_a_rename_that_its_readers_follow_breaks_nothing(core):
    core.replace("models/staged.sql", "city,", "city as town,")
    core.replace("models/cities.sql", "select city,", "select town as city,")
    found = changes(core)
    assert kinds(found) == {"staged.town": "renamed"}
    assert not found["staged.town"]["breaks"]


def test_a_filter_counts_and_a_comment_does_not(core):
    core.replace("models/staged.sql", "select", "-- Who they are\nSELECT")
    core.replace("models/cities.sql", "17", "20")
    assert kinds(changes(core)) == {"cities": "edited"}


def test_plain_edits_wait_for_no_dbt_and_leave_the_checkout_alone(core):
    core.replace("models/staged.sql", "age + 1", "age + 3")
    core.run("git", "add", "models/staged.sql")
    core.replace("models/staged.sql", "age + 3", "age + 4")
    index, sql = (core.root.parent / ".git/index").read_bytes(), core.text("models/staged.sql")
    assert "dbt" not in core.osmo("impact", "--base", "main").err
    assert ((core.root.parent / ".git/index").read_bytes(), core.text("models/staged.sql")) == (index, sql)
    assert core.run("git", "status", "--short").out == "MM models/staged.sql\n"


def test_what_the_base_gained_since_is_not_the_branchs(core):
    core.run("git", "switch", "-q", "main")
    core.replace("models/staged.sql", "age + 1", "age + 3")
    core.commit()
    core.run("git", "switch", "-q", "work")
    assert core.osmo("impact", "--base", "main").out.startswith("No model or column differs from main")


def test_models_that_were_added_deleted_and_renamed_with_dbt_and_without(core, tmp_path):
    towns = core.text("models/cities.sql") + " -- By town"
    core.write({"models/legacy.sql": None, "models/cities.sql": None, "models/towns.sql": towns})
    core.write({"models/fresh.sql": "select 1 as id"})
    core.replace("models/staged.sql", "next_age", "age_soon")
    found = changes(core)
    assert kinds(found) == {"legacy": "removed", "towns": "renamed", "fresh": "added", "staged.age_soon": "renamed"}
    assert broken(found["legacy"]) == {"mail: core.legacy"}
    assert found["legacy"]["reaches"] == ["archive"]
    shutil.rmtree(next(core.root.glob(".osmo_cache/cache/*/base")))
    Project(tmp_path).write({"site/sitecustomize.py": "import sys; sys.modules['dbt'] = None"})
    (tmp_path / "site/git").symlink_to(shutil.which("git"))
    site = str(tmp_path / "site")
    hidden = {"PATH": site, "PYTHONPATH": os.pathsep.join(filter(None, (site, os.environ.get("PYTHONPATH"))))}
    assert changes(core, env=hidden) == found


def test_a_project_that_the_base_lacks_is_all_new(core):
    tree = core.run("git", "mktree").out.strip()
    empty = core.run("git", "commit-tree", "-m", "empty", tree).out.strip()
    core.run("git", "reset", "-q", "--soft", empty)
    core.run("git", "branch", "-qf", "main", empty)
    assert set(kinds(changes(core)).values()) == {"added"}
    assert "at the base" not in core.refactor("-d", "--format", "markdown", "--base", "main").out
    assert "already at the base" not in core.osmo("check", "--base", "main", status=None).out


@pytest.mark.parametrize("command", [("impact",), ("check",), ("yaml", "refactor", "-d", "--format", "json")])
def test_a_base_that_cannot_be_found(core, command):
    assert "git cannot find '--all'" in core.osmo(*command, "--base=--all", status=2).err


def test_a_shallow_clone_is_told_how_to_deepen(core, tmp_path):
    core.commit()
    core.run("git", "clone", "-q", "--depth=1", "--no-single-branch", core.root.parent.as_uri(), tmp_path / "shallow")
    said = Project(tmp_path / "shallow/core").osmo("impact", "--base", "main", status=2).err
    assert "share no commit" in said and "fetch-depth: 0" in said


def test_a_change_names_the_first_models_that_it_reaches_and_counts_all(core):
    parents = ["cities", *(f"link_{n}" for n in range(59))]
    core.write({f"models/link_{n}.sql": f"select * from {{{{ ref('{parent}') }}}}" for n, parent in enumerate(parents)})
    core.commit()
    core.replace("models/cities.sql", "count(*)", "count(id)")
    (change,) = json.loads(core.osmo("impact", "--base", "HEAD", "--format", "json").out)["changes"]
    assert (change["reaches"], change["reach_count"]) == ([f"link_{n}" for n in range(50)], 60)
    assert "Reaches 60 models: link_0, " in core.osmo("impact", "--base", "HEAD").out


@pytest.mark.parametrize(("age", "expected"), [(17, ["added"]), (20, ["edited", "added"])])
def test_a_filters_value_counts_beside_a_new_column(core, age, expected):
    columns = "city, count(*) as people, max(age) is distinct from 0 as aged"
    core.write(
        {"models/cities.sql": f"select {columns} from {{{{ ref('customers') }}}} where age > {age} group by city"}
    )
    assert [change["change"] for change in changes(core).values()] == expected


def test_an_environment_value_stays_out_of_a_definition(core):
    core.replace("models/legacy.sql", "'old'", "'{{ env_var('ERA') }}'")
    assert changes(core, env={"ERA": "Value-Of-The-Job"})["legacy.era"]["now"] == "'*****'"
