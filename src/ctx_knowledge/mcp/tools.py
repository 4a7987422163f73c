"""All the tools and resources, and what surrounds every call of one. Nothing here needs a running server."""

from pathlib import Path

from ctx_knowledge.mcp import digest, entries, reading, work
from ctx_knowledge.mcp.replies import part_of
from ctx_knowledge.mcp.tool import Arguments
from ctx_knowledge.operations import projects
from ctx_knowledge.project.errors import CtxError, places_shown_from
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import options_spelt
from ctx_knowledge.project.secrets import masked

TOOLS = {tool.name: tool for tool in (*reading.TOOLS, *entries.TOOLS, *work.TOOLS, *digest.TOOLS)}
RESOURCES = ("constitution", "tasks", "conventions", "decisions", "learnings", "agent")
INSTRUCTIONS = """\
ctx is this project's shared memory, kept in git: its rules, decisions, learnings, conventions and tasks. \
Before you change something unfamiliar, call ctx_brief with a query or a path; before a task, ctx_packet. \
Record with ctx_add, and not in a private memory, what the next agent or person would otherwise have to find out \
again. Cite the entries that you relied on in the commit message, as `Ctx: ID, ID`. \
In a git worktree, give every tool that worktree's path as `folder`."""

# It gives stored text that was asked for by name. In any other reply, secrets are masked.
_EXACT_TOOL = "ctx_show"
# The arguments whose names differ from the command line's flags.
_ARGUMENTS = {"from": "work", "goal": "work", "tag": "tags", "file": "body", "null": "distill-null"}


def call_tool(context: Path, name: str, arguments: Arguments) -> str:
    """Run a tool on the project as it is now, in the worktree that `folder` names if it names one."""
    if name not in TOOLS:
        raise CtxError(f"there is no tool {name}", f"use one of {', '.join(TOOLS)}")
    own = dict(arguments)
    project = _project_for(context, own.pop("folder", None))
    with options_spelt(_argument), places_shown_from(project.top):
        text = TOOLS[name].call(project, own)
    if name == _EXACT_TOOL:
        return text
    return masked(text)


def read_resource(context: Path, name: str) -> str:
    project = projects.project_at(context)
    with options_spelt(_argument):
        if name == "agent":
            return reading.briefing(project)
        text = projects.read_own_file(project, f"{name.upper()}.md")
    return part_of(masked(text), 0, "ctx_search, ctx_show and ctx_work reach the rest")


def _project_for(context: Path, folder: object) -> Project:
    if folder:
        return projects.project_in_worktree(context, Path(str(folder)))
    return projects.project_at(context)


def _argument(name: str) -> str:
    if name == "allow_secret":  # No tool takes it, since it is for a person to say.
        return "the ctx command --allow-secret"
    return f"`{_ARGUMENTS.get(name, name)}`"
