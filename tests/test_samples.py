"""The sample projects build, and show what they are there to show."""

import shutil
from pathlib import Path

import pytest
from harness import Project

SAMPLES = Path(__file__).parents[1] / "sample_projects"
LEFTOVERS = shutil.ignore_patterns("target", "logs", "*.duckdb*", ".osmo_cache")


def built(folder):
    project = Project(folder)
    assert "deprecat" not in project.dbt("build", "--warn-error").said.lower()
    return project


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = built(shutil.copytree(SAMPLES / "shop", tmp_path_factory.mktemp("samples") / "shop", ignore=LEFTOVERS))
    project.refactor_online()
    return project


@pytest.mark.parametrize(
    ("column", "description"),
    [
        ("ad_audience.market", "The delivery country, as an ISO 3166 code."),
        ("customers.newsletter_status", "Whether the customer takes the newsletter."),
        ("order_lines.id", "Identifies a line of an order."),
        ("order_lines.name", "The product's title in the catalogue."),
        ("order_lines.customer_name", "The name that the customer gave at sign-up."),
        ("order_lines.status", '{{ doc("order_status") }}'),
        ("order_lines.line_total", None),
        ("ad_audience.email_hash", None),
    ],
)
def test_the_shop_inherits_along_its_sql(shop, column, description):
    assert shop.description(column) == description


def test_pii_reaches_a_hash_but_not_a_namesake(shop):
    assert shop.tags("ad_audience.email_hash") == {"pii"}
    assert not shop.tags("order_lines.name")


def test_the_demo_only_adds_lines_to_one_file(shop):
    before = Project(SAMPLES / "shop").schemas()
    changed = [path for path, body in shop.schemas().items() if body != before[path]]
    assert changed == ["models/marts/_marts.yml"]
    remaining = iter(shop.schemas()[changed[0]].splitlines())
    assert all(line in remaining for line in before[changed[0]].splitlines())


def test_the_mesh_builds_in_order(tmp_path):
    mesh = shutil.copytree(SAMPLES / "mesh", tmp_path / "mesh", ignore=LEFTOVERS)
    for name in ("core", "finance", "marketing"):
        built(mesh / name)
