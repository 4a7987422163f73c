"""The MCP tools. A docstring is sent to the agent on every turn, so each is as short as it can be."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from ctx_knowledge.checks import distilling, gates
from ctx_knowledge.checks.drift_report import drift_report
from ctx_knowledge.checks.recording import record
from ctx_knowledge.checks.status import status_of
from ctx_knowledge.checks.triage import triage
from ctx_knowledge.disclosure.digest import draft_digest
from ctx_knowledge.disclosure.fold import apply_plan
from ctx_knowledge.disclosure.linkcheck import link_notes
from ctx_knowledge.disclosure.planfile import read_plan
from ctx_knowledge.graph.build import build_graph
from ctx_knowledge.graph.reading import Graph, with_graph
from ctx_knowledge.handoff.execution import Bounds, build_packet
from ctx_knowledge.handoff.files import about_file
from ctx_knowledge.handoff.fitting import fitted
from ctx_knowledge.handoff.render import as_markdown
from ctx_knowledge.knowledge.anchors import Anchors, surface_value, tag_value
from ctx_knowledge.knowledge.compose import PARTS, Draft
from ctx_knowledge.knowledge.corpus import find_texts
from ctx_knowledge.knowledge.kinds import KINDS, LEARNING, kind_called, kind_named
from ctx_knowledge.knowledge.roots import root_of
from ctx_knowledge.markdown.fields import split_values
from ctx_knowledge.project.documents import parse_documents
from ctx_knowledge.project.errors import CtxError, counted
from ctx_knowledge.project.files import tokens_in
from ctx_knowledge.project.locate import Project, project_at
from ctx_knowledge.recall.filters import Filters
from ctx_knowledge.recall.index import with_index
from ctx_knowledge.recall.search import search
from ctx_knowledge.shapes import KindName
from ctx_knowledge.work import actions
from ctx_knowledge.work.board import load_board
from ctx_knowledge.work.invariants import graph_errors
from ctx_knowledge.work.schedule import schedule_of

_MOST_LINES = 40
_FILES = ("TASKS.md", "CONSTITUTION.md", "GLOSSARY.md", *(kind.file_name for kind in KINDS))


class Tools:
    """It keeps nothing but the context folder, so that each call sees the files as they are."""

    def __init__(self, context: Path) -> None:
        self._context = context

    @property
    def project(self) -> Project:
        project = project_at(self._context)
        top = project.top.resolve()
        for path in (*map(project.file, _FILES), project.archive, *project.archive.glob("*")):
            if not path.resolve().is_relative_to(top):
                raise CtxError("this leads out of the project, where the server does not go", "use the command", path)
        return project

    def ctx_add(
        self,
        type: Literal["learning", "decision", "convention", "discovery", "task", "goal"],
        content: str,
        context: str = "",
        lesson: str = "",
        application: str = "",
        rationale: str = "",
        consequence: str = "",
        priority: str = "",
        section: str = "",
        work: str = "",
        surface: str = "",
        tags: str = "",
    ) -> str:
        """Record one item; content is its title. A learning needs context, lesson and application; a decision
        context, rationale and consequence. work is the task it came from, or a task's goal. Lists take commas."""
        project = self.project
        anchors = Anchors(split_values(work), list(map(project.relative, split_values(surface))), split_values(tags))
        given = zip(PARTS, (context, lesson, application, rationale, consequence), strict=True)
        parts = {name: text for name, text in given if text.strip()}
        if type in ("task", "goal"):
            fields = [("Goal", anchors.sources), ("Surface", [surface_value(anchors.surfaces)])]
            fields += [("Tags", [tag_value(anchors.tags)]), *((name.capitalize(), [parts[name]]) for name in parts)]
            new = actions.NewItem(content, type == "goal", "", section, [("priority", priority)], fields)
            return f"Added {actions.add_item(project, new).item.id} to TASKS.md"
        draft = Draft(content, parts, section, (), type == "discovery")
        entry, notes = record(project, kind_called(type) or LEARNING, draft, anchors)
        return "\n".join([f"Added {entry.id} to {entry.path.name}", *notes])

    def ctx_search(self, query: str, kind: KindName | None = None, limit: int = 10) -> str:
        """Find learnings, decisions and conventions, recent or folded."""
        results = with_index(self.project, lambda index: search(index, query, Filters(kind), max(0, limit)))
        return "\n".join([*results.lines(), *(f"warning: {warning}" for warning in results.warnings)])

    def ctx_show(self, id: str) -> str:
        """Read an entry by id, or a theme by name."""
        return str(find_texts(self.project, [id])[0]["text"])

    def ctx_status(self) -> str:
        """Each file's size, and what needs attention."""
        files, findings = status_of(self.project)
        sizes = [f"{file.path.name}: {counted(tokens_in(file.size), 'token')}, {file.summary}" for file in files]
        return _listed([*sizes, *sorted(findings, key=lambda finding: finding.severity)], "ctx validate")

    def ctx_drift(self) -> str:
        """Faults in the files, and paths in entries that are gone, renamed or changed."""
        found = sorted((finding for finding, _ in drift_report(self.project).found), key=lambda f: f.severity)
        return _listed(found or ["Nothing has drifted"], "ctx drift")

    def ctx_next(self) -> str:
        """The tasks that are ready, the critical path first."""
        board = load_board(self.project)
        ready = [board.line(item) for item in schedule_of(board).ready]
        return _listed([*graph_errors(board), *(ready or ["No task is ready"])], "ctx next --limit 0", 10)

    def ctx_packet(self, id: str, budget: int = 4000) -> str:
        """Before a task: what blocks it, what it affects, what is known, and which files and tests it involves."""
        board = load_board(project := self.project)
        return fitted(build_packet(project, board, board.find(id), Bounds()), lambda p: as_markdown(p, True), budget)

    def ctx_complete(self, query: str, evidence: str = "") -> str:
        """Tick a task, by id, number or words. One that serves a goal needs evidence."""
        return _changed(gates.complete(self.project, query, evidence))

    def ctx_work(
        self,
        action: Literal["list", "triage", "start", "skip", "link", "unlink", "distill", "distill-null"],
        id: str = "",
        other: str = "",
    ) -> str:
        """Manage tasks and goals. link and unlink mean that id blocks other; for a skip, other is the reason."""
        project = self.project
        changes = {
            "start": lambda: gates.start(project, id),
            "skip": lambda: gates.skip(project, id, other),
            "link": lambda: actions.link(project, id, other),
            "unlink": lambda: actions.link(project, id, other, undo=True),
            "distill-null": lambda: distilling.attest_nothing(project, id, other),
        }
        if action in changes:
            return _changed(changes[action]())
        if action == "triage":
            return _listed(triage(project) or ["Nothing needs attention"], "ctx triage --limit 0")
        board = load_board(project)
        if action == "distill":
            return "\n".join(distilling.worksheets(project, board)[board.find_goal(id)].lines(board))
        lines = [board.line(item) for item in board.live if item.is_open]
        return _listed([*graph_errors(board), *(lines or ["Nothing is open"])], "ctx task list")

    def ctx_graph(self, command: Literal["read", "affects", "show", "status", "build"] = "read", path: str = "") -> str:
        """Before editing path: read gives related files and lessons, affects its tests, show its symbols too."""
        project = self.project
        if command == "build":
            build_graph(project)
        if command in ("build", "status"):
            return json.dumps(with_graph(project, Graph.report))
        answer = about_file(
            project, project.relative(path), 10, affects=command == "affects", symbols=command == "show"
        )
        return "\n".join(answer.lines())

    def ctx_digest(self, kind: KindName = "learning") -> str:
        """Draft a plan that folds recent entries into themes. Nothing moves. Improve it, and show the person."""
        root = root_of(self.project, kind_named(kind))
        return json.dumps(draft_digest(root, root.path).as_json(), ensure_ascii=False)

    def ctx_digest_apply(self, plan: dict[str, Any] | str, kind: KindName | None = None) -> str:
        """Move entries as a plan from ctx_digest says. Only after the person has approved that plan."""
        text = plan if isinstance(plan, str) else json.dumps(plan)
        stated = (found.get("kind") for found in parse_documents(text, Path("plan")) if isinstance(found, dict))
        root = root_of(self.project, kind_named(str(kind or next(stated, None) or "learning")))
        outcome = apply_plan(root, root.path, read_plan(text, Path("plan"), root.kind))
        moved = f"Moved {counted(outcome.moved, 'entry')} into {counted(len(outcome.themes), 'theme')}"
        return _listed([moved, *outcome.notes, *link_notes(outcome.moves)], "ctx validate")


def _changed(changed: actions.Changed) -> str:
    return "\n".join([changed.after.line(changed.item), *gates.consequences(changed)])


def _listed(lines: Sequence[object], command: str, most: int = _MOST_LINES) -> str:
    more = [f"and {len(lines) - most:,} more, which `{command}` lists"] * (len(lines) > most)
    return "\n".join(map(str, [*lines[:most], *more]))
