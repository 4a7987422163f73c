"""Merging a file of the inbox that one branch edited, while the other moved its contents out and deleted it.

Git calls no merge driver for such a file, and leaves the edited version in the inbox. Here each edit is applied to
the entry or task in its new place.
"""

from pathlib import Path

from ctx_knowledge.history.conflicts import Mergeable
from ctx_knowledge.history.lines import merge_cleanly
from ctx_knowledge.history.merge import merge
from ctx_knowledge.history.sides import base_if_one_side_deleted
from ctx_knowledge.knowledge.edit import edited_entry
from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.inbox import is_task_file
from ctx_knowledge.knowledge.removal import cut_entries
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import Tree, load_tree, parse_in
from ctx_knowledge.markdown.splice import Edit, with_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.work.checklist import parse_checklist
from ctx_knowledge.work.editing import BoardEditor, boxes_of, boxes_within, edit_board
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.splices import indented


def text_before_the_move(file: Mergeable) -> str | None:
    """What the file held when the branches parted, or `None` if it has no conflict of this sort."""
    is_in_inbox = file.root.has_in_inbox(file.path) if file.root else is_task_file(file.path)
    if not is_in_inbox:
        return None
    return base_if_one_side_deleted(file.path)


def follow(file: Mergeable, base: str, *, dry_run: bool = False) -> None:
    """Make each change where its entry or task now is, and then take that out of the file."""
    root = file.root
    if root:
        edit_pages(root.path, lambda editor: _follow_entries(editor, root, file.path, base), dry_run=dry_run)
    elif file.project:
        edit_board(file.project, lambda editor: _follow_items(editor, file, base), dry_run=dry_run)


def _follow_entries(editor: Editor, root: Root, path: Path, base: str) -> None:
    originals = {entry.id: entry for entry in parse_in(root, path, base).entries}
    page = load_tree(root).page_at(path)
    for changed in page.entries:
        if changed.id in originals:
            _change_moved_entry(editor, load_tree(root), originals[changed.id], changed)
    cut_entries(editor, page, set(originals))


def _change_moved_entry(editor: Editor, tree: Tree, original: Entry, changed: Entry) -> None:
    copies = [entry for entry in tree.entries if entry.id == changed.id and entry.path != changed.path]
    if not copies:
        raise _deleted(changed.id, changed.path)
    moved = copies[0]
    page = tree.pages[moved.path]
    opened = editor.open(page.path, outline=page.outline)

    content = merge_cleanly(
        base=with_ending(original.content, page.ending),
        ours=with_ending(moved.content, page.ending),
        theirs=with_ending(changed.content, page.ending),
        ending=page.ending,
    )
    if content is None:
        raise _disagreement(changed.id, changed.path, moved.place)

    edit = Edit(moved.start, moved.start + len(moved.content), content)
    editor.save(opened, [edit], lambda text: edited_entry(page, moved, text))


def _follow_items(editor: BoardEditor, file: Mergeable, base: str) -> None:
    path = _in_inbox(editor, file.path.name)
    if path is None:  # Its tasks had moved on word for word, so opening the board has dropped it.
        return

    originals = {block.id: block for block in parse_checklist(base, path).blocks}
    blocks = [block for block in editor.open(path).blocks if block.id in originals]
    for changed in blocks:
        _change_moved_item(editor, file, originals[changed.id], changed)
    editor.take_from_inbox(blocks)


def _in_inbox(editor: BoardEditor, name: str) -> Path | None:
    """The path by which the board knows the inbox's file of this name."""
    for checklist in editor.board.inbox:
        if checklist.path.name == name:
            return checklist.path
    return None


def _change_moved_item(editor: BoardEditor, file: Mergeable, original: Item, changed: Item) -> None:
    moved = _moved_item(editor, changed)
    ending = editor.open(moved.path).ending
    merged = merge(
        file.layout,
        base=_as_checklist(original, ending),
        ours=_as_checklist(moved, ending),
        theirs=_as_checklist(changed, ending),
    )
    if merged.conflicts:
        raise _disagreement(changed.id, changed.path, moved.place)

    text = merged.text.rstrip("\r\n")
    edit = Edit(moved.start, moved.end, indented(text, moved.indent))
    new_boxes = boxes_of(parse_checklist(text, moved.path).items)
    editor.save(moved.path, [edit], gone=boxes_within([moved]), new=new_boxes)


def _as_checklist(item: Item, ending: str) -> str:
    """An item and its subtasks as a file of their own."""
    return with_ending(indented(item.text, -item.indent) + "\n", ending)


def _moved_item(editor: BoardEditor, changed: Item) -> Item:
    for checklist in editor.board.checklists:
        for item in checklist.items:
            if item.id == changed.id and item.path != changed.path:
                return item
    raise _deleted(changed.id, changed.path)


def _deleted(id: str, path: Path) -> CtxError:
    remedy = "keep it with `git add`, or let it go with `git rm`"
    return CtxError(f"one side changed {id}, and the other deleted it", remedy, path)


def _disagreement(id: str, path: Path, other: str) -> CtxError:
    message = f"the two sides changed {id} in different ways, here and at {other}"
    return CtxError(message, "make the other say what you want, then `git rm` this file", path)
