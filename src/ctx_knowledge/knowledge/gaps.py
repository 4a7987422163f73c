"""Gaps: the reasons why entries that exist may be missing from an answer.

A page that cannot be read at all is no gap: reading it raises `CtxError`. Hooks import this module, so the
parser loads only for the functions that are given a page.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ctx_knowledge.knowledge.absence import absences_of
from ctx_knowledge.knowledge.kinds import Kind, kinds_or_all
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import find_named, is_present, list_folder
from ctx_knowledge.project.locate import Project

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.findings import Finding
    from ctx_knowledge.knowledge.page import Page
    from ctx_knowledge.knowledge.roots import Root
    from ctx_knowledge.knowledge.tree import Tree


class Gap(NamedTuple):
    """Something at `path` that was not read. `line` is 0 where it is the whole file."""

    path: Path
    line: int
    message: str

    def __str__(self) -> str:
        return f"{place(self.path, self.line)}: {self.message}"


def gaps_in_page(page: "Page") -> list[Gap]:
    """Conflict markers, a block that never ends, and text that looks like entries but is not read as any."""
    from ctx_knowledge.knowledge.lint.damage import damage_in, unread_text

    findings = [*damage_in(page.outline, page.path), *unread_text(page)]
    return [gap_for(finding) for finding in findings]


def gaps_in_stored(root: "Root", page: "Page") -> list[Gap]:
    """The gaps in one of a root's pages. A file in the inbox can have some more than `gaps_in_page` finds."""
    from ctx_knowledge.knowledge.lint.inbox import faults_in

    gaps = gaps_in_page(page)
    if not gaps and root.has_in_inbox(page.path):
        return [gap_for(finding) for finding in faults_in(page)]
    return gaps


def gap_for(finding: "Finding") -> Gap:
    return Gap(finding.path, finding.line, f"{finding.code}: {finding.message}")


def gaps_in_tree(tree: "Tree") -> list[Gap]:
    """The gaps in each page, and the themes whose files were not read."""
    gaps = []
    for page in tree.pages.values():
        gaps.extend(gaps_in_stored(tree.root, page))
    return gaps + unread_themes(tree)


def unread_themes(tree: "Tree") -> list[Gap]:
    return [unread_theme(link.name, link.path) for link in tree.links if link.path not in tree.pages]


def unread_theme(name: str, path: Path) -> Gap:
    """A theme that a page lists, whose file is missing or lies outside the theme folder."""
    return Gap(path, 0, f'the file of theme "{name}" cannot be read')


def absent_roots(project: Project, kind: Kind | None = None) -> list[Gap]:
    """The roots that should be there and are not. A project need not have all three, so git is asked."""
    paths = {each: project.file(each.file_name) for each in kinds_or_all(kind)}
    gaps = {gap.path: gap for gap in absent_files(paths.values())}
    for each, path in paths.items():
        is_unexplained = path not in gaps and not is_present(path)
        if is_unexplained and _has_theme_files(path, each):
            gaps[path] = Gap(path, 0, "this file is missing, though it has theme files")
    return list(gaps.values())


def absent_files(paths: Iterable[Path]) -> list[Gap]:
    """Those of a project's files that are not on the disk, although git has them or a link stands for them."""
    absences = absences_of(paths).items()
    return [Gap(path, 0, absence.message) for path, absence in absences if not absence.is_doubtful]


def refuse_left_out(path: Path) -> None:
    """Refuse a file that the checkout leaves out. Starting it anew would drop all that it holds at the next commit."""
    absence = absences_of([path]).get(path)
    if absence and absence.is_left_out:
        raise CtxError(absence.message, absence.remedy, path)


def _has_theme_files(root_path: Path, kind: Kind) -> bool:
    folder = find_named(root_path.parent, kind.plural)
    if folder is None or folder.is_symlink():
        return False
    return any(item.name.lower().endswith(".md") for item in list_folder(folder))
