"""The mover: append, verify, remove. At every moment each entry is whole in at least one file.

Links are mended before the old copies go, so that whatever is interrupted is finished by the same command.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.disclosure.moves import Moves, Parcel
from ctx_knowledge.disclosure.relink import Relinking, Rewrite, plan_relinking, warn_of_links
from ctx_knowledge.disclosure.rewrite import after_appending, after_removing
from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.findings import Finding, refuse_any
from ctx_knowledge.knowledge.gaps import refuse_left_out
from ctx_knowledge.knowledge.gathering import gathered, write_gathered
from ctx_knowledge.knowledge.inbox_files import keep_folder
from ctx_knowledge.knowledge.lint.damage import damage_in
from ctx_knowledge.knowledge.lint.tree import findings_in
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.roots import Root, page_at
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.writer import Writer
from ctx_knowledge.results.themes import Moved

# A move may be the very thing that mends these, so they are judged by its result.
_MENDABLE = ("duplicate-entry", "duplicate-id", "orphan-theme-file", "entry-below-themes")


class Outcome(NamedTuple):
    """What a move did, or in a dry run would do. `after` has the entries moved, but the links not yet mended."""

    moves: Moves
    before: Tree
    after: Tree
    relinking: Relinking

    @property
    def changed(self) -> list[Path]:
        """The pages that were changed, made or deleted."""
        paths = {**self.before.pages, **self.after.pages}
        return [path for path in paths if self.before.text_of(path) != self.after.text_of(path)]

    @property
    def themes(self) -> list[str]:
        """The slugs of the themes that received entries, or were made."""
        made = [path for path in self.moves.listings if path not in self.before.themes]
        paths = dict.fromkeys([*self.moves.destinations.values(), *made])
        return [self.after.slug_of(path) for path in paths if path != self.after.root.path]

    def as_json(self) -> Moved:
        notes = self.moves.notes + self.relinking.notes
        return Moved(
            moved=len(self.moves.destinations),
            themes=self.themes,
            notes=notes,
            changed=[place(path) for path in self.changed],
            relinked=self.relinking.mends,
            deleted=[place(path) for path in self.moves.deleted],
            warnings=list(notes),
        )


def move(
    root: Root,
    arrange: Callable[[Tree], Moves],
    *,
    relink: bool = False,
    gather: bool = False,
    dry_run: bool = False,
    tidy: Callable[[Tree], Tree] = lambda tree: tree,
) -> Outcome:
    """Lock the root, read its tree, and carry out the moves that `arrange` asks for.

    `relink` mends the links that the moves break. Without it, they are only warned of.
    `gather` first adds what the inbox holds for existing entries to those entries.
    `tidy` may change text outside the entries before `arrange` sees the tree.
    """

    def under_lock(editor: Editor) -> Outcome:
        refuse_left_out(root.path)
        stored = movable_part(load_tree(root))
        saved = stored
        if gather:
            saved = gathered(stored, stored.pieces)
        before = tidy(saved)
        refuse_unmendable(before)
        moves = arrange(before)

        # Every stage is parsed and checked in memory, so that a refusal comes before any write.
        appended = after_appending(before, moves)
        after = after_removing(appended, moves)
        _check_conserved(before, moves, appended, after)
        _check_valid(before, moves, after)
        if relink:
            relinking = plan_relinking(after, moves)
        else:
            relinking = warn_of_links(moves)
        final = _with_links_mended(after, relinking)

        write_gathered(editor.writer, stored, saved)
        for path, text in moves.records.items():
            editor.replace(path, text)
        _write_arrivals(editor.writer, saved, appended)
        _read_back(editor.writer, appended, moves)
        _write_other_files(root, relinking.other_files)
        _write_departures(editor.writer, appended, final, moves)
        return Outcome(moves=moves, before=stored, after=after, relinking=relinking)

    return edit_pages(root.path, under_lock, dry_run=dry_run)


def mend_links(root: Root) -> Relinking:
    """Mend the links that earlier moves broke. Faults in the tree do not stop this, since no entry moves."""

    def under_lock(editor: Editor) -> Relinking:
        tree = load_tree(root)
        relinking = plan_relinking(tree, Moves(tree))
        final = _with_links_mended(tree, relinking)
        _write_other_files(root, relinking.other_files)
        for path in relinking.pages:
            editor.writer.write(path, tree.text_of(path), final.text_of(path))
        return relinking

    return edit_pages(root.path, under_lock)


def movable_part(tree: Tree) -> Tree:
    """The tree without the inbox's damaged files, so that one of them does not stop the others from moving."""
    damaged = [path for path, page in tree.inbox.items() if page.themes or damage_in(page.outline, path)]
    if not damaged:
        return tree
    return tree.with_texts(dict.fromkeys(damaged))


def refuse_unmendable(tree: Tree) -> None:
    """Refuse a tree with an error that no move can mend."""
    errors = _errors_among(findings_in(tree, errors_only=True))
    refuse_any([error for error in errors if error.code not in _MENDABLE])


def _errors_among(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def _check_conserved(before: Tree, moves: Moves, appended: Tree, after: Tree) -> None:
    """Each page must parse into exactly the entries that it had, plus those arriving, less those leaving."""
    for path in dict.fromkeys([*moves.arriving, *moves.leaving, *moves.deleted, *moves.whole_texts]):
        contents_of = cache(_contents_of)  # Most pages change in only one of the two stages.
        found_before = contents_of(before.pages.get(path))
        found_between = contents_of(appended.pages.get(path))
        found_after = contents_of(after.pages.get(path))

        expected_between = found_before + _contents_in(moves.arriving.get(path, []))
        expected_after = expected_between.copy()
        # Unlike `-`, this keeps a negative count, so an entry that is to leave but is not there is caught.
        expected_after.subtract(_contents_in(moves.leaving.get(path, [])))

        if found_between != expected_between or found_after != expected_after:
            message = "the entries would not read back as they are, so nothing was moved"
            raise CtxError(message, "look for an indented heading or open HTML among them", path)


def _contents_of(page: Page | None) -> Counter[str]:
    if page is None:
        return Counter()
    return Counter(entry.content for entry in page.entries)


def _contents_in(parcels: list[Parcel]) -> Counter[str]:
    return Counter(parcel.entry.content for parcel in parcels)


def _check_valid(before: Tree, moves: Moves, after: Tree) -> None:
    """Refuse a result that has errors, and note any check that could not be made."""
    # A copy that was left in the inbox is read as part of the entry that it repeats, so it stops no move.
    findings = [finding for finding in findings_in(after, errors_only=True) if not after.is_piece(finding.entry)]
    errors = _errors_among(findings)
    if not errors:
        moves.notes.extend(map(str, findings))
        return

    # Where the fault was there already, point at the files as they are.
    codes = {error.code for error in errors}
    earlier = [finding for finding in findings_in(before, errors_only=True) if finding.code in codes]
    refuse_any(earlier)
    refuse_any(errors)


def _with_links_mended(tree: Tree, relinking: Relinking) -> Tree:
    """The tree with its links mended, provided that each page still has the same entries."""
    if not relinking.pages:
        return tree
    mended = tree.with_texts(relinking.pages)
    for path in relinking.pages:
        old_keys = [entry.key for entry in tree.pages[path].entries]
        new_keys = [entry.key for entry in mended.pages[path].entries]
        if old_keys != new_keys:
            raise CtxError("mending its links would change which entries this page has", "mend them by hand", path)
    return mended


def _deepest_first(tree: Tree) -> list[Path]:
    """Themes before the pages that list them, and the root after them all."""
    return sorted(tree.pages, key=lambda path: (path == tree.root.path, -len(path.parts)))


def _write_arrivals(writer: Writer, old: Tree, new: Tree) -> None:
    for path in _deepest_first(new):
        writer.write(path, old.text_of(path), new.text_of(path))


def _read_back(writer: Writer, appended: Tree, moves: Moves) -> None:
    """Nothing is removed until each file that is to keep it holds, on disk, the text that was checked."""
    for path in dict.fromkeys(moves.destinations.values()):
        writer.confirm(path, appended.pages[path].text)


def _write_departures(writer: Writer, old: Tree, new: Tree, moves: Moves) -> None:
    """Write the final pages. Those that entries leave come late and deletions last, as a rerun needs them to go on."""
    paths = _deepest_first(new)
    paths.sort(key=lambda path: path in moves.leaving)
    paths += [path for path in reversed(old.pages) if path not in new.pages]

    deleted_from_inbox = old.inbox.keys() - new.inbox.keys()
    if old.root.inbox and deleted_from_inbox:
        keep_folder(writer, old.root.inbox)
    for path in paths:
        writer.write(path, old.text_of(path), new.text_of(path))


def _write_other_files(root: Root, rewrites: list[Rewrite]) -> None:
    """Write files outside the tree as part of the transaction, each under the lock that covers it."""

    def under_locks(editor: Editor) -> None:
        for path, before, after in rewrites:
            editor.writer.write(path, before, after)

    if rewrites:
        guards = {_guard_of(rewrite.path, root) for rewrite in rewrites}
        edit_pages(sorted(guards), under_locks)


def _guard_of(path: Path, root: Root) -> Path:
    """The file whose lock covers `path`. One that ctx does not otherwise write borrows the root's."""
    if path.name.lower() == "tasks.md":
        return path
    try:
        owner, _ = page_at(path)
    except CtxError:
        return root.path
    return owner.path
