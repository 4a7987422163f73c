import asyncio
import json
import os

from mcp import Client, StdioServerParameters

from tests.support import CTX, A, commit, read, titles, tree_of, write

LEARNING = {"type": "learning", "context": "A gale", "lesson": "It drags", "application": "Let out more"}


def with_server(folder, scene, command=CTX):
    async def run():
        async with Client(
            StdioServerParameters(
                command=command[0], args=[*command[1:], "mcp", "serve"], cwd=folder, env=dict(os.environ)
            )
        ) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(f"ctx_{tool}", arguments)
                assert result.is_error == fails, result
                return result.content[0].text

            await scene(client, call)

    asyncio.run(run())


def test_from_an_add_to_a_packet(ferry, here):
    root = ferry / "LEARNINGS.md"

    async def scene(client, call):
        adds = [call("add", content=f"Mooring {n}", surface="src/refunds.py", **LEARNING) for n in range(12)]
        await asyncio.gather(*adds, *(call("search", query="mooring") for _ in range(4)))
        assert len([title for title in titles(root) if "Mooring" in title]) == 12
        write(root, read(root) + "\n" + A)
        assert "Anchor" in await call("search", query="rinse")

        plan = json.loads(await call("digest", kind="learning"))
        assert len(titles(root)) == 45
        applied, _ = await asyncio.gather(call("digest_apply", plan=plan), call("add", content="Late", **LEARNING))
        assert applied.startswith("Moved 45 entries")
        assert (titles(root), len(tree_of(root).entries)) == (["Late"], 46)
        assert "Rinse the chain" in await call("show", id="Anchor")

        await call("graph", command="build")
        assert "tests/test_webhooks.py" in await call("graph", command="affects", path="src/webhooks.py")
        assert "Payment webhooks arrive twice" in await call("packet", id="W-02")
        assert (await call("next")).startswith("W-02")
        assert "progress" in await call("work", action="start", id="W-02")
        assert "needs evidence" in await call("complete", query="W-02", fails=True)
        assert "Now ready: W-03, W-04" in await call("complete", query="W-02", evidence="Seen")
        assert "worksheet" in await call("work", action="distill", id="G-02")
        assert "Added W-" in await call("add", type="task", content="More", work="G-01", priority="low")
        assert "1 staged" in await call("status")
        assert await call("drift") == "Nothing has drifted"

    with_server(here, scene)


def test_what_the_client_is_offered(ferry, here, tmp_path, snapshot):
    async def scene(client, call):
        tools = (await client.list_tools()).tools
        assert {tool.name: sorted(tool.input_schema["properties"]) for tool in tools} == snapshot
        assert [tool.name for tool in tools if tool.annotations.destructive_hint] == ["ctx_remove", "ctx_digest_apply"]
        asking = [tool.name for tool in tools if (tool.meta or {}).get("anthropic/requiresUserInteraction")]
        assert asking == ["ctx_remove", "ctx_digest_apply"]
        assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])) < 8000
        assert "ctx_brief" in client.instructions
        assert max(len(tool.description) for tool in tools) < 250
        for resource in (await client.list_resources()).resources:
            assert (await client.read_resource(resource.uri)).contents[0].text.startswith("# ")

        assert "outside the project" in await call("graph", path="../gitconfig", fails=True)

    with_server(here, scene)


def test_a_server_in_a_clone_waits_for_trust(ferry, repo, tmp_path, ctx):
    outside = write(tmp_path / "LEARNINGS.md", A)
    write(".ctxrc", "files: {learnings: ../LEARNINGS.md}\n")
    commit()

    async def scene(client, call):
        assert "`ctx trust`" in await call("add", content="Kedge", **LEARNING, fails=True)
        assert "`ctx trust`" in await call("search", query="rinse", fails=True)
        assert read(outside) == A
        ctx("trust")
        await call("add", content="Kedge", **LEARNING)
        assert titles(outside) == ["Kedge", "Anchor"]

    with_server(repo, scene)
