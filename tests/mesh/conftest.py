"""Two repositories that share a warehouse and have never seen each other's manifest."""

import pytest
from harness import Project

CORE = {
    "models/docs.md": "{% docs tier %}Loyalty tier.{% enddocs %}",
    "models/customers.sql": "select 1 as id, 'a' as email, 'b' as tier",
    "models/products.sql": "select 1 as id",
    "models/_schema.yml": """
        models:
          - name: customers
            columns:
              - name: id
                description: Key of a customer.
                data_type: integer
              - name: email
                description: Contact address.
                config: {tags: [pii], meta: {steward: crm}}
              - name: tier
                description: '{{ doc("tier") }}'
          - name: products
            columns:
              - name: id
                description: Key of a product.
    """,
}
ANALYTICS = {
    "models/_sources.yml": """
        sources:
          - name: core
            schema: CORE
            tables:
              - name: clients
                identifier: customers
          - name: elsewhere
            schema: raw
            tables:
              - name: products
          - name: own
            schema: analytics
            tables:
              - name: listing
    """,
    "models/mailing.sql": "select id as customer_id, email, tier from {{ source('core', 'clients') }}",
    "models/listing.sql": "select id from {{ source('elsewhere', 'products') }}",
}


@pytest.fixture(scope="session")
def parsed_mesh(tmp_path_factory):
    top = tmp_path_factory.mktemp("mesh")
    for name, files in (("core", CORE), ("analytics", ANALYTICS)):
        output = {"type": "duckdb", "path": "../shared.duckdb", "schema": name}
        project = Project.create(top / name, files, name=name, output=output)
        project.dbt("parse")
    return Project(top)


@pytest.fixture
def top(parsed_mesh, tmp_path):
    """The folder that holds both projects."""
    return parsed_mesh.copy(tmp_path / "top")


@pytest.fixture
def core(top):
    return Project(top.root / "core")


@pytest.fixture
def analytics(top):
    return Project(top.root / "analytics")
