"""Everything that the page shows. Entries, items and files refer to each other by their place in their lists."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from markdown_it import MarkdownIt

from ctx_knowledge.checks.review import review
from ctx_knowledge.graph.declared import expanded
from ctx_knowledge.graph.reading import Graph, NoGraph, with_graph
from ctx_knowledge.handoff.execution import Bounds, routing_for
from ctx_knowledge.knowledge.corpus import entries_in
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.splice import content_end
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.files import size_of
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.progress import tracked
from ctx_knowledge.recall.index import Index, with_index
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.fragility import brittle_or_cut_off
from ctx_knowledge.work.paths import within_reach
from ctx_knowledge.work.schedule import schedule_of

Data = dict[str, Any]


def page_data(project: Project) -> Data:
    trees, findings, board = review(project)
    entries = entries_in(trees)
    numbers = {entry.id: number for number, entry in enumerate(entries)}
    top, markdown = project.top.resolve(), _renderer()
    return {
        "date": str(date.today()),
        "pages": list(_pages(trees)),
        "entries": [_entry(entry, markdown, project) for entry in tracked(entries, len(entries), "Rendering")],
        "findings": [finding.as_json() | {"path": place(finding.path, start=top)} for finding in findings],
        "items": with_index(project, lambda index: list(_items(board, index, numbers))),
        "critical": [board.position[item] for item in schedule_of(board).critical_path],
        "graph": _graph(project, numbers),
    }


def _renderer() -> MarkdownIt:
    """Raw HTML is text. So is any link but to the web or mail, and an image becomes a link, which fetches nothing."""

    class Renderer(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return bool(re.match(r"(?i)https?://|mailto:", url))

    return Renderer("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


def _pages(trees: Sequence[Tree]) -> Iterator[Data]:
    first = 0
    for tree in trees:
        for path, page in tree.pages.items():
            theme, kind, is_root = tree.themes.get(path), tree.root.kind.plural, page is tree.page
            parent = tree.parent_of(path) if tree.parent_of(path) in tree.pages else tree.root.path
            yield {
                "key": f"{kind}/{tree.slug_of(path)}".rstrip("/"),
                "parent": None if is_root else f"{kind}/{tree.slug_of(parent)}".rstrip("/"),
                "kind": kind,
                "name": kind.capitalize() if is_root else theme.name if theme else page.title or path.stem,
                "gist": theme.gist if theme else "",
                "size": size_of(page.text),
                "first": first,
                "count": len(page.entries),
            }
            first += len(page.entries)


def _entry(entry: Entry, markdown: MarkdownIt, project: Project) -> Data:
    body = entry.body + ("\n\n" + entry.tail[: content_end(entry.tail)] if entry.tail else "")
    mark = "superseded" if entry.superseded else "stale" if entry.values("Stale") else ""
    where = place(entry.path, entry.line, start=project.top.resolve())
    return {
        "id": entry.id,
        "title": entry.title,
        "date": entry.date[:10],
        "mark": mark,
        "place": where,
        "html": markdown.render(body),
    }


def _items(board: Board, index: Index, numbers: dict[str, int]) -> Iterator[Data]:
    bounds, at = Bounds(), board.position
    paths = {(goal, item): count for goal in board.work for item, count in brittle_or_cut_off(board, goal)}
    for item in tracked(board.items, len(board.items), "Tracing work"):
        (past, more_past), (future, more_future) = (
            within_reach(board, item, edges, bounds.depth, bounds.most) for edges in (board.blockers, board.blocked)
        )
        routed, withheld = routing_for(index, item, list(past))
        shown = [found for found in routed[: bounds.discoveries] if found.entry.id in numbers]
        yield board.describe(item) | {
            "isGoal": item.is_goal,
            "open": item.is_open,
            "area": ", ".join(item.texts("Area")),
            "accept": item.texts("Accept"),
            "evidence": item.texts("Evidence"),
            "surface": item.surfaces,
            "waits": board.obstacles(item) if item.is_open else [],
            "goals": [[at[goal], paths.get((goal, item), 2)] for goal in board.goals[item]],
            "after": [at[other] for other in board.blockers[item]],
            "past": [at[other] for other in past],
            "future": [at[other] for other in future],
            "truncated": more_past or more_future,
            "discoveries": [[numbers[found.entry.id], found.reasons, found.warnings] for found in shown],
            "unlisted": len(routed) - len(shown),
            "withheld": len(withheld),
        }


def _graph(project: Project, numbers: dict[str, int]) -> Data:
    def read(graph: Graph) -> Data:
        files = graph.rows("SELECT path, class FROM artifacts ORDER BY path")
        paths = [path for path, _ in files]
        at = {path: number for number, path in enumerate(paths)}
        edges: dict[str, list[list[int]]] = {}
        for source, target, layer, count in graph.rows("SELECT source, target, layer, count FROM edges"):
            edges.setdefault(layer, []).append([at[source], at[target], count])

        def anchored(index: Index) -> list[list[object]]:
            ids = {
                entry.row: entry.id for entry in index.entries("NOT superseded AND NOT stale") if entry.id in numbers
            }
            return [
                [at[path], numbers[ids[row]], sort]
                for sort in ("surface", "mention")
                for value, row in index.anchors(sort)
                for path in (expanded([value], paths) if sort == "surface" else [value])
                if row in ids and path in at
            ]

        stale = [at[path] for path in graph.stale()]
        return {
            "files": files,
            "edges": edges,
            "known": with_index(project, anchored),
            "stale": stale,
            "notes": graph.notes(),
        }

    try:
        return with_graph(project, read)
    except NoGraph as error:
        return {"files": [], "edges": {}, "known": [], "stale": [], "notes": [str(error)]}
