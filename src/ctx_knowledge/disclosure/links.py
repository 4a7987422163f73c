"""Where a relative link leads, and whether two copies of a text differ only in how they spell their links.

A move that mends links writes the mended copy before it removes the old one. If it is interrupted in between, the
next run must still know the two for one entry.
"""

import os
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.links import Link, relative_links
from ctx_knowledge.markdown.splice import Edit, splice, with_ending
from ctx_knowledge.project.locate import CONTEXT_NAME, project_around
from ctx_knowledge.project.repository import repository_top


class Passage(NamedTuple):
    """Some text, and the page that its links start from."""

    text: str
    page: Path


def top_of(root: Root) -> Path:
    """The top of the root's repository, or else of its project. A link that opens with `/` starts there."""
    folder = root.path.parent
    top = repository_top(folder)
    if top and top.name == CONTEXT_NAME:  # A submodule, which belongs to the project around it.
        return repository_top(top.parent) or top.parent
    return top or project_around(root.path, root.settings).top


def target_of(link: Link, page: Path, top: Path) -> Path:
    """The file that `link` names when it stands on `page`."""
    if not link.path:
        return page
    folder = top if link.is_rooted else page.parent
    return Path(os.path.normpath(folder / link.path.lstrip("/")))


def link_from(page: Path, target: Path) -> str:
    """The path that leads from `page` to `target`."""
    return Path(os.path.relpath(target, page.parent)).as_posix()


def is_same_entry(tree: Tree, first: Entry, second: Entry, going: Container[Path] = ()) -> bool:
    """Whether two entries have the same text, apart from links that a move has mended."""
    one = Passage(first.content, page=tree.root.links_start(first.path))
    other = Passage(second.content, page=tree.root.links_start(second.path))
    return same_but_for_links(tree, one, other, going)


def same_but_for_links(tree: Tree, first: Passage, second: Passage, going: Container[Path]) -> bool:
    """Whether two texts differ in nothing but line endings, and links that mean the same from their own pages.

    `going` holds the pages that the move deletes.
    """
    first_text = with_ending(first.text, "\n")
    second_text = with_ending(second.text, "\n")
    if first_text == second_text:
        return True

    first_links = relative_links(first_text, wanted=lambda link: True)
    second_links = relative_links(second_text, wanted=lambda link: True)
    if _without_destinations(first_text, first_links) != _without_destinations(second_text, second_links):
        return False
    if len(first_links) != len(second_links):
        return False

    top = top_of(tree.root)
    for one, other in zip(first_links, second_links, strict=True):
        if one.fragment != other.fragment:
            return False
        targets = {target_of(one, first.page, top), target_of(other, second.page, top)}
        if one.typed == other.typed or len(targets) == 1:
            continue
        if not _differ_by_a_move(tree, targets, one.fragment, going):
            return False
    return True


def _without_destinations(text: str, links: list[Link]) -> str:
    return splice(text, [Edit(link.start, link.end, "") for link in links])


def _differ_by_a_move(tree: Tree, targets: set[Path], fragment: str, going: Container[Path]) -> bool:
    """Whether two pages can be the old and the new place of one heading, or of one deleted page's entries."""
    if not all(tree.root.holds(target) for target in targets):
        return False
    if fragment:
        return True
    return any(target in going or target not in tree.pages for target in targets)
