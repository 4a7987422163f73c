"""A person's changes to a drafted digest, one at a time. Each gives the digest as it then is, and moves nothing."""

from dataclasses import dataclass
from pathlib import Path

from ctx_knowledge.disclosure.plan import slug_path
from ctx_knowledge.operations.digest import ReviseDigest, revise_digest
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.results.themes import Assignment, Digest, Pick, Plan


@dataclass(frozen=True, kw_only=True)
class RenameDraftedTheme:
    """`file` is the one that the digest was drafted for, if one was named."""

    digest: Digest
    theme: str
    name: str
    gist: str
    file: Path | None = None


@dataclass(frozen=True, kw_only=True)
class MoveDraftedEntry:
    """`to` may name a new theme. If it is empty, the entry stays staged."""

    digest: Digest
    entry: str
    to: str
    file: Path | None = None


def drafted_theme(digest: Digest, query: str) -> Assignment:
    """The one theme of a draft that has this name or slug, or whose name starts so."""
    themes = _themes_fitting(digest["assignments"], query)
    if len(themes) != 1:
        raise CtxError("that does not pick one theme", "type the start of its name")
    return themes[0]


def drafted_entry(digest: Digest, query: str) -> Pick:
    """The one entry of a draft that has this text in its id or title."""
    wanted = query.casefold()
    picks = []
    for assignment in digest["assignments"]:
        picks += [pick for pick in assignment["entries"] if wanted in f"{pick['id']} {pick['title']}".casefold()]
    if not wanted or len(picks) != 1:
        raise CtxError("that does not pick one entry", "type its id")
    return picks[0]


def rename_drafted_theme(project: Project | None, request: RenameDraftedTheme) -> Digest:
    """Change the name or gist of a theme in a draft. One that exists already keeps its name."""
    assignments = list(request.digest["assignments"])
    old = drafted_theme(request.digest, request.theme)
    if not old["new"] and request.name != old["theme"]:
        raise CtxError(f'"{old["theme"]}" exists already', "rename it afterwards with `ctx theme rename`")
    renamed: Assignment = {**old, "theme": request.name, "gist": request.gist}
    is_a_parent = any(other.get("parent") == _slug_path(old) for other in assignments)
    if old["new"] and not is_a_parent:
        renamed["slug"] = None  # One is then made from the new name.

    assignments[assignments.index(old)] = renamed
    return _with_assignments(project, request.digest, assignments, request.file)


def move_drafted_entry(project: Project | None, request: MoveDraftedEntry) -> Digest:
    """Assign an entry of a draft to another theme, or to none."""
    pick = drafted_entry(request.digest, request.entry)
    assignments: list[Assignment] = []
    for assignment in request.digest["assignments"]:
        others = [other for other in assignment["entries"] if other is not pick]
        assignments.append({**assignment, "entries": others})

    targets = _themes_fitting(assignments, request.to)
    if len(targets) > 1:
        raise CtxError(f'"{request.to}" fits several themes', "type more of the name")
    placed: Pick = {**pick, "uncertain": False, "alternatives": []}
    if targets:
        targets[0]["entries"].append(placed)
    elif request.to:
        assignments.append(Assignment(theme=request.to, entries=[placed]))
    return _with_assignments(project, request.digest, assignments, request.file)


def _themes_fitting(assignments: list[Assignment], query: str) -> list[Assignment]:
    wanted = query.strip().casefold()
    if not wanted:
        return []
    exact = [item for item in assignments if wanted in (item["theme"].casefold(), _slug_path(item).casefold())]
    if exact:
        return exact
    return [item for item in assignments if item["theme"].casefold().startswith(wanted)]


def _slug_path(assignment: Assignment) -> str:
    return slug_path(assignment.get("parent", ""), assignment["slug"])


def _with_assignments(
    project: Project | None, digest: Digest, assignments: list[Assignment], file: Path | None
) -> Digest:
    return revise_digest(project, ReviseDigest(digest=digest, plan=Plan(assignments=assignments), file=file))
