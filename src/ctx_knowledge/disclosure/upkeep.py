"""Looking after themes. Each change is a set of moves, so it can be run again after an interruption."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from ctx_knowledge.disclosure.moves import Listing, Moves
from ctx_knowledge.disclosure.themes import adopt, check_listing, siblings
from ctx_knowledge.knowledge.bullets import GIST_CEILING, bullet_line
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.page import Page, other_text
from ctx_knowledge.knowledge.slugs import slug_fault, slug_for, slug_key
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.escapes import heading_text
from ctx_knowledge.markdown.splice import Edit, splice
from ctx_knowledge.project.errors import CtxError, place


def set_gist(tree: Tree, path: Path, gist: str) -> Moves:
    moves, name = Moves(tree), _listing(tree, path).name
    check_listing(name, gist)
    if not gist:
        raise CtxError("the gist is empty", "say in one line what the theme covers")
    moves.listings[path] = Listing(name, gist)
    return moves


def retitled(tree: Tree, path: Path, name: str) -> Tree:
    """The tree with `name` as the `#` title of a theme file that has one."""
    check_listing(name, "")
    page = tree.page_at(path)
    if not page.title:
        return tree
    title = page.outline.headings[0]
    end = title.start + len(page.text[title.start : title.end].rstrip("\r\n"))
    return tree.with_texts({path: splice(page.text, [Edit(title.start, end, f"# {heading_text(name)}")])})


def rename(tree: Tree, path: Path, name: str, slug: str | None) -> Moves:
    moves = Moves(tree)
    slug = slug or slug_for(name, (), tree.root.settings.title_slug_max_len)
    if fault := slug_fault(slug):
        raise CtxError(f'the slug "{slug}" {fault}', "use letters, digits and hyphens")
    target = path if slug_key(slug) == slug_key(path.stem) else path.with_name(f"{slug}.md")
    pages = [page for page in tree.pages if tree.is_under(page, path) and target != path]
    places = {old: target if old == path else _rebased(old, path, target) for old in pages}
    texts = {old: _with_links_to(tree.pages[old], new) for old, new in places.items()}
    for other, other_name in siblings(moves, tree.parent_of(path)).items():
        clashes = slug_key(other.stem) == slug_key(slug) or other_name.casefold() == name.casefold()
        if other != path and clashes and tree.text_of(other) != texts.get(path):
            raise CtxError(f'"{other_name}" already has that name or slug', "use `ctx theme merge` to join them", other)
    if path in tree.themes:
        moves.listings[path] = Listing(name, tree.themes[path].gist)
    for old, new in (pair for pair in places.items() if pair[0] != pair[1]):
        if tree.text_of(new) not in (None, texts[old]):
            raise CtxError("a file is in the way", "run `ctx disclosure repair`", new)
        moves.relocate(old, new, texts[old])
    return moves


def merge(tree: Tree, source: Path, target: Path, gist: str | None) -> Moves:
    if tree.is_under(target, source):
        raise CtxError("a theme cannot be merged into itself or a part of itself", "swap the two", source)
    moves = _emptied(tree, source, target)
    name, own = _listing(tree, target)
    other = tree.themes[source].gist if source in tree.themes else ""
    both = own if other in own else f"{own}; {other}".lstrip("; ")
    if not gist and len(both) > GIST_CEILING:
        moves.notes.append(f'"{name}" keeps its gist, which may not cover: {other}')
    check_listing(name, gist or "")
    moves.listings[target] = Listing(name, gist or (both if len(both) <= GIST_CEILING else own))
    return moves


def unfold_theme(tree: Tree, path: Path) -> Moves:
    return _emptied(tree, path, tree.root.path)


def move_entries(tree: Tree, ids: Sequence[str], target: Path) -> Moves:
    moves, wanted = Moves(tree), set(ids)
    _send(moves, [entry for entry in tree.entries if entry.id in wanted], target)
    adopt(moves, target)
    return moves


def _emptied(tree: Tree, source: Path, target: Path) -> Moves:
    """Everything under `source` goes to `target`. A file that holds more than entries is kept."""
    moves = Moves(tree)
    pages = [page for path, page in tree.pages.items() if tree.is_under(path, source)]
    _send(moves, [entry for page in pages for entry in page.entries], target)
    kept = [page.path for page in pages if _has_own_text(tree, page)]
    moves.notes += [f"{place(path)} stays, because it or its bullet holds text of its own" for path in kept]
    moves.deleted += [page.path for page in pages if not any(tree.is_under(path, page.path) for path in kept)]
    return moves


def _send(moves: Moves, entries: Iterable[Entry], target: Path) -> None:
    there = {entry.content: entry for entry in moves.tree.page_at(target).entries}
    for entry in (entry for entry in entries if entry.path != target):
        if copy := there.get(entry.content):
            moves.drop(entry, keeping=copy)
        else:
            moves.move(entry, target, with_tail=entry.path != moves.tree.root.path)


def _has_own_text(tree: Tree, page: Page) -> bool:
    theme = tree.themes.get(page.path)
    has_notes = theme is not None and theme.bullet.end != theme.bullet.text_end
    return has_notes or bool(other_text(page, title=False, tails=False))


def _listing(tree: Tree, path: Path) -> Listing:
    if path not in tree.themes:
        raise CtxError("no bullet lists this theme", "run `ctx disclosure repair`", path)
    return Listing(tree.themes[path].name, tree.themes[path].gist)


def _rebased(page: Path, old: Path, new: Path) -> Path:
    folder = old.with_suffix("")
    return new.with_suffix("") / page.relative_to(folder) if page.is_relative_to(folder) else page


def _with_links_to(page: Page, new: Path) -> str:
    """The page's text for its new place, with its bullets linking to where their themes are going."""
    edits = []
    for bullet in page.bullets:
        child = Path(os.path.normpath(page.path.parent / bullet.link))
        link = Path(os.path.relpath(_rebased(child, page.path, new), new.parent)).as_posix()
        if link != bullet.link:
            line = bullet_line(bullet.name, bullet.gist, link, bullet.marker)
            edits.append(Edit(bullet.start, bullet.text_end, line + page.ending))
    return splice(page.text, edits)
