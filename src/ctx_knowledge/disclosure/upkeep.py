"""Renaming, merging and unfolding themes. Each change is a set of moves, so it can be run again if interrupted."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from ctx_knowledge.disclosure.links import Passage, is_same_entry, link_from, same_but_for_links
from ctx_knowledge.disclosure.moves import Listing, Moves
from ctx_knowledge.disclosure.rewrite import bullet_edit
from ctx_knowledge.disclosure.themes import ThemeNames, adopt, check_listing
from ctx_knowledge.knowledge.bullets import GIST_CEILING
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.page import Page, other_text
from ctx_knowledge.knowledge.slugs import slug_fault, slug_for, slug_key
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.escapes import heading_text
from ctx_knowledge.markdown.splice import Edit, splice
from ctx_knowledge.project.errors import CtxError, place


def set_gist(moves: Moves, path: Path, gist: str) -> None:
    name = _listing(moves, path).name
    check_listing(name, gist)
    if not gist:
        raise CtxError("the gist is empty", "say in one line what the theme covers")
    moves.listings[path] = Listing(name, gist)


def rename(moves: Moves, path: Path, name: str, slug: str | None) -> None:
    """Give a theme another name. Its file, and the folder of its own themes, follow the slug."""
    tree = moves.tree
    check_listing(name, "")
    page = tree.page_at(path)
    target = renamed_path(tree, path, name, slug)
    title_edits = _title_edits(page, name)
    if path in tree.themes:
        moves.listings[path] = Listing(name, tree.themes[path].gist)

    if target == path:
        moves.whole_texts[path] = splice(page.text, title_edits)
    else:
        _relocate(moves, path, target, title_edits)
    _check_name_is_free(moves, path, name, target)


def _relocate(moves: Moves, path: Path, target: Path, title_edits: list[Edit]) -> None:
    """Move a theme's file to `target`, and the files of its own themes along with it."""
    tree = moves.tree
    new_paths = {path: target}
    for old in tree.pages:
        if old.is_relative_to(tree.folder_of(path)) and tree.is_under(old, path):
            new_paths[old] = _rebased(old, path, target)

    for old, new in new_paths.items():
        edits = _bullet_edits(tree.pages[old], new)
        if old == path:
            edits += title_edits
        text = splice(tree.pages[old].text, edits)

        saved = tree.text_of(new)
        if saved is None:
            moves.relocate(old, new, text)
        elif same_but_for_links(tree, Passage(text, old), Passage(saved, new), going=new_paths):
            moves.relocate(old, new, saved)  # An interrupted run made this copy.
        elif old != path:
            raise CtxError("a file is in the way", "run `ctx disclosure repair`", new)


def renamed_path(tree: Tree, path: Path, name: str, slug: str | None) -> Path:
    """The file that a theme has once it is renamed."""
    if not slug:
        slug = slug_for(name, (), tree.root.settings.title_slug_max_len)
    fault = slug_fault(slug)
    if fault:
        raise CtxError(f'the slug "{slug}" {fault}', "use letters, digits and hyphens")
    if slug_key(slug) == slug_key(path.stem):
        return path
    return path.with_name(f"{slug}.md")


def merge(moves: Moves, source: Path, target: Path, gist: str | None) -> None:
    """Move all the entries of the theme `source` to `target`. Without a `gist`, the two themes' gists are joined."""
    if moves.tree.is_under(target, source):
        raise CtxError("a theme cannot be merged into itself or a part of itself", "swap the two", source)
    _send_all(moves, source, target)
    kept = _listing(moves, target)
    if gist:
        check_listing(kept.name, gist)
    else:
        gist = _joint_gist(moves, kept, moves.listing_of(source))
    moves.listings[target] = Listing(kept.name, gist)


def unfold(moves: Moves, path: Path) -> None:
    """Move a theme's entries back to the root, and delete the theme."""
    _send_all(moves, path, moves.tree.root.path)


def move_entries(moves: Moves, ids: Sequence[str], target: Path) -> None:
    """Move the entries with these ids to the page `target`, wherever they are now."""
    wanted = set(ids)
    _send(moves, [entry for entry in moves.tree.entries if entry.id in wanted], target)
    adopt(moves, target)


def _check_name_is_free(moves: Moves, path: Path, name: str, target: Path) -> None:
    siblings = ThemeNames(moves).under(moves.tree.parent_of(path))
    for other, other_name in siblings.names.items():
        if other in (path, moves.relocated.get(path)):
            continue
        same_slug = slug_key(other.stem) == slug_key(target.stem)
        same_name = other_name.casefold() == name.casefold()
        if same_slug or same_name:
            raise CtxError(f'"{other_name}" already has that name or slug', "use `ctx theme merge` to join them", other)


def _title_edits(page: Page, name: str) -> list[Edit]:
    """Make `name` the `#` title of a page that has one."""
    if not page.title:
        return []
    title = page.outline.headings[0]
    line = page.text[title.start : title.end].rstrip("\r\n")
    return [Edit(title.start, title.start + len(line), f"# {heading_text(name)}")]


def _bullet_edits(page: Page, new: Path) -> list[Edit]:
    """For a page that is going to `new`, point its bullets at where their themes are going."""
    edits = []
    for bullet in page.bullets:
        theme = Path(os.path.normpath(page.path.parent / bullet.link))
        link = link_from(new, _rebased(theme, page.path, new))
        if link != bullet.link:
            edits.append(bullet_edit(page, bullet, bullet.name, bullet.gist, link))
    return edits


def _rebased(path: Path, old: Path, new: Path) -> Path:
    """Where `path` goes when the theme at `old` takes its folder along to `new`."""
    folder = old.with_suffix("")
    if not path.is_relative_to(folder):
        return path
    return new.with_suffix("") / path.relative_to(folder)


def _joint_gist(moves: Moves, kept: Listing, merged: Listing | None) -> str:
    """Both gists if they fit in one, and else that of the theme which remains."""
    if merged is None or merged.gist in kept.gist:
        return kept.gist
    both = f"{kept.gist}; {merged.gist}".lstrip("; ")
    if len(both) <= GIST_CEILING:
        return both
    moves.notes.append(f'"{kept.name}" keeps its gist, which may not cover: {merged.gist}')
    return kept.gist


def _send_all(moves: Moves, source: Path, target: Path) -> None:
    """Send everything under `source` to `target`. A file that holds more than entries is kept."""
    tree = moves.tree
    pages = [page for path, page in tree.pages.items() if tree.is_under(path, source)]

    entries = []
    kept: set[Path] = set()
    for page in pages:
        entries += page.entries
        if _has_own_text(tree, page):
            moves.notes.append(f"{place(page.path)} stays, because it or its bullet holds text of its own")
            kept.update(tree.pages_above(page.path))

    for page in pages:
        if page.path not in kept:
            moves.deleted[page.path] = target
    _send(moves, entries, target)


def _send(moves: Moves, entries: Iterable[Entry], target: Path) -> None:
    """Move entries to `target`. One that an interrupted run has put there already is only removed."""
    tree = moves.tree
    there = {entry.key: entry for entry in tree.page_at(target).entries}
    for entry in entries:
        if entry.path == target:
            continue
        copy = there.get(entry.key)
        if copy and is_same_entry(tree, entry, copy, going=moves.deleted):
            moves.drop(entry, keeping=copy)
        else:
            moves.move(entry, target, with_tail=entry.path != tree.root.path)


def _has_own_text(tree: Tree, page: Page) -> bool:
    theme = tree.themes.get(page.path)
    if theme and theme.bullet.end != theme.bullet.text_end:  # Notes are nested under its bullet.
        return True
    return bool(other_text(page, title=False, tails=False))


def _listing(moves: Moves, path: Path) -> Listing:
    listing = moves.listing_of(path)
    if listing is None:
        raise CtxError("no bullet lists this theme", "run `ctx disclosure repair`", path)
    return listing
