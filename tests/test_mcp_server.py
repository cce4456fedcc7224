import asyncio
import json
import os
import sys
from contextlib import closing
from pathlib import Path

import pytest
from mcp import Client, MCPError, StdioServerParameters

from llmcalc import Chat
from llmcalc.cli.app import run
from llmcalc.config.settings import Settings
from llmcalc.mcp_server import build_server
from llmcalc.tools.workspace import Workspace
from tests.support.scripted import Scripted, call, calls


async def use(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return ("error: " if result.is_error else "") + result.content[0].text


def test_the_command_serves_files_over_stdio():
    Path("sales.csv").write_text("item,total\na,0.10\nb,0.25\n")
    Path("shop.json").write_text(json.dumps({"stock": {"bins": [{"n": 40}, {"n": 2}]}}))
    arguments = ["-m", "llmcalc", "mcp", "-f", "sales.csv", "-f", "shop.json"]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def session():
        async with Client(command) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == ["calculate", "tables", "query", "extract", "check_report"]
            assert "total" in await use(client, "tables")
            assert "0.35" in await use(client, "query", sql="SELECT sum(total) FROM sales")
            assert await use(client, "calculate", expressions=["r1 * 3"]) == "r2 = 1.05"

            await use(client, "extract", source="shop", jmespath="stock.bins", table="bins")
            assert "42" in await use(client, "query", sql="SELECT sum(n) FROM bins")

            for sql in ["DELETE FROM sales", "SELECT * FROM read_text('shop.json')"]:
                assert (await use(client, "query", sql=sql)).startswith("error: ")
            assert "0.35" in await use(client, "query", sql="SELECT sum(total) FROM sales")

    asyncio.run(session())


def test_a_host_has_its_draft_checked():
    async def session(workspace):
        async with Client(build_server(workspace, [])) as client:
            return await use(client, "check_report", text="Sales rose 35%, from $400 to $500.")

    with closing(Workspace(Settings())) as workspace:
        assert "35% should be 25%" in asyncio.run(session(workspace))


def test_a_host_is_told_of_a_folders_unread_file_with_each_total():
    Path("bank").mkdir()
    for name, text in (("a", "amount\n1.5\n"), ("b", "Amount\n2\n"), ("c", "%PDF-1.4")):
        Path(f"bank/{name}.csv").write_text(text)

    async def session(workspace):
        async with Client(build_server(workspace, ["spent=bank"])) as client:
            return await use(client, "query", sql="SELECT sum(amount) FROM spent")

    with closing(Workspace(Settings())) as workspace:
        text = asyncio.run(session(workspace))
    assert "\n3.5\n" in text
    assert "c.csv could not be read" in text


@pytest.mark.parametrize("sharing", [True, False])
def test_a_host_gets_doubts_as_text_and_as_data(sharing):
    Path("pets.csv").write_text("kind,fee\nFerret,12\nDog,30\n")

    async def session(workspace):
        async with Client(build_server(workspace, ["pets.csv"])) as client:
            query = await client.call_tool("query", {"sql": "FROM pets WHERE kind = 'feret'"})
            lines = ["a = 5", "b = a * 2", "a = 7", "b + 1"]
            return query, await client.call_tool("calculate", {"expressions": lines})

    with closing(Workspace(Settings(share_samples=sharing))) as workspace:
        query, stale = asyncio.run(session(workspace))
    [doubt] = query.structured_content["doubts"]
    assert (doubt["kind"], doubt["result"]) == ("no_match", "r1")
    assert "Doubt: No cell of pets.kind matches 'feret'" in query.content[0].text
    assert ("Ferret" in query.model_dump_json()) == sharing
    assert [doubt["kind"] for doubt in stale.structured_content["doubts"]] == ["stale_variable"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_without_files_there_are_no_table_tools(mode):
    async def session():
        async with Client(build_server(Workspace(Settings(digits=5)), []), mode=mode) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == ["calculate", "check_report"]
            assert await use(client, "calculate", expressions=["sqrt(2)"]) == "r1 ≈ 1.4142"
            assert "division by zero" in await use(client, "calculate", expressions=["1/0"])
            assert (await use(client, "calculate")).startswith("error: expressions")
            with pytest.raises(MCPError, match="There is no tool 'query'") as raised:
                await use(client, "query", sql="SELECT 1")
            assert raised.value.code == -32602

            together = (use(client, "calculate", expressions=["1+1", "ans+1"]) for _ in range(8))
            assert all(text.endswith("= 3") for text in await asyncio.gather(*together))

    asyncio.run(session())


def test_without_the_extra_one_line_says_how_to_install_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert run(["mcp"]) == 1
    assert capsys.readouterr() == (
        "",
        "llmcalc: this command needs an extra: in llmcalc's folder, pip install '.[mcp]'\n",
    )


@pytest.mark.parametrize(("file", "cause"), [("-", "standard input"), ("gone.csv", "gone.csv")])
def test_a_file_that_cannot_be_served_stops_it_at_the_start(file, cause, capsys):
    assert run(["mcp", "-f", file]) != 0
    out, err = capsys.readouterr()
    assert out == ""
    assert cause in err


def test_a_host_and_a_program_get_the_users_definitions(home):
    Path("sales.csv").write_text("total,tax\n12.00,2.00\n6.50,1.25\n")
    home.mkdir(parents=True, exist_ok=True)
    (home / "definitions.txt").write_text("net = total - tax\n")
    sql = "SELECT sum(net) FROM sales"

    async def session(workspace):
        async with Client(build_server(workspace, ["sales.csv"])) as client:
            return await use(client, "tables"), await use(client, "query", sql=sql)

    with closing(Workspace(Settings())) as workspace:
        described, result = asyncio.run(session(workspace))
    assert "net" in described and "15.25" in result

    with Chat(Scripted(calls(call("query", sql=sql)), "15.25"), files=["sales.csv"]) as chat:
        assert chat.ask("What is the net?").status == "ok"
