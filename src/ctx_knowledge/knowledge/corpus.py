"""All of a project's trees together."""

from collections.abc import Iterable
from pathlib import Path

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.roots import roots_of
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project

_NO_THEME = '`ctx theme list` names them, and `ctx learning add "NAME -- GIST" -s Themes` makes one'


def load_trees(project: Project, kind: str | None = None) -> list[Tree]:
    return [load_tree(root) for root in roots_of(project) if kind in (None, root.kind.name)]


def entries_in(trees: Iterable[Tree]) -> list[Entry]:
    return [entry for tree in trees for entry in tree.entries]


def find_entry(project: Project, query: str) -> Entry:
    return Selector(entries_in(load_trees(project))).one(query)


def themes_called(trees: Iterable[Tree], query: str) -> list[tuple[Tree, Path]]:
    """Theme files by slug path, else by name or last slug. A path from the root's folder also names the kind."""
    wanted = query.strip().casefold().removesuffix(".md")
    exact, loose = [], []
    for tree in trees:
        for path, page in list(tree.pages.items())[1:]:
            slug = tree.slug_of(path).casefold()
            name = tree.themes[path].name if path in tree.themes else page.title
            if wanted == slug or f"/{wanted}".endswith(f"/{tree.root.folder.name.casefold()}/{slug}"):
                exact.append((tree, path))
            elif wanted in (name.casefold(), path.stem.casefold()):
                loose.append((tree, path))
    return exact or loose


def find_theme(trees: Iterable[Tree], query: str) -> tuple[Tree, Path]:
    found = themes_called(trees, query)
    if len(found) > 1:
        slugs = ", ".join(f"{tree.root.folder.name}/{tree.slug_of(path)}" for tree, path in found)
        raise CtxError(f'"{query}" fits {slugs}', "give one of those")
    if not found:
        raise CtxError(f'no theme is called "{query}"', _NO_THEME)
    return found[0]


def find_texts(project: Project, queries: Iterable[str], kind: str | None = None) -> list[dict[str, object]]:
    """Entries and themes, each with its exact `text`."""
    trees = load_trees(project, kind)
    selector = Selector(entries_in(trees))
    found: list[dict[str, object]] = []
    for query in queries:
        if themes_called(trees, query):
            tree, path = find_theme(trees, query)
            theme = {"kind": tree.root.kind.name, "theme": tree.slug_of(path), "path": place(path)}
            found.append({**theme, "text": tree.pages[path].text})
        else:
            entry = selector.one(query)
            slug = next(tree.slug_of(entry.path) for tree in trees if entry.path in tree.pages)
            found.append(entry.as_json() | {"theme": slug or None, "superseded": entry.superseded, "text": entry.text})
    return found


def replaced_ids(project: Project, queries: Iterable[str]) -> str:
    """A `Replaces` value. It takes over what these entries replaced, so that the record outlives them."""
    selector = Selector(entries_in(load_trees(project)))
    entries = [selector.one(query) for query in queries]
    return ", ".join(dict.fromkeys(id for entry in entries for id in (entry.id, *entry.replaces)))
