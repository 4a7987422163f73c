"""Moving a kind's entries from the inbox into its root."""

from collections.abc import Set

from ctx_knowledge.disclosure.fold import unfinished_folds
from ctx_knowledge.disclosure.mover import Outcome, move
from ctx_knowledge.disclosure.moves import Moves
from ctx_knowledge.disclosure.themes import adopt
from ctx_knowledge.knowledge.kinds import CONVENTION
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.splice import with_ending


def collect_entries(root: Root, removed: Set[str]) -> Outcome:
    """Put each entry of the inbox where it would have been added without one.

    An entry that was removed, and that a merge has brought back, stays in the inbox.
    """

    def arrange(tree: Tree) -> Moves:
        moves = Moves(tree, removed)
        folded = unfinished_folds(tree)
        entries = tree.inbox_entries
        if root.kind is not CONVENTION and root.settings.newest == "first":
            entries.reverse()  # Sorting by date does not reorder entries that were added in the same second.
        for entry in entries:
            if entry in folded:
                moves.drop(entry, keeping=folded[entry])
                adopt(moves, folded[entry].path)
            elif not moves.is_removed(entry):
                moves.move(entry, root.path, with_tail=True)
        return moves

    return move(root, arrange, gather=True, tidy=_with_the_roots_line_endings)


def _with_the_roots_line_endings(tree: Tree) -> Tree:
    """The tree with the inbox's files in the root's line endings, so that the root does not end up with a mix."""
    texts = {}
    for path, page in tree.inbox.items():
        text = with_ending(page.text, tree.page.ending)
        if page.entries and text != page.text:
            texts[path] = text
    if not texts:
        return tree
    return tree.with_texts(texts)
