"""Giving a task or goal another id, in all that refers to it. This is a step of `task set`."""

import re
from functools import partial
from typing import NamedTuple

from ctx_knowledge.history.namesakes import Referrer, items_meant, referrers_in
from ctx_knowledge.history.past import Memory
from ctx_knowledge.history.present import read_present
from ctx_knowledge.knowledge.corpus import load_trees
from ctx_knowledge.knowledge.edit import rewrite, set_fields
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import refuse_any
from ctx_knowledge.knowledge.gaps import absent_roots, gaps_in_tree
from ctx_knowledge.project.text import some_of
from ctx_knowledge.work.changes import Changed, free_id
from ctx_knowledge.work.editing import BoardEditor
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.loading import all_checklists
from ctx_knowledge.work.renumbering import mentions_of, renumber

# Given in place of an id, it asks for a random one.
_ANY_ID = "auto"
# This label names an item's old ids on purpose.
_WAS_LABEL = re.compile(r"#was:\S+")


class Renumbered(NamedTuple):
    changed: Changed
    notes: list[str]
    warnings: list[str]


def renumber_item(editor: BoardEditor, item: Item, wanted: str) -> Renumbered:
    """Give an item the `wanted` id, and change the references to it. Call this under the locks of the roots too.

    Where several items have the old id, only the references that mean this one are changed.
    """
    board = editor.board
    if wanted == item.id:
        return Renumbered(Changed(before=board, after=board, item=item), notes=[], warnings=[])
    if wanted.lower() == _ANY_ID:
        wanted = ""
    new_id = free_id(editor, wanted, is_goal=item.is_goal)
    refuse_any(board.absent)

    memory = _memory_mentioning(editor, item.id)
    following, undecided = _referrers_of(editor, memory, item)
    changed = _change_everywhere(editor, item, new_id, following)

    notes = [f"It was {item.id}"]
    if following:
        notes.append(f"Changed the references in {some_of([referrer.id for referrer in following])}")
    warnings = [f"references were not looked for in {gap}" for gap in _gaps_in(editor, memory)]
    warnings += _undecided_warnings(undecided, old_id=item.id, new_id=new_id)
    warnings += _mentions_left(editor, item.id)
    return Renumbered(changed, notes=notes, warnings=warnings)


def _memory_mentioning(editor: BoardEditor, id: str) -> Memory:
    """All the entries, and each checklist that has this id in its text, even an archive that the board left out."""
    pattern = mentions_of(id)
    checklists = []
    for checklist in all_checklists(editor.project):
        if pattern.search(checklist.text):
            checklists.append(editor.open(checklist.path))
    return Memory(trees=load_trees(editor.project), checklists=checklists, gaps=[])


def _change_everywhere(editor: BoardEditor, item: Item, new_id: str, referrers: list[Referrer]) -> Changed:
    """Write the new id in the entries that refer to the item, and then in the checklists."""
    items = []
    for referrer in referrers:
        if isinstance(referrer, Entry):
            rewrite(editor.project, referrer, partial(_with_source, old_id=item.id, new_id=new_id))
        else:
            items.append(referrer)
    return renumber(editor, item, new_id, items)


def _undecided_warnings(undecided: list[Referrer], old_id: str, new_id: str) -> list[str]:
    if not undecided:
        return []
    places = some_of([f"{referrer.id} at {referrer.place}" for referrer in undecided])
    return [f"git does not show which {old_id} is meant by {places}; if this one, write {new_id} there"]


def _referrers_of(editor: BoardEditor, memory: Memory, item: Item) -> tuple[list[Referrer], list[Referrer]]:
    """The tasks and entries that refer to this item, and those that may mean either it or another with its id."""
    referrers = referrers_in(memory, item.id)
    sharing = editor.board.by_id[item.id.casefold()]
    if len(sharing) == 1:
        return referrers, []
    meant = items_meant(read_present(editor.project), sharing, referrers)
    following = [referrer for referrer in referrers if meant.get(referrer) is item]
    return following, [referrer for referrer in referrers if referrer not in meant]


def _with_source(entry: Entry, old_id: str, new_id: str) -> str:
    written = ", ".join(entry.texts("From"))
    return set_fields(entry, {"From": mentions_of(old_id).sub(new_id, written)})


def _gaps_in(editor: BoardEditor, memory: Memory) -> list[str]:
    gaps = absent_roots(editor.project)
    for tree in memory.trees:
        gaps += gaps_in_tree(tree)
    return [str(gap) for gap in gaps]


def _mentions_left(editor: BoardEditor, old_id: str) -> list[str]:
    """A warning if prose, which is never rewritten, still has the old id. There is none if another item keeps it."""
    if editor.board.by_id.get(old_id.casefold()):
        return []
    pattern = mentions_of(old_id)
    places = [item.place for item in editor.board.live if pattern.search(_WAS_LABEL.sub("", item.own_text))]
    for tree in load_trees(editor.project):
        places += [entry.place for entry in tree.entries if pattern.search(entry.content)]
    if not places:
        return []
    return [f"the text at {some_of(places)} still mentions {old_id}"]
