"""A project's entries and tasks as they are now, to compare with what git has."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from ctx_knowledge.history.commits import TASKS_NAME, Commit, left_out_files
from ctx_knowledge.history.past import Memory, memory_in, parse_checklists
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.knowledge.lint.damage import damage_in
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.removal import Removal, removals_in
from ctx_knowledge.knowledge.removed import records_folder
from ctx_knowledge.knowledge.roots import Root, root_of
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.project.files import read_together
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.revisions import MissingBlob
from ctx_knowledge.work.loading import checklist_texts

WIDEN_CHECKOUT = "bring the files in with `git sparse-checkout add`"


@dataclass(frozen=True, kw_only=True)
class Present(Memory):
    """Files that a sparse checkout left out count as the index has them, since a commit would keep them.

    `from_index` are those files. `unread` are the ones that could not be read there either, in a partial clone.
    """

    project: Project
    removals: dict[str, Removal]
    from_index: list[Path]
    unread: frozenset[Path]

    def as_it_was(self, top: Path, commit: str | None, roots: Sequence[Root] = ()) -> Memory:
        """The same project at a commit of the repository at `top`. With `roots`, only their trees."""
        return self.as_in(Commit(self.project, top, commit, wanted=[root.path for root in roots]), roots)

    def as_in(self, files: Commit, roots: Sequence[Root] = ()) -> Memory:
        files.skip(self.unread)
        return memory_in(self.project, files, roots, like=self)

    @property
    def damage(self) -> list[Finding]:
        """The conflict markers and open blocks, behind which anything may be hidden."""
        findings = []
        for path, outline in self.outlines.items():
            findings += damage_in(outline, path)
        return findings


class _LeftOut(NamedTuple):
    """What the index has of the files that are not checked out. `unread` are those that it lacks the content of."""

    memory: Memory
    removals: dict[str, Removal]
    unread: frozenset[Path]


def read_present(
    project: Project,
    *,
    tracked: Container[Path] | None = None,
    more_roots: Sequence[Root] = (),
    unread: Mapping[Path, Page] = MappingProxyType({}),
) -> Present:
    """Read the project from disk, and from git's index what a sparse checkout left out.

    With `tracked`, a new theme file, archive or record counts only if its real path is among those.
    `more_roots` are read besides the project's own. The pages in `unread` are used in place of their files.
    """
    roots = [root_of(project, kind) for kind in KINDS]
    own = {root.path for root in roots}
    roots += [root for root in more_roots if root.path not in own]

    trees, texts, removals = read_together(lambda: _on_disk(project, roots, unread))
    if tracked is not None:
        trees = [_tracked_pages(tree, tracked) for tree in trees]
        texts = _tracked_checklists(project, texts, tracked)
        removals = _tracked_removals(removals, tracked)

    left_out = _read_left_out(project)
    for checklist in left_out.memory.checklists:
        texts[checklist.path] = checklist.text
    return Present(
        project=project,
        trees=[_with_absent_pages(tree, left_out.memory) for tree in trees],
        checklists=parse_checklists(project, texts),
        gaps=left_out.memory.gaps,
        removals=left_out.removals | removals,
        from_index=[path for path, outline in left_out.memory.outlines.items() if outline.text],
        unread=left_out.unread,
    )


def _read_left_out(project: Project) -> _LeftOut:
    index = left_out_files(project)
    removals = _absent_records(project, index.files)
    try:
        return _LeftOut(memory_in(project, index), removals, unread=frozenset())
    except MissingBlob as error:
        message = "a sparse checkout left this out and the clone has no copy, so it was not compared"
        gap = Finding("unchecked", error.path or project.context, 1, message, WIDEN_CHECKOUT)
        return _LeftOut(Memory(trees=[], checklists=[], gaps=[gap]), removals, unread=frozenset(index.files))


def _on_disk(
    project: Project, roots: list[Root], unread: Mapping[Path, Page]
) -> tuple[list[Tree], dict[Path, str], dict[str, Removal]]:
    """The trees, the text of each checklist, and the records of removals."""
    trees = [load_tree(root, unread.get) for root in roots]
    live, inbox, archives = checklist_texts(project)
    texts = archives | inbox
    if live is not None:
        texts[project.file(TASKS_NAME)] = live
    return trees, texts, removals_in(project)


def _tracked_pages(tree: Tree, tracked: Container[Path]) -> Tree:
    if tree.root.path not in tracked:
        return tree
    return tree.with_texts({path: None for path in tree.pages if path.resolve() not in tracked})


def _tracked_checklists(project: Project, texts: dict[Path, str], tracked: Container[Path]) -> dict[Path, str]:
    if project.file(TASKS_NAME).resolve() not in tracked:
        return texts
    return {path: text for path, text in texts.items() if path.resolve() in tracked}


def _tracked_removals(removals: dict[str, Removal], tracked: Container[Path]) -> dict[str, Removal]:
    return {id: removal for id, removal in removals.items() if removal.path.resolve() in tracked}


def _with_absent_pages(tree: Tree, absent: Memory) -> Tree:
    """The tree with the pages that a sparse checkout left out."""
    texts = {}
    for other in absent.trees:
        if other.root.kind is tree.root.kind:
            texts = {path: page.text for path, page in other.pages.items() if page.text}
    if not texts:
        return tree
    return tree.with_texts(texts)


def _absent_records(project: Project, absent: Iterable[Path]) -> dict[str, Removal]:
    """The removals whose records are left out. Only their ids are known."""
    folder = records_folder(project).resolve()
    records = {}
    for path in absent:
        if path.parent == folder:
            id = path.stem.capitalize()
            records[id] = Removal(id=id, date="", reason="", path=path)
    return records
