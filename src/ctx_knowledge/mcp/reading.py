"""The tools that only read."""

import json
from typing import Literal

from ctx_knowledge.mcp.replies import MOST_TOKENS, USUAL_TOKENS, first_lines, part_of, reply
from ctx_knowledge.mcp.tool import Tool, listed
from ctx_knowledge.operations import graph, health, search
from ctx_knowledge.operations.briefing import Brief, brief
from ctx_knowledge.operations.packet import GetPacket, get_packet
from ctx_knowledge.project.locate import Project
from ctx_knowledge.render.graph import file_lines
from ctx_knowledge.render.health import drift_findings, file_line, status_findings
from ctx_knowledge.render.search import citation_lines, result_lines

_MOST_FINDINGS = 30


def briefing(project: Project, query: str = "", path: str = "", budget: int = USUAL_TOKENS) -> str:
    return brief(project, Brief(query=query, paths=listed(path), budget=_bounded(budget)))["text"]


def packet(project: Project, id: str, budget: int = USUAL_TOKENS) -> str:
    return get_packet(project, GetPacket(id=id, cone=True, budget=_bounded(budget)))["text"]


def find(
    project: Project,
    query: str,
    kind: Literal["learning", "decision", "convention", "task"] | None = None,
    limit: int = 10,
    theme: str | None = None,
    tags: str = "",
    since: str | None = None,
) -> str:
    request = search.Search(
        query=query, kind=kind, limit=limit, theme=theme or None, tags=listed(tags), since=since or None
    )
    results = search.search(project, request)
    return reply(result_lines(results), results["warnings"])


def show(project: Project, id: str, offset: int = 0) -> str:
    shown = search.show(project, search.Show(names=[id]))
    text = part_of(shown["results"][0]["text"], offset, "call again with offset {}")
    asides = reply(citation_lines(shown), shown["warnings"])
    if asides:
        return f"{text}\n{asides}"
    return text


def status(project: Project) -> str:
    result = health.show_status(project, health.ShowStatus())
    return reply([*map(file_line, result["files"]), *status_findings(result, _MOST_FINDINGS)], result["warnings"])


def drift(project: Project) -> str:
    lines = drift_findings(health.find_drift(project))
    return reply(first_lines(lines or ["Nothing has drifted"], "ctx drift"))


def related_files(project: Project, path: str = "", limit: int = 10) -> str:
    return reply(file_lines(graph.read_file(project, graph.ReadFile(path=path, limit=limit))))


def affected_tests(project: Project, path: str = "", limit: int = 10) -> str:
    return reply(file_lines(graph.read_file(project, graph.ReadFile(path=path, limit=limit, affects=True))))


def symbols(project: Project, path: str = "", limit: int = 10) -> str:
    return reply(file_lines(graph.read_file(project, graph.ReadFile(path=path, limit=limit, symbols=True))))


def graph_status(project: Project) -> str:
    """As JSON. A long list of stale files is cut, and `stale_omitted` counts the rest."""
    result = graph.graph_status(project)
    stale = result["stale"][:_MOST_FINDINGS]
    return json.dumps({**result, "stale": stale, "stale_omitted": len(result["stale"]) - len(stale)})


def build_graph(project: Project) -> str:
    graph.build_graph(project)
    return graph_status(project)


def _bounded(budget: int) -> int:
    """A budget of 0 asks for no limit, which a client would not let through."""
    return min(budget or MOST_TOKENS, MOST_TOKENS)


TOOLS = [
    Tool(
        name="ctx_brief",
        description="What the project's memory says about a query or some paths. With neither, its rules and a map.",
        effect="reads",
        actions={"": briefing},
    ),
    Tool(
        name="ctx_search",
        description="Find learnings, decisions, conventions and tasks, however old.",
        effect="reads",
        actions={"": find},
    ),
    Tool(name="ctx_show", description="Read an entry, a task or a theme by id.", effect="reads", actions={"": show}),
    Tool(
        name="ctx_packet",
        description="Before a task: what blocks it, what it affects, what is known, and its files and tests.",
        effect="reads",
        actions={"": packet},
    ),
    Tool(
        name="ctx_graph",
        description="Before editing path: read gives related files and lessons, affects its tests, show its symbols.",
        effect="reads",
        chooser="command",
        default_action="read",
        actions={
            "read": related_files,
            "affects": affected_tests,
            "show": symbols,
            "status": graph_status,
            "build": build_graph,
        },
    ),
    Tool(
        name="ctx_status",
        description="Each file's size, and what needs attention.",
        effect="reads",
        actions={"": status},
    ),
    Tool(
        name="ctx_drift",
        description="Faults in the files, and paths in entries that are gone, renamed or changed.",
        effect="reads",
        actions={"": drift},
    ),
]
