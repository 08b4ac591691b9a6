"""The platforms that osmo is run on. Each gives a profile's output, and the variables that select its dbt."""

import json
import socket
from contextlib import contextmanager, suppress
from typing import NamedTuple
from urllib.request import urlopen

import pytest
from environments import SCRIPTS, installed, with_dbt
from servers import free_port, postgres, running

# Several adapters would otherwise look for a cloud's metadata service.
NO_PROBES = {
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DBT_DISABLE_VERSION_CHECK": "1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    "SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",
    "SPARK_LOCAL_IP": "127.0.0.1",
    "no_proxy": "127.0.0.1",
}


class Platform(NamedTuple):
    name: str
    output: dict
    env: dict


def pytest_addoption(parser):
    parser.addoption("--platforms", default="", help="Run only the tests of these platforms, separated by spaces.")


def pytest_collection_modifyitems(config, items):
    if chosen := config.getoption("--platforms").split():
        items[:] = [item for item in items if item.callspec.params["platform"] in chosen]


@pytest.fixture(scope="module")
def platform(request, tmp_path_factory):
    env = with_dbt(request.param) | NO_PROBES
    if request.param == "dbt-2":
        env["LD_LIBRARY_PATH"] = str(installed("libduckdb") / "lib")
    with OUTPUTS.get(request.param, _duckdb)(tmp_path_factory.mktemp("server")) as output:
        yield Platform(request.param, output, env)


@contextmanager
def _duckdb(folder):
    yield {"type": "duckdb", "path": "warehouse.duckdb"}


@contextmanager
def _postgres(folder):
    with postgres("alter role postgres password 'for-tests'") as port:
        login = {"host": "127.0.0.1", "port": port, "user": "postgres", "password": "for-tests"}
        yield {"type": "postgres", "dbname": "postgres", "schema": "shop", **login}


@contextmanager
def _snowflake(folder):
    def is_ready():
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    port = free_port()
    with running([installed("fakesnow") / SCRIPTS / "fakesnow", "-s", "-p", str(port)], is_ready, cwd=folder):
        login = {"account": "fakesnow", "user": "fake", "password": "snow", "platform_detection_timeout_seconds": 0}
        server = {"host": "127.0.0.1", "port": port, "protocol": "http"}
        yield {"type": "snowflake", "database": "db1", "schema": "shop", "warehouse": "wh", **login, **server}


@contextmanager
def _trino(folder):
    def is_ready():
        with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/v1/info", timeout=5) as answer:
            return not json.load(answer)["starting"]

    port, home = free_port(), installed("trino-server")
    server = next(home.rglob("plugin/memory")).parent.parent
    (folder / "etc/catalog").mkdir(parents=True)
    (folder / "plugin").mkdir()
    (folder / "plugin/memory").symlink_to(server / "plugin/memory")
    (folder / "etc/catalog/memory.properties").write_text("connector.name=memory\n")
    settings = {
        "node.environment": "tests",
        "node.internal-address": "127.0.0.1",
        "node.bind-ip": "127.0.0.1",
        "http-server.http.port": port,
        "discovery.uri": f"http://127.0.0.1:{port}",
    }
    (folder / "etc/config.properties").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    options = ("-Xmx1500M", "-Djdk.attach.allowAttachSelf=true", "-Dconfig=etc/config.properties")
    java = next(home.rglob("bin/java"), "java")
    with running([java, *options, "-cp", f"{server}/lib/*", "io.trino.server.TrinoServer"], is_ready, cwd=folder):
        login = {"host": "127.0.0.1", "port": port, "method": "none", "user": "tests"}
        yield {"type": "trino", "database": "memory", "schema": "shop", **login}


@contextmanager
def _spark(folder):
    # Each dbt command starts its own Spark, which finds the tables of the last one here.
    metastore = f"jdbc:derby:{folder / 'metastore'};create=true"
    settings = {
        "spark.sql.warehouse.dir": str(folder / "tables"),
        "spark.hadoop.javax.jdo.option.ConnectionURL": metastore,
        "spark.ui.enabled": "false",
    }
    yield {"type": "spark", "method": "session", "host": "NA", "schema": "shop", "server_side_parameters": settings}


@contextmanager
def _databricks(folder):
    login = {"host": "127.0.0.1", "http_path": "/sql/1.0/warehouses/none", "token": "none"}
    yield {"type": "databricks", "catalog": "main", "schema": "shop", **login}


@contextmanager
def _bigquery(folder):
    yield {"type": "bigquery", "method": "oauth-secrets", "token": "none", "project": "main", "dataset": "shop"}


OUTPUTS = {
    "postgres": _postgres,
    "snowflake": _snowflake,
    "trino": _trino,
    "spark": _spark,
    "databricks": _databricks,
    "bigquery": _bigquery,
}
