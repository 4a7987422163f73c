"""Serving a client that grew tired of waiting for the server to start.

Codex and Copilot ask for the newest protocol with `server/discover`. After ten seconds they give that up and send the
older `initialize`. The SDK keeps to the protocol of the first message, so it would refuse them.
"""

from contextlib import suppress
from typing import Any

import anyio
from anyio.abc import ObjectSendStream
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

Message = SessionMessage | Exception

# Long enough to read a line that is already waiting.
_SECONDS_FOR_NEXT_MESSAGE = 0.2


async def serve_on_stdio(server: Server[Any]) -> None:
    relay, messages = anyio.create_memory_object_stream[Message]()
    async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:
        tasks.start_soon(_pass_on, incoming, relay)
        await server.run(messages, outgoing, server.create_initialization_options())


async def _pass_on(incoming: Any, relay: ObjectSendStream[Message]) -> None:
    async with incoming, relay:
        for message in await _first_messages(incoming):
            await relay.send(message)
        async for message in incoming:
            await relay.send(message)


async def _first_messages(incoming: Any) -> list[Message]:
    """What the client opens with, less a `server/discover` that it has given up."""
    messages = []
    with suppress(anyio.EndOfStream):
        messages.append(await incoming.receive())
        if _method_of(messages[0]) == "server/discover":
            with anyio.move_on_after(_SECONDS_FOR_NEXT_MESSAGE):
                messages.append(await incoming.receive())
    if list(map(_method_of, messages)) == ["server/discover", "initialize"]:
        return messages[1:]
    return messages


def _method_of(message: Message) -> str:
    if isinstance(message, Exception):
        return ""
    return getattr(message.message, "method", "")
