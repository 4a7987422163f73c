"""Whole pages: parsing, inspecting and formatting them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.gaps import absent_roots, gap_for
from ctx_knowledge.knowledge.kinds import kind_named
from ctx_knowledge.knowledge.lint.damage import damage_in
from ctx_knowledge.knowledge.page import Page, parse_page
from ctx_knowledge.knowledge.removed import removed_ids
from ctx_knowledge.knowledge.roots import find_file, find_page, find_roots, page_at, roots_of
from ctx_knowledge.knowledge.serving import served_entries, served_text
from ctx_knowledge.knowledge.tree import parse_in
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.project.errors import CtxError, counted, place
from ctx_knowledge.project.files import read_text
from ctx_knowledge.project.locate import CONTEXT_NAME, Project, project_around, top_above
from ctx_knowledge.project.settings import Settings
from ctx_knowledge.results import entries as results


@dataclass(frozen=True, kw_only=True)
class ParseText:
    text: str
    kind: str = "learning"


def parse_text(request: ParseText) -> results.Page:
    """Read the text of a root. Any text parses, and each entry's `text` is exactly as given."""
    page = parse_page(request.text, kind_named(request.kind))
    staging = []
    below_themes = []
    for entry in page.entries:
        parsed = results.Entry(
            id=entry.id,
            kind=page.kind.name,
            timestamp=entry.timestamp,
            title=entry.title,
            line=entry.line,
            text=entry.text,
        )
        if entry.below_themes:
            below_themes.append(parsed)
        else:
            staging.append(parsed)
    return results.Page(
        kind=page.kind.name,
        preamble=page.preamble,
        staging=staging,
        below_themes=below_themes,
        themes=_themes_of(page),
    )


def _themes_of(page: Page) -> list[results.Theme]:
    linked = [bullet for bullet in page.bullets if bullet.link]
    return [results.Theme(name=bullet.name, gist=bullet.gist, link=bullet.link) for bullet in linked]


@dataclass(frozen=True, kw_only=True)
class ListHeadings:
    """`file` is any Markdown file, and `depth` the deepest level to list."""

    file: Path
    depth: int = 2


def list_headings(project: Project | None, request: ListHeadings) -> results.Headings:
    """A file's headings, from `##` down."""
    path = find_file(project, request.file)
    outline = Outline(read_text(path))
    warnings = [str(gap_for(finding)) for finding in damage_in(outline, path)]
    served = _without_removed_entries(project, path, outline)
    wanted = [heading for heading in served.headings if 2 <= heading.level <= request.depth]
    headings = [results.Heading(level=heading.level, text=heading.text) for heading in wanted]
    return results.Headings(headings=headings, warnings=warnings + _about_inbox(project, path))


def _about_inbox(project: Project | None, path: Path) -> list[str]:
    if project is None:
        return []
    for root in roots_of(project):
        if root.path == path.resolve() and root.inbox_names():
            more = counted(len(root.inbox_names()), "more file")
            return [f"{place(path)}: the inbox has {more} for this root; `ctx disclosure inspect` lists them too"]
    return []


def _without_removed_entries(project: Project | None, path: Path, outline: Outline) -> Outline:
    removed = _removed_around(project, path)
    if not removed:
        return outline
    try:
        root, page_path = page_at(path)
    except CtxError:  # It is no page, so it has no entries.
        return outline
    return Outline(served_text(parse_in(root, page_path, outline.text), removed))


def _removed_around(project: Project | None, path: Path) -> frozenset[str]:
    """The ids that were removed from the project that a file lies in, which need not be the current one."""
    path = Path(os.path.abspath(path))  # noqa: PTH100  (a link lies in the project that has it)
    if project and path.is_relative_to(project.context):
        return removed_ids(project)
    top = top_above(path.parent)
    if top is None:
        return frozenset()
    return removed_ids(Project(top / CONTEXT_NAME, Settings()))


@dataclass(frozen=True, kw_only=True)
class InspectPage:
    """`kind` is for a file whose name does not give its kind."""

    file: Path
    kind: str | None = None


def inspect_page(project: Project | None, request: InspectPage) -> results.InspectedPage:
    """A page's staged entries and themes, and the findings in it and below it."""
    from ctx_knowledge.checks.skimming import skimmed_findings

    root, path = find_page(project, request.file, request.kind)
    tree, findings = skimmed_findings(project_around(root.path, root.settings).top, root, wanted=path)
    page = tree.page_at(path)
    removed = _removed_around(project, find_file(project, request.file))
    staging = []
    warnings = []
    for stored in tree.staging_pages(path):
        whole = tree.whole_pages[stored.path]
        served = served_entries(whole, removed)
        shown_path = place(whole.path)
        staging += [_staged(entry, shown_path) for entry in served if not entry.below_themes]
        if len(served) < len(whole.entries):
            back = "an entry that was removed is back, and is not listed; run `ctx validate`"
            warnings.append(f"{shown_path}: {back}")
    return results.InspectedPage(
        kind=root.kind.name,
        staging=staging,
        themes=_themes_of(page),
        findings=[finding.as_json() for finding in findings if tree.is_under(finding.path, path)],
        path=place(path),
        warnings=warnings,
    )


def _staged(entry: Entry, path: str) -> results.StagedEntry:
    return {"timestamp": entry.timestamp, "title": entry.title, "id": entry.id, "line": entry.line, "path": path}


@dataclass(frozen=True, kw_only=True)
class FormatPages:
    """With no `files`, every page of the project. With `check`, nothing is written."""

    files: Sequence[Path] = ()
    kind: str | None = None
    check: bool = False


def format_pages(project: Project | None, request: FormatPages) -> results.FormattedPages:
    """Tidy the Markdown of pages, wherever that changes nothing that a reader would see."""
    from ctx_knowledge.knowledge.formatting import format_trees

    roots = find_roots(project, request.files, request.kind)
    only = {find_page(project, file, request.kind)[1] for file in request.files}
    formatted = format_trees(roots, only, dry_run=request.check)
    gaps = formatted.gaps
    if project and not request.files:
        gaps = absent_roots(project) + gaps
    return results.FormattedPages(
        changed=[place(path) for path in formatted.changed],
        notes=formatted.notes,
        warnings=[str(gap) for gap in gaps],
    )
