"""Entries that exist more than once."""

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.splice import with_ending


def copies_in(tree: Tree) -> list[list[Entry]]:
    """The groups of entries that share one identity."""
    by_key: dict[str, list[Entry]] = {}
    for entry in tree.entries:
        by_key.setdefault(entry.key, []).append(entry)
    return [copies for copies in by_key.values() if len(copies) > 1]


def same_text(first: Entry, second: Entry) -> bool:
    """Line endings aside, since git converts those file by file."""
    return with_ending(first.content, "\n") == with_ending(second.content, "\n")


def half_done_move(tree: Tree, copies: list[Entry]) -> tuple[Entry, Entry] | None:
    """The entry that a move left behind and its copy in a theme, if that is what `copies` are."""
    if len(copies) == 2 and copies[0].path != copies[1].path and same_text(*copies):
        for staged, folded in (copies, copies[::-1]):
            if tree.is_under(folded.path, staged.path) and not (staged.below_themes or folded.below_themes):
                return staged, folded
    return None


def half_done_moves(tree: Tree) -> dict[Entry, Entry]:
    return dict(filter(None, (half_done_move(tree, copies) for copies in copies_in(tree))))
