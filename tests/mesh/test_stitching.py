"""Which sources are linked to which producers."""

import json

import pytest

SEAM = ("model.core.customers", "source.analytics.core.clients")
OWN = ("model.analytics.listing", "source.analytics.own.listing")
FORCED = ("model.core.products", "source.analytics.elsewhere.products")


def links(project, *options):
    done = project.osmo("graph", "links", "--format", "json", *options)
    answer = json.loads(done.out)
    return answer | {"edges": {(link["source"], link["target"]) for link in answer["links"]}, "err": done.err}


def derive(core, name="core", **customers):
    """A copy of core's manifest, outside its folder."""
    manifest = json.loads(core.text("target/manifest.json").replace("model.core.", f"model.{name}."))
    manifest["metadata"]["project_name"] = name
    for node in manifest["nodes"].values():
        node["package_name"] = name
    manifest["nodes"][f"model.{name}.customers"] |= customers
    core.write({f"../{name}.json": json.dumps(manifest)})
    return f"../{name}.json"


@pytest.mark.parametrize(
    "options",
    [
        ("--project", "../core"),
        ("--project", "../core/target"),
        ("--project", "../core/target/manifest.json"),
        ("--search-root", "..", "--project", "../core", "--project", "."),
    ],
)
def test_ways_to_name_a_project(analytics, options):
    answer = links(analytics, *options)
    assert answer["edges"] == {SEAM, OWN}
    assert (answer["declared"], answer["inferred"], answer["cross_project"], answer["err"]) == (2, 2, 1, "")


def test_projects_in_the_settings_hold_from_above_too(top, analytics):
    analytics.write({"osmo.yml": "projects: [../core]"})
    assert links(analytics)["edges"] == links(top, "--project", "analytics")["edges"] == {SEAM, OWN}


def test_scope_and_no_stitch(analytics):
    assert links(analytics, "--project", "../core", "--stitch-scope", "cross")["edges"] == {SEAM}
    assert links(analytics, "--project", "../core", "--no-stitch")["edges"] == set()


@pytest.mark.parametrize(
    "relation", ["`Shared.Core.Customers`", "[shared].[core].[customers]", "SHARED.CORE.CUSTOMERS"]
)
def test_the_relation_name_decides_whatever_its_quoting(analytics, core, relation):
    assert SEAM in links(analytics, "--project", derive(core, relation_name=relation, schema="other"))["edges"]


def test_near_misses_are_shown_and_not_linked(analytics, core):
    said = analytics.osmo("graph", "links", "--project", derive(core, relation_name="prod.core.customers")).out
    assert "source.analytics.core.clients  shared.core.customers" in said
    assert "near miss: model.core.customers  prod.core.customers  (another database)" in said
    assert "near miss: model.core.products  shared.core.products  (another schema)" in said
    said = analytics.osmo(
        "graph", "links", "--project", derive(core, relation_name="shared.core.customer", name="c")
    ).out
    assert "shared.core.customer  (another identifier)" in said


def test_two_producers_give_a_warning_until_a_link_chooses(analytics, core):
    options = "--project", "../core", "--project", derive(core, "rival")
    answer = links(analytics, *options)
    assert answer["edges"] == {OWN}
    assert "model.core.customers and model.rival.customers" in answer["err"]
    analytics.write({"osmo.yml": "links: [{from: core.customers, to: clients}]"})
    answer = links(analytics, *options)
    assert (answer["edges"], answer["err"]) == ({SEAM, OWN}, "")


def test_links_force_and_remove_edges_for_whoever_reads_the_project(analytics, core):
    settings = f"""
        links:
          - {{from: core.products, to: analytics.elsewhere.products}}
          - {{from: {SEAM[0]}, to: {SEAM[1]}, remove: true}}
    """
    analytics.write({"osmo.yml": settings})
    assert links(analytics, "--project", "../core")["edges"] == {FORCED, OWN}
    assert links(analytics, "--project", "../core", "--no-stitch")["edges"] == {FORCED}
    assert links(core, "--project", "../analytics")["edges"] == {FORCED, OWN}


def test_links_that_cannot_be_followed_are_told(analytics):
    settings = """
        links:
          - {from: products, to: mailing}
          - {from: model.absent.listing, to: mailing}
          - {from: clients, to: mailing, remove: true}
    """
    analytics.write({"osmo.yml": settings})
    answer = links(analytics, "--project", "../core")
    assert answer["edges"] == {SEAM, OWN}
    for words in ("'products' could be", "'model.absent.listing' matches no node", "is declared in dbt"):
        assert words in answer["err"]


@pytest.mark.parametrize("name", ["dbt-multidocs.yml", "config.json"])
def test_a_multidocs_config(top, name):
    config = {
        "title": "Warehouse",
        "out": "site/lineage.html",
        "projects": ["../core", {"path": "../analytics/target", "label": "BI", "id": "bi"}],
        "layers": ["core|raw"],
        "links": [{"from": FORCED[0], "to": FORCED[1]}, {"from": OWN[0], "to": OWN[1], "suppress": True}],
        "titel": "x",
    }
    top.write({f"conf/{name}": json.dumps(config, indent="\t" if name.endswith("json") else None)})
    answer = links(top, "--config", f"conf/{name}")
    assert answer["edges"] == {SEAM, FORCED}
    assert "Did you mean 'title'?" in answer["err"]
    top.write({f"conf/{name}": '{"projects": [{"label": "BI"}]}'})
    assert "path" in top.osmo("graph", "links", "--config", f"conf/{name}", status=2).err


def test_drift_from_the_producer(analytics):
    declared = "identifier: customers\n        columns: [{name: id, data_type: date}, {name: phone}, {name: EMAIL}]"
    analytics.replace("models/_sources.yml", "identifier: customers", declared)
    options = "--project", "../core", "--manifest", "target/manifest.json"
    assert [one["column"] for one in links(analytics, *options)["drift"]] == ["id", "phone"]
    said = analytics.refactor(*options).out
    assert "core.clients.phone is declared, but customers has no such column" in said
    assert "core.clients.id is declared as date, but customers has it as integer" in said


def test_a_search_passes_over_what_is_no_project_and_names_what_is_broken(top, analytics, core):
    project = "name: hidden\nprofile: none"
    core.write({"../tools/dbt_project.yml": "name: tools\npackages-install-path: vendor\n: ["})
    top.write({f"{folder}/dbt_project.yml": project for folder in (".git/a", "env/lib", "node_modules/a")})
    top.write({"env/pyvenv.cfg": "", "twin/dbt_project.yml": "name: core"})
    (top.root / "loop").symlink_to("loop")
    (top.root / "again").symlink_to(".")
    answer = links(analytics, "--search-root", "..")
    assert answer["projects"] == ["analytics", "core"]
    assert [line.partition(":")[0] for line in answer["err"].splitlines()] == [
        "../tools is left out",
        "../twin is left out",
    ]


def test_a_manifest_of_the_project_itself_does_not_replace_it(core):
    done = core.refactor("--project", derive(core))
    assert "has the same name" in done.err


def test_a_path_that_is_no_project_is_an_error(analytics):
    assert "is not a dbt project" in analytics.osmo("graph", "links", "--project", "models", status=2).err
    assert "damaged" in analytics.osmo("graph", "links", "--project", "profiles.yml", status=2).err
