"""`ctx mcp serve`."""

import gc
import os
from collections.abc import Callable
from functools import wraps
from importlib.metadata import version

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from mcp.types import ToolAnnotations

from ctx_knowledge.agents.tools import Tools
from ctx_knowledge.handoff.briefing import Request, briefing
from ctx_knowledge.project.errors import CtxError, as_refusal
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.progress import reporter
from ctx_knowledge.project.text import visible

_READING = ("search", "show", "status", "drift", "next", "packet", "digest")
_WRITING = ("add", "complete", "work", "graph")
_DESTRUCTIVE = ("digest_apply",)
# A client cuts a result at 25,000 tokens, and does not say what it has cut.
_MOST_CHARACTERS = 70_000


def serve(project: Project) -> None:
    os.chdir(project.top)
    reporter.set(lambda *_: None)
    tools = Tools(project.context)
    server = MCPServer("ctx", version=version("ctx-knowledge"), log_level="WARNING")
    for name in (*_READING, *_WRITING, *_DESTRUCTIVE):
        tool = getattr(tools, f"ctx_{name}")
        hints = ToolAnnotations(
            read_only_hint=name in _READING, destructive_hint=name in _DESTRUCTIVE, open_world_hint=False
        )
        description = " ".join(tool.__doc__.split())
        server.add_tool(_guarded(tool, ToolError), description=description, annotations=hints, structured_output=False)
    for name in ("constitution", "tasks", "conventions", "decisions", "learnings", "agent"):
        resource = server.resource(f"ctx://context/{name}", name=name, mime_type="text/markdown")
        resource(_guarded(_reader(tools, name), ResourceError))
    # Unlike a command, a server lasts. Reading a large page makes many objects, and no need to collect them often.
    gc.freeze()
    gc.set_threshold(200_000)
    gc.enable()
    server.run()


def _reader(tools: Tools, name: str) -> Callable[[], str]:
    def read() -> str:
        project = tools.project
        if name == "agent":
            return briefing(project, Request(project.settings.token_budget))
        return read_if_present(project.file(f"{name.upper()}.md")) or ""

    return read


def _guarded(function: Callable[..., str], refusal: type[Exception]) -> Callable[..., str]:
    """Only the SDK's own errors reach the client with their message."""

    @wraps(function)
    def guarded(**arguments: object) -> str:
        try:
            text = function(**arguments)
        except (CtxError, OSError, UnicodeEncodeError) as error:
            raise refusal(visible(str(as_refusal(error)))) from None
        if len(text) <= _MOST_CHARACTERS or refusal is ResourceError:
            return text
        return f"{text[:_MOST_CHARACTERS]}\n[cut here, of {len(text):,} characters; the ctx command gives it all]"

    return guarded
