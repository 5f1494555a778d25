"""Drives `cera mcp` through a whole round with the official MCP client.

Run it in a fresh cera project, with the path of the binary. The project is invented.
"""

import asyncio
import os
import sys
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

FIRST = """+++
focus = "Choose the job queue"
session = "S01"
+++

### ASM-1: Peak load stays under 50 jobs a second

### DEC-1: Use a Postgres table as the queue
- Derives from: ASM-1
- Weight: pivotal
"""

SECOND = """+++
focus = "Measure the load"
session = "S02"
+++

### ASM-1: Peak load stays under 400 jobs a second
- Supersedes: ASM-S01-001
"""

DECISION = "DEC-S01-001"


async def call(client: Client, tool: str, *, refused: bool = False, **arguments: object) -> tuple[Any, str]:
    """Returns a tool's JSON and its text."""
    result = await client.call_tool(tool, arguments)
    text = "".join(part.text for part in result.content if isinstance(part, TextContent))
    assert result.is_error == refused, text
    return result.structured_content, text


async def standing(client: Client) -> object:
    shown, _ = await call(client, "show", id=DECISION)
    return shown["entry"]["standing"]


async def converse(client: Client) -> None:
    assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["checkpoint"]
    assert "checkpoint" in [tool.name for tool in (await client.list_tools()).tools]
    _, text = await call(client, "prime")
    assert DECISION not in text
    await call(client, "checkpoint", draft=FIRST)
    _, text = await call(client, "prime", topic="queue")
    assert DECISION in text

    refusal, text = await call(client, "checkpoint", draft=SECOND, refused=True)
    assert [(found["rule"], found["entry"]) for found in refusal["findings"]] == [("cascade-due", DECISION)]
    assert refusal["cascade"] in text
    cascade = refusal["cascade"].replace("IMPACT. Why.", "deferred. Needs a load test.")
    await call(client, "checkpoint", draft=f"{SECOND}\n{cascade}")
    assert await standing(client) == "deferred"

    assessed, _ = await call(client, "assess", entries=[DECISION], impact="none", note="The table took 900 a second")
    assert assessed["commit"]
    assert await standing(client) == "sound"


async def integrate(client: Client) -> None:
    assert (await client.get_prompt("integrate")).messages
    await call(client, "integrate_start")
    inbox, _ = await call(client, "integrate_inbox")
    assert DECISION in [item["id"] for item in inbox["items"]]
    naming: dict[str, Any] = {"as": "table-queue"}
    await call(client, "integrate_promote", ids=[DECISION], reason="Workers depend on it", **naming)
    page, _ = await call(client, "integrate_read", path="primer.md")
    primer = "Measure before adding a service, as DEC-table-queue did."
    await call(client, "integrate_write", path="primer.md", text=f"{page['text']}\n{primer}\n")
    finished, text = await call(client, "integrate_finish")
    assert finished["branch"].startswith("cera-integrate/")
    assert primer in text
    review, _ = await call(client, "integrate_review")
    assert "Workers depend on it" in review["text"]
    await call(client, "integrate_land")
    _, text = await call(client, "prime")
    assert primer in text


async def main(cera: str) -> None:
    for role, flags in [(converse, []), (integrate, ["--integrator"])]:
        server = StdioServerParameters(command=cera, args=["mcp", *flags], env=dict(os.environ))
        async with Client(server) as client:
            await role(client)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
