"""Putting entries and tasks from git back where they were."""

from collections import defaultdict
from collections.abc import Sequence, Set
from pathlib import Path

from ctx_knowledge.history.choosing import Lookup
from ctx_knowledge.history.present import read_present
from ctx_knowledge.history.task_changes import Task
from ctx_knowledge.knowledge.editing import Editor
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.placement import check_arrived, insertion, removals, returning
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.templates import template_for
from ctx_knowledge.knowledge.tree import Tree, load_tree, parse_in
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import Edit, blank_line, line_ending, splice, with_ending
from ctx_knowledge.project.files import is_present
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.revisions import ending_on_checkout
from ctx_knowledge.work.editing import BoardEditor, edit_board
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.restoring import put_back_with


def past_entries(project: Project, ref: str, queries: Sequence[str]) -> list[Entry]:
    """Entries as they are at `ref` or, failing that, at the merge base."""
    lookup = Lookup(project, ref, read_present(project))
    return list(dict.fromkeys(map(lookup.entry, queries)))


def restore_entries(editor: Editor, root: Root, entries: Sequence[Entry]) -> list[Entry]:
    """Put entries back, each on the page that it was on if a bullet still leads there, and otherwise in staging."""
    linked = _linked_pages(load_tree(root), entries)
    by_page: dict[Path, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.path in linked or root.has_in_inbox(entry.path):
            by_page[entry.path].append(entry)
        else:
            by_page[root.path].append(entry)

    restored = []
    for path, arriving in by_page.items():
        restored += _restore_to_page(editor, root, path, arriving)
    return restored


def _linked_pages(tree: Tree, entries: Sequence[Entry]) -> set[Path]:
    """The pages that a bullet leads to, or will once a lost page above them is back."""
    linked = {link.path for link in tree.links if link.path.is_relative_to(tree.root.folder)}

    lost_pages = linked - tree.pages.keys()
    lost_folders = {tree.folder_of(path) for path in lost_pages}
    for entry in entries:
        if _is_within(entry.path.parent, lost_folders):
            linked.add(entry.path)

    # Nothing is written through a symbolic link that leads out of the theme folder.
    return {path for path in linked if not _is_within(path, tree.escapes)}


def _is_within(path: Path, places: Set[Path]) -> bool:
    """Whether a path is one of these places, or lies under one."""
    return not places.isdisjoint([path, *path.parents])


def _restore_to_page(editor: Editor, root: Root, path: Path, arriving: list[Entry]) -> list[Entry]:
    old = parse_in(root, arriving[0].path, arriving[0].outline.text)
    opened = editor.open(path, template=_template(root, path, old))

    headings = _missing_headings(parse_in(root, path, opened.text), old)
    page = parse_in(root, path, opened.text + headings)

    # The old page is parsed again, since its line endings may have been converted.
    arriving = _in_ending(root, arriving, page.ending)
    old = parse_in(root, old.path, arriving[0].outline.text)
    text = splice(page.text, _insertions(page, old, arriving, root.settings.newest))
    whole_page = Edit(0, len(opened.text), text)
    return editor.save(opened, [whole_page], lambda saved: check_arrived(page, parse_in(root, path, saved), arriving))


def _template(root: Root, path: Path, old: Page) -> str:
    """What a page that was deleted starts from. A theme file has its own title, and its own list of themes."""
    if path == root.path:
        text = template_for(root.kind.file_name)
    else:
        entry_spans = [(entry.start, entry.tail_end) for entry in old.entries]
        text = splice(old.text, removals(old, entry_spans))
    # Git is not asked about each of what may be thousands of files. `ctx collect` gives them the root's endings.
    if is_present(path) or root.has_in_inbox(path):
        return text
    return with_ending(text, ending_on_checkout(path, old.ending))


def _missing_headings(page: Page, old: Page) -> str:
    """What to append so that the page has the headings that its old `###` entries stood under."""
    if page.recent or not old.recent or page.path != old.path:
        return ""
    headings = "## Recent\n\n"
    if not page.themes:
        headings = f"## Themes\n\n{headings}"
    return blank_line(page.text, page.ending) + with_ending(headings, page.ending)


def _in_ending(root: Root, entries: Sequence[Entry], ending: str) -> list[Entry]:
    """The entries, parsed again from their old pages in this line ending. A checkout may have converted the files."""
    by_line: dict[Outline, dict[int, Entry]] = {}
    converted = []
    for entry in entries:
        old_page = entry.outline
        if line_ending(old_page.text) == ending:
            converted.append(entry)
            continue
        if old_page not in by_line:
            page = parse_in(root, entry.path, with_ending(old_page.text, ending))
            by_line[old_page] = {twin.line: twin for twin in page.entries}
        converted.append(by_line[old_page][entry.line])
    return converted


def _insertions(page: Page, old: Page, arriving: Sequence[Entry], newest: str) -> list[Edit]:
    """On its old page each goes above the entry that it stood above. Elsewhere it goes by its date."""
    texts = {entry: _text_to_restore(entry, page) for entry in arriving}
    all_from_old_page = all(entry.path == page.path and entry.outline.text == old.text for entry in arriving)
    if not all_from_old_page:
        return returning(page, arriving, list(texts.values()), newest)

    offsets = _old_places(page, old)
    by_offset: dict[int, list[str]] = defaultdict(list)
    for entry in sorted(arriving, key=lambda entry: entry.start):
        by_offset[offsets[entry.key]].append(texts[entry])
    return [insertion(page, offset, texts_there) for offset, texts_there in by_offset.items()]


def _old_places(page: Page, old: Page) -> dict[str, int]:
    """For each entry of the `old` page, by its key, the offset in `page` of the next one that is still there."""
    starts = {entry.key: entry.start for entry in page.staging}
    offsets = {}
    offset = page.staging_end
    for entry in reversed(old.entries):
        offset = starts.get(entry.key, offset)
        offsets[entry.key] = offset
    return offsets


def _text_to_restore(entry: Entry, page: Page) -> str:
    """The `#` sections after an entry come back with it, unless they are still there."""
    if entry.tail.strip() in page.text:
        return entry.text
    return entry.text + entry.tail


def restore_tasks(project: Project, tasks: Sequence[Task]) -> list[Item]:
    """Put tasks back, each into the checklist that it was in."""
    if not tasks:
        return []
    by_version: dict[Outline, list[Task]] = defaultdict(list)
    for task in tasks:
        by_version[task.checklist.outline].append(task)

    def work(editor: BoardEditor) -> list[Item]:
        restored = []
        for together in by_version.values():
            items = [task.item for task in together]
            restored += put_back_with(editor, together[0].checklist, items)
        return restored

    return edit_board(project, work)
