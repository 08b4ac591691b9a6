import pytest
from harness import Project

FILES = {
    "models/orders.sql": "select 1 as customer_id, 2 as order_amount, 3 as order_description, 4 as net_quantity",
    "models/largest.sql": """
        select max(customer_id) as cust_id, max(order_amount) as orderAmt, max(order_description) as order_desc,
            max(net_quantity) as "net_qty %"
        from {{ ref('orders') }}
    """,
    "models/schema.yml": """
        models:
          - name: orders
            columns:
              - {name: customer_id, description: Who ordered.}
              - {name: order_amount, description: What it cost.}
              - {name: order_description, description: What was ordered.}
              - {name: net_quantity, description: How many were kept.}
          - name: largest
    """,
}


@pytest.fixture(scope="module")
def refactored(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("matchers"), FILES)
    project.refactor()
    return project


@pytest.fixture
def project(refactored, tmp_path):
    return refactored.copy(tmp_path / "project")


def test_abbreviations_match_once_the_plugin_is_installed(project, installed):
    project.refactor("--check")
    assert not project.description("largest.cust_id")
    project.refactor(env={"PYTHONPATH": installed["abbreviations"]})
    assert {name.lower(): column.get("description") for name, column in project.columns("largest").items()} == {
        "cust_id": "Who ordered.",
        "orderamt": "What it cost.",
        "order_desc": None,
        "net_qty %": None,
    }


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import not_there", "No module named 'not_there'"),
        ("@hookimpl\ndef osmo_match(name): raise ValueError('no list')", "ValueError: no list"),
        ("@hookimpl\ndef osmo_match(name): yield 1 / 0", "ZeroDivisionError"),
        ("@hookimpl\ndef osmo_match(nmae): return []", "nmae"),
        ("@hookimpl\ndef osmo_draft(request): return 7", "TypeError"),
    ],
)
def test_a_failing_plugin_is_named_and_nothing_is_written(project, tmp_path, code, cause):
    Project(tmp_path / "site").write(
        {
            "house.py": f"from osmo.plugins import hookimpl\n{code}\n",
            "house-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: house\nVersion: 1\n",
            "house-1.dist-info/entry_points.txt": "[osmo]\nhouse-names = house\n",
        }
    )
    project.write({"models/schema.yml": FILES["models/schema.yml"]})
    before = project.schemas()
    flags = ["--synthesize"] * ("osmo_draft" in code)
    done = project.refactor(*flags, env={"PYTHONPATH": str(tmp_path / "site")}, status=2)
    assert "The plugin 'house-names' failed" in done.err
    assert cause in done.err
    assert project.schemas() == before
