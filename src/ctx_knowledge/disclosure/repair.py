"""Mending what a lost plan or a bad merge left behind. The only copy of a text is never deleted."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.disclosure.mover import move, refuse_unmendable
from ctx_knowledge.disclosure.moves import Moves
from ctx_knowledge.disclosure.themes import adopt
from ctx_knowledge.knowledge.copies import copies_in, same_text
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.identity import hashed_id
from ctx_knowledge.knowledge.invariants import is_misplaced
from ctx_knowledge.knowledge.page import Page, parse_page
from ctx_knowledge.knowledge.removal import set_aside_folder
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.markdown.splice import Edit, end_of_line, splice
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import project_around

Place = tuple[Path, int | None]


class Repair(NamedTuple):
    """`undecided` holds the copies that differ, of which the user has yet to name one."""

    steps: list[str]
    undecided: list[list[Entry]]
    chosen: set[Place]


def plan_repair(root: Root, keep: Collection[Place]) -> Repair:
    saved = load_tree(root)
    tree = _with_one_list(saved)
    refuse_unmendable(tree)
    return _arrange(saved, tree, keep)[1]


def repair(root: Root, keep: Collection[Place]) -> None:
    saved: list[Tree] = []

    def tidy(tree: Tree) -> Tree:
        saved.append(tree)
        return _with_one_list(tree)

    def arrange(tree: Tree) -> Moves:
        moves, planned = _arrange(saved[-1], tree, keep)
        if planned.undecided:
            raise CtxError("the copies have changed", "run this again", root.path)
        return moves

    move(root, arrange, tidy=tidy)


def _arrange(saved: Tree, tree: Tree, keep: Collection[Place]) -> tuple[Moves, Repair]:
    """`tree` is `saved` with its lists merged. Places are given as they are in `saved`, which the user sees."""
    moves = Moves(tree)
    seen = dict(zip(tree.entries, saved.entries, strict=True))
    tidied = [path for path in tree.pages if tree.text_of(path) != saved.text_of(path)]
    planned = Repair([f"list each theme of {place(path)} once, in one list" for path in tidied], [], set())
    dropped = set()
    for copies in copies_in(tree):
        named = {copy: at for copy in copies for at in ((copy.path, None), (copy.path, seen[copy].line)) if at in keep}
        planned.chosen.update(named.values())
        if len(named) != 1 and not all(same_text(copies[0], copy) for copy in copies):
            planned.undecided.append([seen[copy] for copy in copies])
            continue
        kept = max(named or copies, key=lambda copy: _standing(tree, copy))
        for copy in (copy for copy in copies if copy is not kept):
            moves.drop(copy, keeping=kept)
            dropped.add(copy)
            fate = "drop" if same_text(copy, kept) else f"set aside in {place(_set_aside(moves, copy))}"
            planned.steps.append(f'"{kept.title}": keep {seen[kept].place}, and {fate} the copy at {seen[copy].place}')
    for entry in tree.entries:
        if is_misplaced(entry) and entry not in dropped:
            moves.move(entry, entry.path)
            planned.steps.append(f'"{entry.title}": move it from {seen[entry].place} to above "## Themes"')
    for page in tree.orphans:
        if page.path not in moves.listings:
            adopt(moves, page.path)
        planned.steps.append(f"list {place(page.path)} in {place(tree.parent_of(page.path))}")
    return moves, planned


def _standing(tree: Tree, entry: Entry) -> tuple[bool, bool, int]:
    """Of equal copies, the one to keep is where it belongs, in a listed theme, and as deep as any."""
    return not entry.below_themes, entry.path in tree.themes, len(entry.path.parts)


def _set_aside(moves: Moves, entry: Entry) -> Path:
    root = moves.tree.root
    path = set_aside_folder(project_around(root.path, root.settings)) / f"{hashed_id(entry.id, entry.content)}.md"
    moves.records[path] = entry.text
    return path


def _with_one_list(tree: Tree) -> Tree:
    texts = {path: _without_repeats(_merged_lists(page)) for path, page in tree.pages.items() if page.themes}
    return tree.with_texts({path: text for path, text in texts.items() if text != tree.text_of(path)})


def _merged_lists(page: Page) -> Page:
    """Each later `## Themes` gives its bullets to the first, and any other text to that section's end."""
    while page.themes and (later := [span for span in page.spans if span.role == "themes"][1:]):
        text, span = page.text, later[0]
        second = parse_page(text[span.start : span.end], page.kind)
        start, end = (second.bullets[0].start, second.bullets[-1].end) if second.bullets else (0, 0)
        heading_end = second.outline.headings[0].end
        bullets = second.text[start:end].rstrip("\r\n") + page.ending * bool(end)
        rest = (second.text[heading_end : max(start, heading_end)] + second.text[max(end, heading_end) :]).strip()
        offset = page.bullets[-1].end if page.bullets else page.themes.end
        edits = [
            Edit(offset, offset, end_of_line(text[:offset], page.ending) + bullets),
            Edit(span.start, span.end, ""),
        ]
        if rest:
            edits.append(Edit(page.themes.end, page.themes.end, page.ending + rest + page.ending * 2))
        page = parse_page(splice(text, edits), page.kind, page.path)
    return page


def _without_repeats(page: Page) -> str:
    seen, repeats = set(), []
    for bullet in page.bullets:
        if (text := page.text[bullet.start : bullet.end].strip()) in seen:
            repeats.append(Edit(bullet.start, bullet.end, ""))
        seen.add(text)
    return splice(page.text, repeats)
