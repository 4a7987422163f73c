"""The mover: append, verify, remove. At every moment each entry is whole in at least one file."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.disclosure.moves import Moves
from ctx_knowledge.disclosure.rewrite import after_appending, after_removing
from ctx_knowledge.knowledge.findings import refuse_any
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.knowledge.validation import findings_in
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.writer import Writer, exclusively

# A move may be the very thing that mends these, so they are judged by its result.
_MENDABLE = ("duplicate-entry", "duplicate-id", "orphan-theme-file", "entry-below-themes")


class Outcome(NamedTuple):
    moves: Moves
    before: Tree
    after: Tree
    notes: list[str]

    @property
    def moved(self) -> int:
        return len(self.moves.destinations)

    @property
    def changed(self) -> list[Path]:
        paths = {**self.before.pages, **self.after.pages}
        return [path for path in paths if self.before.text_of(path) != self.after.text_of(path)]

    @property
    def themes(self) -> list[str]:
        """The slugs of the themes that received entries, or were made."""
        made = [path for path in self.moves.listings if path not in self.before.themes]
        paths = dict.fromkeys([*self.moves.destinations.values(), *made])
        return [self.after.slug_of(path) for path in paths if path != self.after.root.path]


def move(
    root: Root,
    arrange: Callable[[Tree], Moves],
    *,
    dry_run: bool = False,
    tidy: Callable[[Tree], Tree] = lambda tree: tree,
) -> Outcome:
    """Carry out the moves that `arrange` asks of the tree as it stands under the lock.

    `tidy` may first change text that is no entry's.
    """

    def under_lock(writer: Writer | None) -> Outcome:
        saved = load_tree(root)
        before = tidy(saved)
        refuse_unmendable(before)
        moves = arrange(before)

        # Both stages are parsed and checked in memory, so that a refusal comes before any write.
        appended = after_appending(before, moves)
        after = after_removing(appended, moves)
        _check_conserved(before, moves, appended, after)
        _check_valid(before, after)

        if writer:
            for path, text in moves.records.items():
                writer.write(path, read_if_present(path), text)
            _write(writer, saved, appended)
            _read_back(writer, appended, moves)
            _write(writer, appended, after)
        return Outcome(moves, saved, after, moves.notes)

    return under_lock(None) if dry_run else exclusively(root.path, under_lock)


def refuse_unmendable(tree: Tree) -> None:
    refuse_any([error for error in findings_in(tree, errors_only=True) if error.code not in _MENDABLE])


def _check_conserved(before: Tree, moves: Moves, appended: Tree, after: Tree) -> None:
    """Each page must parse into exactly the entries that it had, plus those arriving, less those leaving."""
    for path in dict.fromkeys([*moves.arriving, *moves.leaving, *moves.deleted]):
        expected = _contents(before, path) + Counter(parcel.entry.content for parcel in moves.arriving.get(path, ()))
        arrived = _contents(appended, path) == expected
        expected.subtract(parcel.entry.content for parcel in moves.leaving.get(path, ()))
        if not arrived or _contents(after, path) != expected:
            message = "the entries would not read back as they are, so nothing was moved"
            raise CtxError(message, "look for an indented heading or open HTML among them", path)


def _contents(tree: Tree, path: Path) -> Counter[str]:
    return Counter(entry.content for entry in tree.pages[path].entries) if path in tree.pages else Counter()


def _check_valid(before: Tree, after: Tree) -> None:
    if remaining := findings_in(after, errors_only=True):
        # Where the fault was there already, point at the files as they are.
        codes = {error.code for error in remaining}
        refuse_any([error for error in findings_in(before, errors_only=True) if error.code in codes] or remaining)


def _write(writer: Writer, old: Tree, new: Tree) -> None:
    """Themes before the pages that list them, the root after them all, and deletions last."""
    written = sorted(new.pages, key=lambda path: (path == new.root.path, -len(path.parts)))
    for path in [*written, *(path for path in reversed(old.pages) if path not in new.pages)]:
        writer.write(path, old.text_of(path), new.text_of(path))


def _read_back(writer: Writer, appended: Tree, moves: Moves) -> None:
    """Nothing is removed until each file that is to keep it holds, on disk, the text that was checked."""
    for path in dict.fromkeys(moves.destinations.values()):
        writer.confirm(path, appended.pages[path].text)
