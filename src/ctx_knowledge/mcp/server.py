"""`ctx mcp serve`: the tools and resources over the protocol."""

import asyncio
import gc
import os
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError, ToolError

from ctx_knowledge.mcp.opening import serve_on_stdio
from ctx_knowledge.mcp.tool import Tool
from ctx_knowledge.mcp.tools import INSTRUCTIONS, RESOURCES, TOOLS, call_tool, read_resource
from ctx_knowledge.project.errors import as_refusal
from ctx_knowledge.project.progress import reporter
from ctx_knowledge.project.text import visible

# Clients show only a tool's name until the model looks it up. These two are needed without a look.
_ALWAYS_LOADED = ("ctx_brief", "ctx_add")
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def serve(context: Path) -> None:
    """Serve on stdin and stdout. Only the context folder is kept, so each call sees the files as they are."""
    os.chdir(context.parent)
    reporter.set(lambda *_: None)
    server = _Server(context)
    # Unlike a command, a server lasts. Reading a large page makes many objects, and no need to collect them often.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    server.run()


class _Server(MCPServer[Any]):
    """The SDK's own tools drop an argument that they do not know, and their schemas are twice as long."""

    def __init__(self, context: Path) -> None:
        super().__init__("ctx", version=version("ctx-knowledge"), instructions=INSTRUCTIONS, log_level="WARNING")
        self._context_folder = context
        for name in RESOURCES:
            self._add_resource(name)

    async def run_stdio_async(self) -> None:
        await serve_on_stdio(self._lowlevel_server)

    async def list_tools(self) -> list[types.Tool]:
        return [_offer(tool) for tool in TOOLS.values()]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> types.CallToolResult:
        call = partial(call_tool, self._context_folder, name, arguments)
        text = await asyncio.to_thread(_refusing_with, ToolError, call)
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)])

    def _add_resource(self, name: str) -> None:
        @self.resource(f"ctx://context/{name}", name=name, mime_type="text/markdown")
        def read() -> str:
            return _refusing_with(ResourceError, partial(read_resource, self._context_folder, name))


def _offer(tool: Tool) -> types.Tool:
    needs_approval = tool.effect == "needs approval"
    hints = types.ToolAnnotations(read_only_hint=tool.effect == "reads", open_world_hint=False)
    if tool.effect != "reads":  # The protocol gives this hint no meaning on a tool that only reads.
        hints.destructive_hint = needs_approval
    meta: dict[str, Any] = {}
    if needs_approval:
        meta["anthropic/requiresUserInteraction"] = True
    if tool.name in _ALWAYS_LOADED:
        meta["anthropic/alwaysLoad"] = True
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints, _meta=meta or None
    )


def _refusing_with(refusal: type[Exception], call: Callable[[], str]) -> str:
    """Only the SDK's own errors reach the client with their message."""
    try:
        return call()
    except Exception as error:
        raise refusal(visible(str(as_refusal(error)))) from None
