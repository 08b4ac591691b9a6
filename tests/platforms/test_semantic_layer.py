"""From dbt 1.12 on, a column's item can define a dimension or an entity."""

import json

import pytest
from harness import Project

FILES = {
    "models/orders.sql": "select id, placed as ordered_on, 1 as amount from {{ ref('staged') }}",
    "models/staged.sql": "select 1 as id, current_date as placed",
    "models/days.sql": "select current_date as date_day",
    "models/schema.yml": """
        models:
          - name: days
            time_spine: {standard_granularity_column: date_day}
            columns:
              - {name: date_day, granularity: day}
          - name: orders
            semantic_model: {enabled: true}
            agg_time_dimension: ordered_on
            columns:
              - name: id
                entity: primary
              - name: ordered_on
                granularity: day
                dimension:
                  type: time
            metrics:
              - {name: revenue, type: simple, agg: sum, expr: amount, agg_time_dimension: ordered_on}
        """,
}


@pytest.mark.parametrize("platform", ["dbt-1.12"], indirect=True)
def test_dimensions_and_entities_keep_their_names_and_are_never_pruned(platform, tmp_path):
    project, env = Project.create(tmp_path, FILES), platform.env
    project.replace("models/orders.sql", "id, placed as ordered_on", "id as order_id, placed as placed_on")
    project.refactor(env=env)
    project.dbt("parse", env=env)
    (model,) = json.loads(project.text("target/manifest.json"))["semantic_models"].values()
    named = [(one["name"], one["expr"]) for one in (*model["entities"], *model["dimensions"])]
    assert named == [("id", "order_id"), ("ordered_on", "placed_on")]

    project.replace("models/orders.sql", "placed as placed_on,", "")
    assert "defines a dimension or entity" in project.refactor("--prune", env=env).out
    project.dbt("parse", env=env)
