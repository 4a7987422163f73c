"""Removing an entry on purpose. What remains is a record of its id, the date and the reason."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge import inbox_files
from ctx_knowledge.knowledge.corpus import entries_in
from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.inbox import is_inbox_file
from ctx_knowledge.knowledge.kinds import Kind
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.placement import removals
from ctx_knowledge.knowledge.quotations import Wording, gist_edits, places_quoting
from ctx_knowledge.knowledge.removed import record_files, records_folder
from ctx_knowledge.knowledge.roots import Root, root_of, roots_of
from ctx_knowledge.knowledge.serving import title_cuts
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.markdown.escapes import escape, unescape
from ctx_knowledge.markdown.splice import Edit, splice
from ctx_knowledge.project.cache import purge
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import list_folder, read_text
from ctx_knowledge.project.locate import Project


class Removal(NamedTuple):
    """The record of one removal, and the file that holds it. A task's has `marks`, which identify it if it returns."""

    id: str
    date: str
    reason: str
    path: Path
    marks: frozenset[str] = frozenset()


class Unwanted(NamedTuple):
    """The entry to remove. It may be gone from the pages already, and its title may then be unknown."""

    id: str
    kind: Kind
    title: str = ""
    replaces: Sequence[str] = ()


def record_path(project: Project, id: str) -> Path:
    """One file a removal, so that two branches' removals never conflict."""
    return records_folder(project) / f"{id}.md"


def set_aside_folder(project: Project) -> Path:
    """Where a repair keeps the copy of an entry that was not chosen."""
    return project.archive / "set-aside"


def consolidated_folder(project: Project) -> Path:
    """Where the entries are kept that another one has taken the place of."""
    return project.archive / "consolidated"


def removals_in(project: Project) -> dict[str, Removal]:
    """Every removal, by the id of its entry."""
    return {id: _read_record(id, path) for id, path in sorted(record_files(project).items())}


def _read_record(id: str, path: Path) -> Removal:
    text = read_text(path)
    said = re.search(r"(\d{4}-\d\d-\d\d):?(.*)", text)
    if said is None:
        return Removal(id=id, date="", reason="", path=path)
    marks = frozenset(re.findall(r"(?m)^- Mark: (\S+)", text))
    return Removal(id=id, date=said[1], reason=unescape(said[2].strip()), path=path, marks=marks)


def record_text(id: str, day: str, reason: str, marks: Iterable[str] = ()) -> str:
    lines = [f"{id} was removed on {day}: {escape(reason)}", *(f"- Mark: {mark}" for mark in sorted(marks))]
    return "\n".join(lines) + "\n"


def remove(project: Project, unwanted: Unwanted, reason: str) -> tuple[Removal, list[str]]:
    """Remove every copy of an entry, and its title wherever ctx wrote that. Returns the record and any warnings."""
    removal = Removal(unwanted.id, date.today().isoformat(), reason, record_path(project, unwanted.id))
    roots = _roots_to_clear(project, [unwanted])

    def work(editor: Editor) -> list[str]:
        trees = [load_tree(root) for root in roots]
        # What it had consolidated goes with it. The records come first, so that a kill leaves no unexplained gap.
        present = {entry.id for entry in entries_in(trees)}
        consolidated = [id for id in unwanted.replaces if id not in present]
        ids = [unwanted.id, *consolidated]
        for id in ids:
            editor.replace(record_path(project, id), record_text(id, removal.date, reason))

        warnings = _clear(editor, project, trees, [unwanted], set(ids))
        if consolidated:
            warnings.append(f"what it had replaced was removed with it: {', '.join(consolidated)}")
        return warnings

    warnings = edit_pages([root.path for root in roots], work)
    return removal, warnings + _purge_cache(project)


def take_out(project: Project, entries: Sequence[Entry], *, dry_run: bool = False) -> list[str]:
    """Clear away entries that were removed and have come back. Their records stay. Returns any warnings."""
    unwanted = [Unwanted(id=entry.id, kind=entry.kind, title=entry.title) for entry in entries]
    if not unwanted:
        return []
    roots = _roots_to_clear(project, unwanted)

    def work(editor: Editor) -> list[str]:
        trees = [load_tree(root) for root in roots]
        return _clear(editor, project, trees, unwanted, {entry.id for entry in unwanted})

    warnings = edit_pages([root.path for root in roots], work, dry_run=dry_run)
    if not dry_run:
        warnings += _purge_cache(project)
    return warnings


def _purge_cache(project: Project) -> list[str]:
    """The pages have changed by now, so a cache that cannot be deleted is a warning and no refusal."""
    return [
        f"{place(path)} may still hold the text, and could not be deleted; delete it" for path in purge(project.top)
    ]


def _roots_to_clear(project: Project, unwanted: Sequence[Unwanted]) -> list[Root]:
    """The entries' own roots and then the others, since an entry of any kind may be marked as superseded by them."""
    own_kinds = dict.fromkeys(entry.kind for entry in unwanted)
    others = [root for root in roots_of(project) if root.kind not in own_kinds]
    return [root_of(project, kind) for kind in own_kinds] + others


def _clear(editor: Editor, project: Project, trees: list[Tree], unwanted: list[Unwanted], ids: set[str]) -> list[str]:
    """Take entries and their titles out of every page. The entries go last, so that a rerun still finds them."""
    for folder in (set_aside_folder(project), consolidated_folder(project)):
        _clear_archived(editor, folder, ids)
    wordings = {tree.root.kind: _wording_in(tree, unwanted, ids) for tree in trees}
    pages = []
    warnings = []
    for tree in trees:
        for page in tree.pages.values():
            marks = title_cuts(page.text, ids)
            gists = gist_edits(page, wordings[page.kind])
            warnings += _warnings_at(page, marks, "{} still marks an entry as superseded by this one")
            warnings += _warnings_at(page, gists, "the gist at {} quoted the entry, so it was cut")
            pages.append(_save(editor, page, marks + gists))

    cleared = [cut_entries(editor, page, ids) for page in pages]
    return warnings + places_quoting(project, cleared, wordings)


def _wording_in(tree: Tree, unwanted: list[Unwanted], ids: set[str]) -> Wording:
    titles = [entry.title for entry in unwanted if entry.kind is tree.root.kind]
    others = [entry for entry in tree.entries if entry.id not in ids]
    return Wording(titles, others)


def cut_entries(editor: Editor, page: Page, ids: set[str]) -> Page:
    """Take these entries off a page, and give the page as it then is. A file in the inbox goes with its last."""
    spans = [(entry.start, entry.end) for entry in page.entries if entry.id in ids]
    edits = removals(page, spans)
    if edits and is_inbox_file(page.path, page.kind.name) and inbox_files.is_spent(splice(page.text, edits)):
        inbox_files.delete(editor.writer, page.path, page.text)
        return page.with_text("")
    return _save(editor, page, edits)


def _clear_archived(editor: Editor, folder: Path, ids: set[str]) -> None:
    """Delete the files of these entries in a folder of the archive, and cut their titles from its other files."""
    for item in list_folder(folder):
        path = folder / item.name
        if path.suffix != ".md":
            continue
        id = "-".join(path.stem.split("-")[:2])  # A file's name is its id, and for a copy a hyphen and more.
        if id in ids:
            editor.replace(path, None)
        else:
            text = read_text(path)
            editor.replace(path, splice(text, title_cuts(text, ids)))


def _save(editor: Editor, page: Page, edits: list[Edit]) -> Page:
    """Make these edits, if there are any, provided that every entry which they do not cut out is still there."""
    if not edits:
        return page
    cut_out = {edit.start for edit in edits}
    expected = [entry.key for entry in page.entries if entry.start not in cut_out]

    def read_back(text: str) -> Page:
        edited = page.with_text(text)
        if [entry.key for entry in edited.entries] != expected:
            message = "the other entries would not read back as they are, so nothing was removed"
            raise CtxError(message, "look for an indented heading or open HTML among them", page.path)
        return edited

    return editor.save(editor.open(page.path, outline=page.outline), edits, read_back)


def _warnings_at(page: Page, edits: list[Edit], message: str) -> list[str]:
    """The message once for each edit, with the edit's place for `{}`."""
    return [message.format(place(page.path, page.outline.line_of(edit.start))) for edit in edits]
