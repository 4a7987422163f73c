"""Letting one entry stand for several. Each original leaves its page, and is kept whole in the archive."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ctx_knowledge.knowledge.borrowed.refusals import refuse_any_borrowed
from ctx_knowledge.knowledge.corpus import Corpus
from ctx_knowledge.knowledge.edit import extend_fields, rewrite
from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.gathering import gather
from ctx_knowledge.knowledge.kinds import CONVENTION, KINDS
from ctx_knowledge.knowledge.page import parse_page
from ctx_knowledge.knowledge.removal import consolidated_folder, cut_entries
from ctx_knowledge.knowledge.roots import Root, root_of
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.markdown.fields import split_all
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import list_folder, read_text
from ctx_knowledge.project.locate import Project

# The anchors, so that the new entry reaches all the work that the originals reached.
_INHERITED = ("From", "Surface", "Tags")


def find_originals(project: Project, corpus: Corpus, queries: Iterable[str]) -> list[Entry]:
    """The entries that `queries` name. One may be in the archive already, after a run that was interrupted."""
    found = [find_live_or_archived(project, corpus, query) for query in split_all(queries)]
    refuse_any_borrowed(found)
    return list({entry.id: entry for entry in found}.values())


def find_live_or_archived(project: Project, corpus: Corpus, query: str) -> Entry:
    """The entry that `query` names on a page, or failing that among the archived originals."""
    if not corpus.matches(query):
        archived = Selector(entry for entry in archived_entries(project) if entry.id not in corpus.removed)
        if archived.matches(query):
            return archived.one(query)
    return corpus.find(query)


def consolidate(project: Project, successor: Entry, originals: Sequence[Entry]) -> Entry:
    """Move the originals to the archive, and give `successor` their ids and anchors.

    Nothing leaves a page before both are written, so stopping anywhere loses nothing and a second run finishes it.
    """
    ids = {original.id for original in originals}
    if successor.id in ids:
        raise CtxError(f"{successor.id} cannot take its own place", "leave it out of the list")
    for original in originals:
        _refuse_tail(original)
    kinds = dict.fromkeys(entry.kind for entry in (successor, *originals))
    roots = [root_of(project, kind) for kind in kinds]

    def work(editor: Editor) -> Entry:
        rewrite(project, successor, lambda old: extend_fields(old, _fields_from(originals)))
        trees = [_load_gathered(editor, root, ids) for root in roots]
        _copy_to_archive(editor, project, trees, ids)
        remaining = _cut_from_pages(editor, trees, ids)
        return Selector(remaining).one(successor.id)

    return edit_pages([root.path for root in roots], work)


def _load_gathered(editor: Editor, root: Root, ids: set[str]) -> Tree:
    """Load a tree, after writing into these entries whatever the inbox adds to them."""
    tree = load_tree(root)
    homes = [home for home in tree.pieces if home.id in ids]
    return gather(editor.writer, tree, homes)


def _copy_to_archive(editor: Editor, project: Project, trees: list[Tree], ids: set[str]) -> None:
    for tree in trees:
        for entry in tree.entries:
            if entry.id in ids:
                editor.replace(_archive_path(project, entry), entry.text)


def _cut_from_pages(editor: Editor, trees: list[Tree], ids: set[str]) -> list[Entry]:
    """Take these entries off their pages, and return all the entries that remain."""
    remaining = []
    for tree in trees:
        for page in tree.pages.values():
            remaining += cut_entries(editor, page, ids).entries
    return remaining


def _refuse_tail(entry: Entry) -> None:
    """What follows an entry under a `#` heading may be its rest, and would be left under the entry above."""
    if entry.tail and entry.kind is not CONVENTION:
        message = f'"{entry.title}" is followed by a `#` section, which may be part of it'
        raise CtxError(message, "make that heading `###` if it is, or move the section", entry.path, entry.line)


def _fields_from(originals: Sequence[Entry]) -> dict[str, str]:
    """The successor's new fields: the ids that it replaces, and the anchors of the originals that still hold."""
    values: dict[str, list[str]] = {}
    for original in originals:
        values.setdefault("Replaces", []).extend([original.id, *original.replaces])
        for field in original.fields:
            if field.name in _INHERITED and original.is_current:
                values.setdefault(field.name, []).append(field.value)
    return {name: ", ".join(items) for name, items in values.items()}


def _archive_path(project: Project, entry: Entry) -> Path:
    """One file an entry, so that two branches' consolidations never conflict."""
    return consolidated_folder(project) / f"{entry.id}.md"


def archived_entries(project: Project) -> list[Entry]:
    """The originals that consolidations have moved to the archive."""
    folder = consolidated_folder(project)
    kinds = {f"{kind.id_prefix}-": kind for kind in KINDS}
    entries = []
    for item in list_folder(folder):
        kind = kinds.get(item.name[:2])
        if kind and item.name.endswith(".md"):
            path = folder / item.name
            entries += parse_page(read_text(path), kind, path, is_theme=True).entries
    return entries
