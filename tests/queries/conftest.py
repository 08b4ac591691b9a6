import pytest
from harness import Project

ODD = 'a "b" |<i>&amp;\\]'
FILES = {
    "models/_schema.yml": """
        sources:
          - name: raw
            tables:
              - name: things
                config:
                  loaded_at_field: loaded_at
                  freshness: {warn_after: {count: 1, period: day}}
                columns:
                  - name: id
                    description: Key.
                  - name: size
                    description: Size in inches.
                    config: {tags: [measure]}
                  - name: loaded_at
                  - name: address
        groups:
          - {name: sales, owner: {name: Sales}}
        models:
          - name: stg_things
            description: "Things | <script>x</script> `code` [link](http://example.com)\\n# heading"
            columns:
              - name: thing_id
                data_tests: [unique]
              - name: size
                data_tests: [not_null]
          - name: uses_size
            config: {group: sales, tags: [daily]}
            columns:
              - name: thing_id
                data_tests:
                  - relationships: {arguments: {to: "ref('stg_things')", field: thing_id}}
          - name: ignores_size
            config: {tags: [hourly]}
          - name: parcels
            latest_version: 1
            versions: [{v: 1}, {v: 2}]
        exposures:
          - {name: board, type: dashboard, owner: {name: Sales}, depends_on: ["ref('report')"]}
          - {name: other_board, type: dashboard, owner: {name: Sales}, depends_on: ["ref('ignores_size')"]}
    """,
    "models/stg_things.sql": "select id as thing_id, size, address from {{ source('raw', 'things') }}",
    "models/intermediate/uses_size.sql": "select thing_id, size * 2 as doubled from {{ ref('stg_things') }}",
    "models/filters_on_size.sql": "select thing_id from {{ ref('stg_things') }} where size > 1",
    "models/ignores_size.sql": "select thing_id from {{ ref('stg_things') }}",
    "models/report.sql": """
        {{ config(materialized='incremental') }}
        select u.thing_id, u.doubled, case when u.doubled > 9 then 'big' end as class
        from {{ ref('uses_size') }} as u join {{ ref('stg_things') }} as s on s.thing_id = u.thing_id
    """,
    "models/summary.sql": "select thing_id from {{ ref('report') }}",
    "models/parcels_v1.sql": "select address.city as city from {{ ref('stg_things') }}",
    "models/parcels_v2.sql": "select address.zip as zip from {{ ref('stg_things') }}",
    "models/odd.sql": 'select city as "' + ODD.replace('"', '""') + "\" from {{ ref('parcels') }}",
    "analyses/sizes.sql": "select size from {{ ref('stg_things') }}",
    "analyses/ids.sql": "select thing_id from {{ ref('stg_things') }}",
    "tests/positive.sql": "select 1 from {{ ref('uses_size') }} where doubled < 0",
}


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """Tests that change it take `copy`."""
    project = Project.create(tmp_path_factory.mktemp("questions") / "shop", FILES)
    project.dbt("parse")
    return project


@pytest.fixture
def copy(shop, tmp_path):
    return shop.copy(tmp_path / "shop")


@pytest.fixture
def odd_name():
    return ODD
