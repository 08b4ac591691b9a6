"""`osmo mcp`, through the SDK's own client."""

import asyncio
import re

from harness import BIN, ENVIRONMENT
from mcp import Client, StdioServerParameters


def converse(project, talk):
    async def connected():
        server = StdioServerParameters(command=str(BIN / "osmo"), args=["mcp"], cwd=project.root, env=ENVIRONMENT)
        async with Client(server) as client:

            async def call(tool, *, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert bool(result.is_error) == fails, result
                return result.content[0].text

            await talk(client, call)

    asyncio.run(asyncio.wait_for(connected(), 200))


def test_the_tools_answer_as_the_commands_do(shop):
    async def talk(client, call):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == [
            "search",
            "model",
            "explain",
            "lineage",
            "impact",
            "check",
            "todo",
            "rename",
        ]
        assert all(tool.description and tool.annotations.read_only_hint for tool in tools)
        answers = await asyncio.gather(
            call("search", query="inches"),
            call("explain", column="summary.thing_id"),
            call("lineage", subject="report", direction="upstream"),
            call("impact", subjects=["stg_things.size"]),
        )
        commands = (
            "graph search inches",
            "explain summary.thing_id",
            "lineage report --upstream",
            "impact stg_things.size",
        )
        assert answers == [shop.osmo(*command.split()).out.rstrip() for command in commands]

        assert await call("check") == shop.osmo("check", status=None).out.rstrip()
        assert await call("todo", limit=2) == shop.osmo("yaml", "todo", "-n", "2").out
        assert re.search(r"thing_id +.*Key\.", await call("model", name="summary"))
        diff = shop.osmo("rename", "summary.thing_id", "item_id", "--dry-run").out
        assert diff and (await call("rename", subject="summary.thing_id", new="item_id")).endswith(diff)
        assert "item_id" not in shop.text("models/summary.sql")
        assert "already has" in await call("rename", subject="summary", new="report", fails=True)

        assert "The 2 nearest of 9 downstream are shown." in await call("lineage", subject="raw.things", limit=2)
        assert "and 7 more" in await call("impact", subjects=["raw.things"], limit=2)
        assert "Did you mean 'report'?" in await call("lineage", subject="reprot", fails=True)
        assert "depth" in await call("lineage", subject="report", depth=0, fails=True)

    converse(shop, talk)


def test_answers_follow_edits_and_outlast_a_broken_file(copy):
    async def talk(client, call):
        assert "Key." in await call("explain", column="summary.thing_id")
        copy.replace("models/_schema.yml", "Key.", "word " * 20_000)
        copy.write({"models/summary.sql": "select thing_id, doubled as twice from {{ ref('report') }}"})
        assert "summary.twice" in await call("lineage", subject="stg_things.size")
        long = await call("explain", column="summary.thing_id")
        assert "Cut here" in long and len(long) < 41_000
        copy.write({"models/_more.yml": "models: ["})
        assert "models/_more.yml" in await call("search", query="size", fails=True)
        copy.write({"models/_more.yml": None})
        assert "twice" in await call("search", query="twice")

    converse(copy, talk)


def test_only_protocol_is_printed_and_the_server_ends_with_its_input(shop):
    assert shop.osmo("mcp").out == ""


def test_without_the_sdk(shop, tmp_path):
    (tmp_path / "mcp.py").touch()
    assert "dbt-osmo[mcp]" in shop.osmo("mcp", env={"PYTHONPATH": str(tmp_path)}, status=2).err
