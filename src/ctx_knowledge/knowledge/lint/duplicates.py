"""Entries that exist more than once."""

from typing import NamedTuple

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.splice import with_ending


class HalfDoneMove(NamedTuple):
    """A move writes the entry into its theme first, so one that is interrupted leaves it in both places."""

    left_behind: Entry
    folded: Entry


def copies_in(tree: Tree) -> list[list[Entry]]:
    """The groups of entries that share one identity."""
    by_key: dict[str, list[Entry]] = {}
    for entry in tree.entries:
        by_key.setdefault(entry.key, []).append(entry)
    return [copies for copies in by_key.values() if len(copies) > 1]


def same_text(first: Entry, second: Entry) -> bool:
    """Whether two entries are alike but for line endings, which git converts file by file."""
    return with_ending(first.content, "\n") == with_ending(second.content, "\n")


def half_done_move(tree: Tree, copies: list[Entry]) -> HalfDoneMove | None:
    """The interrupted move that explains these copies, if one does."""
    if len(copies) != 2:
        return None
    first, second = copies
    if first.path == second.path or not same_text(first, second):
        return None
    if first.below_themes or second.below_themes:
        return None
    if tree.is_under(second.path, first.path):
        return HalfDoneMove(left_behind=first, folded=second)
    if tree.is_under(first.path, second.path):
        return HalfDoneMove(left_behind=second, folded=first)
    return None


def half_done_moves(tree: Tree) -> dict[Entry, Entry]:
    """Each entry that a move left behind, with its copy in a theme."""
    moves = {}
    for copies in copies_in(tree):
        move = half_done_move(tree, copies)
        if move:
            moves[move.left_behind] = move.folded
    return moves
