"""The functions that `ctx_knowledge` exports. `folder` is any folder of a project, and a refusal is a `CtxError`."""

import json
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import cast

from ctx_knowledge import shapes
from ctx_knowledge.checks.recording import record
from ctx_knowledge.checks.review import review
from ctx_knowledge.disclosure.digest import draft_digest
from ctx_knowledge.disclosure.fold import apply_plan
from ctx_knowledge.disclosure.linkcheck import link_notes
from ctx_knowledge.disclosure.planfile import read_plan
from ctx_knowledge.handoff.execution import Bounds, build_packet
from ctx_knowledge.handoff.render import as_dict
from ctx_knowledge.knowledge.anchors import Anchors
from ctx_knowledge.knowledge.compose import PARTS, Draft
from ctx_knowledge.knowledge.kinds import kind_named
from ctx_knowledge.knowledge.page import parse_page
from ctx_knowledge.knowledge.roots import page_at
from ctx_knowledge.markdown.fields import split_values
from ctx_knowledge.project.errors import CtxError as CtxError
from ctx_knowledge.project.locate import Project, project_above
from ctx_knowledge.recall import search as searching
from ctx_knowledge.recall.filters import Filters
from ctx_knowledge.recall.index import with_index
from ctx_knowledge.work.board import load_board

Where = str | PathLike[str]


def parse(text: str, kind: shapes.KindName = "learning") -> shapes.Page:
    """Read the text of a root. Any text parses, and each entry's `text` is exactly as given."""
    page = parse_page(text, kind_named(kind))
    staging: list[shapes.Entry] = []
    below: list[shapes.Entry] = []
    for entry in page.entries:
        (below if entry.below_themes else staging).append(
            shapes.Entry(
                id=entry.id, kind=kind, timestamp=entry.timestamp, title=entry.title, line=entry.line, text=entry.text
            )
        )
    themes = [shapes.Theme(name=b.name, gist=b.gist, link=b.link) for b in page.bullets if b.link]
    return shapes.Page(kind=kind, preamble=page.preamble, staging=staging, below_themes=below, themes=themes)


def validate(folder: Where = ".", *, against: str | None = None) -> shapes.Validation:
    """Check a project. With a git ref for `against`, also find the entries lost since then."""
    findings = review(_project(folder), against=against).findings
    ok = all(finding.severity != "error" for finding in findings)
    return cast(shapes.Validation, {"ok": ok, "findings": [finding.as_json() for finding in findings]})


def add(
    kind: shapes.KindName,
    text: str,
    *,
    context: str = "",
    lesson: str = "",
    application: str = "",
    rationale: str = "",
    consequence: str = "",
    section: str = "",
    sources: Sequence[str] = (),
    surfaces: Sequence[str] = (),
    tags: Sequence[str] = (),
    folder: Where = ".",
) -> shapes.Entry:
    """Add an entry, as `ctx KIND add` does. It is safe from many threads and processes at once."""
    project = _project(folder)
    given = zip(PARTS, (context, lesson, application, rationale, consequence), strict=True)
    draft = Draft(text, {name: part for name, part in given if part.strip()}, section)
    sources, surfaces, tags = (split_values(v) if isinstance(v, str) else v for v in (sources, surfaces, tags))
    anchors = Anchors(sources, [project.relative(str(project.top / path)) for path in surfaces], tags)
    return cast(shapes.Entry, record(project, kind_named(kind), draft, anchors).entry.as_json())


def propose(file: Where, *, everything: bool = False) -> shapes.Plan:
    """Draft a plan for a root or a theme file. Nothing moves. `everything` takes doubtful cuts too."""
    return cast(shapes.Plan, draft_digest(*page_at(Path(file)), everything=everything).as_json())


def apply(file: Where, plan: shapes.Plan, *, dry_run: bool = False) -> shapes.Applied:
    """Move entries as `plan` says. It asks nobody, so get a person's approval first."""
    root, page = page_at(Path(file))
    outcome = apply_plan(root, page, read_plan(json.dumps(plan), Path("plan"), root.kind), dry_run=dry_run)
    return shapes.Applied(moved=outcome.moved, themes=outcome.themes, notes=outcome.notes + link_notes(outcome.moves))


def search(query: str, *, kind: shapes.KindName | None = None, limit: int = 10, folder: Where = ".") -> shapes.Results:
    """Find entries, staged or folded. A `limit` of 0 gives them all."""
    filters = Filters(kind and kind_named(kind).name)
    results = with_index(_project(folder), lambda index: searching.search(index, query, filters, max(0, limit)))
    return cast(shapes.Results, results.as_json())


def packet(id: str, *, depth: int = 4, most: int = 50, folder: Where = ".") -> shapes.Packet:
    """The execution packet of a task or goal. Its cone has at most `depth` hops and `most` items each way."""
    board = load_board(project := _project(folder))
    return cast(shapes.Packet, as_dict(build_packet(project, board, board.find(id), Bounds(depth, most))))


def _project(folder: Where) -> Project:
    if project := project_above(Path(folder).resolve()):
        return project
    raise CtxError("no .context/ or .ctxrc here or above", "run `ctx init`", Path(folder))
