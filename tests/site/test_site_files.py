"""What `osmo docs build` writes, and what it leaves alone."""

import base64
import gzip
import http.client
import json
import re
import shutil
import subprocess
import zlib

import jsonschema
import pytest
import site_projects
from harness import BIN, ENVIRONMENT, Project
from site_projects import ENV, REGION, build_oddities

from osmo.site.results import error_text
from osmo.workspace.remote import file_url


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def readable(folder):
    """All that the site's data says, with its chunks unpacked."""
    return "\n".join(
        (zlib.decompress(base64.b64decode(body.split(b'"')[3])) if name.startswith("data/") else body).decode()
        for name, body in files(folder).items()
        if not name.startswith("assets/")
    )


def api(project, name):
    return json.loads(project.text(f"site/api/v1/{name}.json"))


@pytest.fixture(scope="module")
def bakery(tmp_path_factory):
    project = site_projects.bakery(tmp_path_factory.mktemp("bakery"))
    project.osmo("docs", "build", "--out", "site", env=ENV)
    return project


@pytest.fixture
def odd(tmp_path):
    return site_projects.oddities(tmp_path)


def test_each_api_file_fits_the_schema_that_it_names(bakery):
    paths = [path for path in (bakery.root / "site/api").rglob("*.json") if path.parent.name != "schema"]
    assert len(paths) == 4 + len(api(bakery, "index")["nodes"])
    for path in paths:
        document = json.loads(path.read_bytes())
        jsonschema.validate(document, json.loads((path.parent / document["$schema"]).read_bytes()))


def test_the_api_has_kinds_origins_and_results(bakery):
    email = api(bakery, "nodes/model.bakery.customers")["columns"][1]
    assert email["description"] == "Where receipts go."
    assert email["origin"] == {"node": "source.bakery.raw.people", "column": "email", "way": "same"}
    assert api(bakery, "column-lineage")["edges"]["model.bakery.orders.euros"] == [
        {"node": "source.bakery.raw.sales", "column": "cents", "kind": "derived"}
    ]
    assert api(bakery, "nodes/model.bakery.orders")["filters"] == {"source.bakery.raw.sales": ["cents"]}
    assert api(bakery, "health")["testResults"]["summary"]["fail"] == 1
    assert all(
        (bakery.root / "site" / link).is_file() for link in re.findall(r"\]\((.*?)\)", bakery.text("site/llms.txt"))
    )


def test_the_shell_is_small(bakery):
    shell = [bakery.text(f"site/{name}") for name in ("index.html", "assets/app.js", "assets/app.css")]
    assert sum(len(gzip.compress(text.encode())) for text in shell) < 200_000
    assert "preact" in bakery.text("site/assets/LICENSES.txt")


def test_no_environment_value_is_published(bakery):
    assert REGION in bakery.text("target/manifest.json")
    assert REGION not in readable(bakery.root / "site")


def test_no_environment_value_is_exported(bakery, tmp_path):
    bakery.osmo("graph", "export", "--columns", "--out", tmp_path, env=ENV)
    assert "For *****." in (tmp_path / "GRAPH_REPORT.md").read_text()
    assert [name for name, body in files(tmp_path).items() if REGION.encode() in body] == []


def test_a_test_on_a_model_is_shown_at_the_column_that_it_names(bakery):
    assert api(bakery, "nodes/model.bakery.inlines")["columns"][0]["tests"] == ["not_null"]


def test_compiled_code_is_withheld_even_where_the_value_is_not_known(bakery, tmp_path):
    bakery.osmo("docs", "build", "--manifest", "target/manifest.json", "--out", tmp_path)
    for name in ("tagged", "inlines", "by_var", "customers"):
        assert REGION not in (tmp_path / f"api/v1/nodes/model.bakery.{name}.json").read_text()


def test_no_sql_leaves_out_code_and_expressions(bakery, tmp_path):
    bakery.osmo("docs", "build", "--no-sql", "--out", tmp_path, env=ENV)
    for code in ("cents / 100", "select id", "endmacro"):
        assert code in readable(bakery.root / "site")
        assert code not in readable(tmp_path)


def test_the_same_input_gives_the_same_bytes_when_osmo_compiles_too(bakery, tmp_path):
    sites = []
    for seed in "12":
        copy = bakery.copy(tmp_path / seed)
        shutil.rmtree(copy.root / ".osmo_cache")
        shutil.rmtree(copy.root / "target")
        copy.osmo("docs", "build", env=ENV | {"PYTHONHASHSEED": seed})
        sites.append(files(copy.root / "target/osmo-docs"))
    assert sites[0] == sites[1] != {}


def test_refactor_leaves_the_site_that_a_build_would(bakery, tmp_path):
    project = bakery.copy(tmp_path)
    project.refactor("--docs-out", "first", env=ENV)
    project.osmo("docs", "build", "--out", "site", env=ENV)
    assert files(tmp_path / "first") == files(tmp_path / "site")
    for _ in range(2):
        shutil.rmtree(tmp_path / "first")
        project.refactor("--docs-out", "first", env=ENV)
        assert files(tmp_path / "first") == files(tmp_path / "site")


def test_any_id_gets_a_file_of_its_own_inside_the_site(odd):
    assert "2 models could not be traced" in build_oddities(odd).out
    urls = {node["id"]: node["node_url"] for node in api(odd, "index")["nodes"]}
    assert len({url.lower() for url in urls.values()}) == 7
    for node, url in urls.items():
        assert re.fullmatch(r"nodes/[\w.~-]{1,200}", url)
        assert json.loads(odd.text(f"site/api/v1/{url}"))["id"] == node
    assert api(odd, "column-lineage")["skipped"] == 2
    assert api(odd, "lineage")["edges"] == [
        {"source": "model.up.base", "target": "model.down.reader", "kind": "declared", "cross_project": True}
    ]


def test_a_rebuild_mends_and_removes_only_its_own_files(odd):
    build_oddities(odd)
    site = odd.root / "site"
    before, unchanged = files(site), (site / "assets/app.js").stat().st_mtime_ns
    chunk = next(name for name in before if name.startswith("data/"))
    ledger = json.loads(before[".osmo-site.json"])
    ledger["files"] |= {"../precious": 1, str(odd.root / "precious"): 1}
    theirs = {"CNAME": b"docs", "api/v1/nodes/notes.txt": b"mine"}
    odd.write({f"site/{name}": body for name, body in theirs.items()})
    odd.write({f"site/{chunk}": b"", "precious": b"1", "site/.osmo-site.json": json.dumps(ledger)})
    build_oddities(odd)
    assert files(site) == before | theirs
    assert (site / "assets/app.js").stat().st_mtime_ns == unchanged
    build_oddities(odd, "--no-api")
    assert [name for name in files(site) if name.startswith("api/")] == ["api/v1/nodes/notes.txt"]
    assert odd.text("precious") == "1"


def test_a_site_of_which_no_data_file_stays_is_rebuilt(odd):
    earlier = {"index.html": 1, "data/index.0123456789ab.js": 1}
    odd.write({f"site/{name}": b"1" for name in earlier} | {"site/.osmo-site.json": json.dumps({"files": earlier})})
    build_oddities(odd)
    assert "data/index.0123456789ab.js" not in files(odd.root / "site")
    assert "model.down.reader" in readable(odd.root / "site")


def test_a_foreign_folder_is_refused(odd):
    odd.write({"site/index.html": b"mine"})
    assert "osmo did not write" in build_oddities(odd, status=2).err
    assert files(odd.root / "site") == {"index.html": b"mine"}


def test_nothing_is_written_through_a_link(odd):
    build_oddities(odd)
    shutil.rmtree(odd.root / "site/data")
    (odd.root / "site/data").symlink_to(odd.root / "up")
    assert "is a link" in build_oddities(odd, status=2).err
    assert list(files(odd.root / "up")) == ["manifest.json"]


def test_versions_stand_side_by_side(odd):
    for label in ("v1", "v2", "v1"):
        build_oddities(odd, "--version-label", label)
    assert [version["version"] for version in json.loads(odd.text("site/versions.json"))] == ["v2", "v1"]
    assert odd.text("site/v1/api/v1/index.json") == odd.text("site/v2/api/v1/index.json")
    assert "--version-label" in build_oddities(odd, status=2).err
    assert "cannot name" in build_oddities(odd, "--version-label", "../v3", status=2).err


def test_serve_gives_the_site_and_nothing_else(odd):
    assert "site holds no site" in odd.osmo("docs", "serve", "--no-build", "--out", "site", status=2).err
    build_oddities(odd)
    (odd.root / "site/outside").symlink_to(odd.root / "up/manifest.json")
    command = [BIN / "osmo", "docs", "serve", "--no-build", "--out", "site", "--port", "0"]
    with subprocess.Popen(command, cwd=odd.root, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:

        def status(path, **headers):
            connection = http.client.HTTPConnection(address, timeout=20)
            connection.request("GET", path, headers=headers)
            return connection.getresponse().status

        try:
            address = re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0]
            assert [status(path) for path in ("/", "/api/v1/index.json")] == [200, 200]
            assert {status(path) for path in ("/../up/manifest.json", "/outside", "/data/")} == {404}
            assert status("/", Host="docs.example.com") == 403
        finally:
            server.terminate()


def test_a_foreign_file_where_a_folder_belongs_is_named(odd):
    build_oddities(odd, "--no-api")
    odd.write({"site/api": "Mine."})
    assert "api is in the site's way" in build_oddities(odd, status=2).err


def test_serve_finds_the_default_folder(bakery):
    bakery.osmo("docs", "build", env=ENV)
    command = [BIN / "osmo", "docs", "serve", "--no-build", "--port", "0"]
    with subprocess.Popen(command, cwd=bakery.root / "models", env=ENVIRONMENT, stdout=subprocess.PIPE) as server:
        said = server.stdout.readline()
        server.terminate()
    assert said.startswith(b"Serving")


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("git@github.com:acme/shop.git", "https://github.com/acme/shop/blob/main/dbt%20here/{path}#L{line}"),
        ("git@github.com-work:acme/shop", "https://github.com/acme/shop/blob/main/"),
        ("https://me:p@ss@gitlab.acme.io/a/b/shop.git/", "https://gitlab.acme.io/a/b/shop/-/blob/main/"),
        ("ssh://git@gitlab.acme.io:2222/a/shop.git", "https://gitlab.acme.io/a/shop/-/blob/main/"),
        ("https://me@bitbucket.org/acme/shop.git", "https://bitbucket.org/acme/shop/src/main/"),
        ("git@github:acme/shop.git", ""),
        ("https://git.acme.io/shop.git", ""),
        ("/srv/github/shop.git", ""),
    ],
)
def test_a_remote_gives_the_address_of_a_file_without_its_login(tmp_path, remote, address):
    project = Project.create(tmp_path, {"dbt here/empty": ""})
    project.run("git", "remote", "add", "origin", remote)
    found = file_url(tmp_path / "dbt here")
    assert found.startswith(address) and bool(found) == bool(address)


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ('Database Error in model a (a.sql)\n  column "tax" does not exist\n  LINE 3', 'column "tax" does not exist'),
        ('Database Error in model a (a.sql)\n  invalid input syntax for type integer: "ann"', "dbt's log has"),
        ("Database Error in model a (a.sql)\n  Numeric value 'invalid identifier ann' is not recognized", "dbt's log"),
        ("could not connect as ann", "dbt's log has"),
    ],
)
def test_an_error_is_quoted_only_if_it_is_about_code(message, shown):
    assert shown in error_text(message, may_quote_code=True)
    assert "ann" not in error_text(message, may_quote_code=True)
    assert "tax" not in error_text(message, may_quote_code=False)
