"""The same project goes through `dbt build`, an online refactor and `dbt build` again on each platform."""

import pytest
import shop
from harness import Project

DUCKDB = ["dbt-1.8", "dbt-1.9", "dbt-1.10", "dbt-1.11", "dbt-1.12", "dbt-2"]


@pytest.mark.parametrize("platform", [*DUCKDB, "postgres", "snowflake", "trino", "spark"], indirect=True)
def test_build_refactor_build(platform, tmp_path):
    name, env = platform.name, platform.env
    project = Project.create(tmp_path, shop.files(reads_config=name not in DUCKDB[:2]), output=platform.output)
    shop.build_refactor_build(project, name, env)
