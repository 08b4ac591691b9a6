"""What crosses from one project to another, and what is left alone."""

import json
import os
import shutil

from harness import Project

# What dbt-loom and dbt Mesh do: give dbt a stub for each public model of another project.
PLUGIN = """
    from dbt.plugins.manager import dbt_hook, dbtPlugin
    from dbt.plugins.manifest import ModelNodeArgs, PluginNodes

    class Stubs(dbtPlugin):
        @dbt_hook
        def get_nodes(self):
            nodes = PluginNodes()
            table = {"database": "shared", "schema": "prod", "relation_name": "shared.prod.customers"}
            nodes.add_model(ModelNodeArgs("customers", "core", "customers", access="public", **table))
            return nodes

    plugins = [Stubs]
"""


def everything(project):
    paths = (path for path in project.root.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def test_knowledge_crosses_and_follows_its_origin(analytics, core):
    analytics.refactor("--search-root", "..")
    assert analytics.description("clients.id") == analytics.description("mailing.customer_id") == "Key of a customer."
    assert (analytics.tags("mailing.email"), analytics.meta("mailing.email")) == ({"pii"}, {"steward": "crm"})
    assert analytics.description("mailing.tier") == "Loyalty tier.", "doc() does not resolve in another project"
    assert analytics.description("listing.id") is None, "a name alone is no link"

    core.replace("models/docs.md", "Loyalty tier.", "Gold or silver.")
    core.replace("models/_schema.yml", "Key of a customer.", "The CRM's number.")
    core.replace("models/_schema.yml", "steward: crm", "steward: sales")
    core.commit()
    options = "--project", "../core/target", "--manifest", "target/manifest.json"
    analytics.refactor(*options)
    assert analytics.description("mailing.tier") == analytics.description("clients.tier") == "Gold or silver."
    assert analytics.description("mailing.customer_id") == "The CRM's number."
    assert analytics.meta("mailing.email") == {"steward": "sales"}
    analytics.refactor(*options, "--check")


def test_copies_follow_a_project_that_is_only_a_manifest(top, analytics, core):
    manifest = core.text("target/manifest.json")
    top.write({"core.json": manifest})
    analytics.refactor("--project", "../core.json")
    assert analytics.description("mailing.tier") == "Loyalty tier."
    top.write({"core.json": manifest.replace("Loyalty tier.", "Gold or {{ silver }}.")})
    analytics.refactor("--project", "../core.json")
    assert analytics.description("mailing.tier") == "{% raw %}Gold or {{ silver }}.{% endraw %}"


def test_a_project_with_no_artifacts_is_compiled_and_left_as_it_was(analytics, core):
    for leftover in ("target", "logs"):
        shutil.rmtree(core.root / leftover)
    before = everything(core)
    analytics.refactor("--search-root", "..")
    assert analytics.description("mailing.email") == "Contact address."
    assert everything(core) == before


def test_a_project_that_dbt_refuses_is_named_and_hinders_no_other(analytics, core):
    core.write({"profiles.yml": "{}"})
    assert "core is read from its last manifest" in analytics.osmo("graph", "links", "--project", "../core").err
    again = analytics.osmo("impact", "customers.email", "--project", "../core")
    assert "mailing" in again.out and "last manifest" in again.err
    assert "Parsing" not in again.err

    shutil.rmtree(core.root / "target")
    done = analytics.osmo("lineage", "mailing.email", "--project", "../core")
    assert "core.clients.email" in done.out and "core is read from the ref and source calls" in done.err
    assert "../core is left out" in analytics.refactor("--project", "../core").err


def test_above_the_projects_all_are_written_upstream_first(top, analytics, core):
    assert "--search-root" in top.refactor(status=2).err
    core.write({"models/products.sql": "select 1 as id, 2 as price"})
    said = top.refactor("--search-root", ".").out
    assert said.index("core: ") < said.index("analytics: ")
    assert "price" in core.columns("products")
    assert analytics.description("mailing.email") == "Contact address."
    top.refactor("--search-root", ".", "--check")
    assert not (top.root / ".osmo_cache").exists()


def test_a_name_in_two_projects_means_the_near_one_or_must_be_told_apart(top, core):
    top.write({"rival.json": core.text("target/manifest.json").replace("core", "rival")})
    answer = core.osmo("lineage", "products", "--project", "../rival.json", "--format", "json").out
    assert json.loads(answer)["subject"]["id"] == "model.core.products"
    said = top.osmo("impact", "products", "--project", "core", "--project", "rival.json", status=2).err
    assert "model.core.products or model.rival.products" in said


def test_a_stub_resolves_to_the_real_model(top):
    files = {"models/letters.sql": "select email from {{ ref('core', 'customers') }}", "../lib/dbt_stubs.py": PLUGIN}
    post = Project.create(top.root / "post", files, name="post")
    env = {"PYTHONPATH": os.pathsep.join(filter(None, (str(top.root / "lib"), os.environ.get("PYTHONPATH"))))}
    post.dbt("parse", env=env)
    for options in ((), ("--project", "../core")):
        answer = json.loads(post.osmo("graph", "links", "--format", "json", *options, env=env).out)
        assert (answer["declared"], answer["inferred"], answer["cross_project"]) == (1, 0, 1)
    post.refactor("--project", "../core", env=env)
    assert (post.description("letters.email"), post.tags("letters.email")) == ("Contact address.", {"pii"})
    assert "letters.email [in post]" in top.osmo("lineage", "customers.email", "--search-root", ".", env=env).out


def test_nothing_loops_on_a_stitched_cycle(top, analytics, core):
    core.write(
        {
            "models/_sources.yml": "sources: [{name: analytics, tables: [{name: mailing}]}]",
            "models/customers.sql": "select customer_id as id, email, tier from {{ source('analytics', 'mailing') }}",
        }
    )
    (circle,) = json.loads(top.osmo("graph", "cycles", "--format", "json").out)["cycles"]
    assert {stop["name"] for stop in circle} == {"customers", "core.clients", "mailing", "analytics.mailing"}
    for column, other in (("customers.email", "mailing.email"), ("mailing.email", "customers.email")):
        for direction in ("--upstream", "--downstream"):
            assert f" {other}" in top.osmo("lineage", column, direction).out
    assert "4 nodes" in top.osmo("graph", "critical-path").out
    top.osmo("graph", "export", "--columns")
    assert {len(found) for node, found in _ancestors(top).items() if "mailing" in node} == {3}
    top.refactor("--search-root", ".")
    top.refactor("--search-root", ".", "--check")


def test_a_sensitive_tag_goes_all_the_way_round_a_cycle(top, analytics, core):
    core.write(
        {
            "models/_sources.yml": "sources: [{name: analytics, tables: [{name: mailing}]}]",
            "models/customers.sql": """
                select customer_id as id, 'a' as email, md5(email) as tier from {{ source('analytics', 'mailing') }}
            """,
        }
    )
    top.refactor("--search-root", ".")
    assert core.tags("customers.tier") == analytics.tags("mailing.tier") == {"pii"}
    top.refactor("--search-root", ".", "--check")


def _ancestors(project):
    return json.loads(project.text("graphify-out/lineage.json"))["ancestors"]


def test_a_read_only_file_in_one_project_stops_the_writing_of_all(top, analytics, core):
    core.write({"models/products.sql": "select 1 as id, 2 as price"})
    before = core.schemas(), analytics.schemas()
    (analytics.root / "models/_sources.yml").chmod(0o444)
    assert "Nothing was written" in top.refactor("--search-root", ".", status=2).err
    assert (core.schemas(), analytics.schemas()) == before


def test_diff_schema_covers_every_project(top, analytics, core):
    core.write({"models/products.sql": "select 1 as id, 2 as price"})
    found = json.loads(top.osmo("diff", "schema", "--offline", "--search-root", ".", "--format", "json", status=1).out)
    assert {"price", "customer_id"} <= {one["column"] for one in found}
