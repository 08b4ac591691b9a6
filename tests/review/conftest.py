import pytest
from harness import Project

CORE = {
    "seeds/people.csv": "id,email,phone,city,age\n1,a@example.com,1,Oslo,30\n",
    "seeds/seeds.yml": """
        seeds:
          - name: people
            columns:
              - {name: id, description: The person's key.}
              - {name: email, description: Where mail goes.}
              - {name: phone, description: What to dial., config: {tags: [pii]}}
              - {name: city, description: Where they live.}
              - {name: age}
    """,
    "models/staged.sql": "select id, email, city, age, age + 1 as next_age from {{ ref('people') }}",
    "models/customers.sql": "select * from {{ ref('staged') }}",
    "models/cities.sql": "select city, count(*) as people from {{ ref('customers') }} where age > 17 group by 1",
    "models/legacy.sql": "select id as legacy_id, 'old' as era from {{ ref('staged') }}",
    "models/schema.yml": """
        models:
          - name: customers
            access: public
            columns: [{name: email, data_tests: [not_null]}]
    """,
}
MAIL = {
    "models/sources.yml": """
        sources:
          - name: core
            schema: main
            tables: [{name: customers}, {name: legacy}]
        exposures:
          - {name: newsletter, type: application, owner: {name: Marketing}, depends_on: ["ref('sent')"]}
    """,
    "models/audience.sql": "select id, email, next_age from {{ source('core', 'customers') }}",
    "models/sent.sql": "select * from {{ ref('audience') }}",
    "models/archive.sql": "select legacy_id from {{ source('core', 'legacy') }}",
}


@pytest.fixture(scope="session")
def trunk(tmp_path_factory):
    """Two projects in folders of one repository, the second reading the first's tables."""
    top = Project(tmp_path_factory.mktemp("trunk"))
    core = Project.create(top.root / "core", {**CORE, "osmo.yml": "projects: [../mail]"}, name="core", repository=False)
    Project.create(top.root / "mail", MAIL, name="mail", repository=False)
    core.refactor()
    core.osmo("check", status=None)
    top.run("git", "init", "-q", "-b", "main")
    top.commit()
    top.run("git", "switch", "-qc", "work")
    return top


@pytest.fixture
def core(trunk, tmp_path):
    return Project(trunk.copy(tmp_path / "repository").root / "core")
