"""Looking after themes, and the links that lead into them. A theme is named by its name or its slug."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from pathlib import Path

from ctx_knowledge.disclosure import upkeep
from ctx_knowledge.disclosure.mover import mend_links, move
from ctx_knowledge.disclosure.moves import Moves
from ctx_knowledge.disclosure.neighbours import out_of_reach
from ctx_knowledge.knowledge.borrowed.refusals import refuse_any_borrowed
from ctx_knowledge.knowledge.corpus import entries_in, find_theme, load_trees, read_corpus, themes_called
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.gaps import Gap, absent_roots, gaps_in_tree
from ctx_knowledge.knowledge.kinds import kind_called, kind_named
from ctx_knowledge.knowledge.removed import removed_ids
from ctx_knowledge.knowledge.roots import Root, find_roots
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.knowledge.serving import served_entries
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.operations.secrecy import refuse_secrets
from ctx_knowledge.project.encoding import size_of
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.writer import Writer, exclusively
from ctx_knowledge.results.themes import ListedTheme, Moved, Relinked, Themes


@dataclass(frozen=True, kw_only=True)
class ListThemes:
    kind: str | None = None


@dataclass(frozen=True, kw_only=True)
class RenameTheme:
    """With no `slug`, one is made from `name`."""

    theme: str
    name: str
    slug: str | None = None
    kind: str | None = None
    relink: bool = False
    dry_run: bool = False
    allow_secret: bool = False


@dataclass(frozen=True, kw_only=True)
class SetGist:
    theme: str
    gist: str
    kind: str | None = None
    dry_run: bool = False
    allow_secret: bool = False


@dataclass(frozen=True, kw_only=True)
class MergeThemes:
    """With no `gist`, the theme `into` gets both gists if they fit."""

    theme: str
    into: str
    gist: str | None = None
    kind: str | None = None
    relink: bool = False
    dry_run: bool = False
    allow_secret: bool = False


@dataclass(frozen=True, kw_only=True)
class MoveEntries:
    ids: Sequence[str]
    to: str
    relink: bool = False
    dry_run: bool = False


@dataclass(frozen=True, kw_only=True)
class Unfold:
    """`names` holds one theme, or entries."""

    names: Sequence[str]
    kind: str | None = None
    relink: bool = False
    dry_run: bool = False


@dataclass(frozen=True, kw_only=True)
class MendLinks:
    """`files` are roots or theme files. With none, every root is taken."""

    files: Sequence[Path] = ()
    kind: str | None = None
    dry_run: bool = False


def list_themes(project: Project, request: ListThemes) -> Themes:
    """Every theme with its gist, each followed by its own themes."""
    removed = removed_ids(project)
    themes = []
    gaps = absent_roots(project, kind_called(request.kind or ""))
    for tree in _trees(project, request.kind):
        gaps += [*gaps_in_tree(tree), *_unlisted(tree)]
        paths = sorted(tree.themes, key=lambda path: path.with_suffix("").parts)
        themes += [_listed(tree, path, removed) for path in paths]
    return Themes(themes=themes, warnings=[str(gap) for gap in gaps])


def rename_theme(project: Project, request: RenameTheme) -> Moved:
    """Rename a theme and its file."""
    refuse_secrets(request)
    tree, path = _theme_to_rename(_trees(project, request.kind), request)
    arrange = partial(upkeep.rename, path=path, name=request.name.strip(), slug=request.slug)
    return _change(project, tree.root, arrange, relink=request.relink, dry_run=request.dry_run)


def set_gist(project: Project, request: SetGist) -> Moved:
    """Set the line that says what a theme covers."""
    refuse_secrets(request)
    tree, path = find_theme(_trees(project, request.kind), request.theme)
    arrange = partial(upkeep.set_gist, path=path, gist=request.gist.strip())
    return _change(project, tree.root, arrange, relink=False, dry_run=request.dry_run)


def merge_themes(project: Project, request: MergeThemes) -> Moved:
    """Move all of one theme into another."""
    refuse_secrets(request)
    trees = _trees(project, request.kind)
    # Where two kinds have a theme of that name, the one that also has the other theme is meant.
    having_target = [tree for tree in trees if themes_called([tree], request.into)]
    tree, source = find_theme(having_target or trees, request.theme)
    _, target = find_theme([tree], request.into)
    arrange = partial(upkeep.merge, source=source, target=target, gist=request.gist)
    return _change(project, tree.root, arrange, relink=request.relink, dry_run=request.dry_run)


def move_entries(project: Project, request: MoveEntries) -> Moved:
    """Move entries to a theme, from wherever they are."""
    tree, ids = _entries_of_one_tree(project, load_trees(project), request.ids)
    _, target = find_theme([tree], request.to)
    arrange = partial(upkeep.move_entries, ids=ids, target=target)
    return _change(project, tree.root, arrange, relink=request.relink, dry_run=request.dry_run)


def unfold(project: Project, request: Unfold) -> Moved:
    """Bring entries, or a whole theme, back to staging."""
    trees = _trees(project, request.kind)
    if len(request.names) == 1 and themes_called(trees, request.names[0]):
        tree, path = find_theme(trees, request.names[0])
        arrange = partial(upkeep.unfold, path=path)
    else:
        tree, ids = _entries_of_one_tree(project, trees, request.names)
        arrange = partial(upkeep.move_entries, ids=ids, target=tree.root.path)
    return _change(project, tree.root, arrange, relink=request.relink, dry_run=request.dry_run)


def relink(project: Project | None, request: MendLinks) -> Relinked:
    """Mend the links that earlier moves broke: those in entries, and those in other files that lead to entries."""
    roots = find_roots(project, request.files, request.kind)
    absent = []
    if project and not request.files:
        absent = absent_roots(project)

    def mend_all(_: Writer) -> Relinked:
        mends = []
        notes = {f"some links were not checked: {gap}" for gap in absent}
        for root in roots:
            relinking = mend_links(root)
            mends += relinking.mends
            notes.update(relinking.notes, out_of_reach(project, root))
        return Relinked(relinked=mends, notes=sorted(notes), warnings=sorted(notes))

    return exclusively([root.path for root in roots], mend_all, dry_run=request.dry_run)


def _trees(project: Project, kind: str | None) -> list[Tree]:
    if kind:
        return load_trees(project, kind_named(kind).name)
    return load_trees(project)


def _listed(tree: Tree, path: Path, removed: Set[str]) -> ListedTheme:
    page = tree.pages[path]
    return ListedTheme(
        kind=tree.root.kind.name,
        slug=tree.slug_of(path),
        name=tree.themes[path].name,
        gist=tree.themes[path].gist,
        path=place(path),
        entries=len(served_entries(page, removed)),
        size=size_of(page.text),
    )


def _unlisted(tree: Tree) -> Iterator[Gap]:
    """The themes that lack either a bullet or a link."""
    for page in tree.orphans:
        yield Gap(page.path, 0, "no bullet lists this theme file; run `ctx disclosure repair`")
    for page in tree.pages.values():
        for bullet in page.bullets:
            if not bullet.link:
                yield Gap(page.path, page.outline.line_of(bullet.start), f'"{bullet.name}" links to no theme file')


def _change(project: Project, root: Root, arrange: Callable[[Moves], None], *, relink: bool, dry_run: bool) -> Moved:
    """Have `arrange` fill in the moves, for the tree as it stands under the lock, and make them."""

    def moves_for(tree: Tree) -> Moves:
        moves = Moves(tree, removed_ids(project))
        arrange(moves)
        return moves

    outcome = move(root, moves_for, relink=relink, dry_run=dry_run)
    if relink:
        outcome.relinking.notes.extend(out_of_reach(project, root))
    return outcome.as_json()


def _theme_to_rename(trees: list[Tree], request: RenameTheme) -> tuple[Tree, Path]:
    """The theme that the request names. An interrupted rename may have left a copy that answers to that name too."""
    found = themes_called(trees, request.theme)
    if len(found) == 2:
        for (tree, path), (_, other) in permutations(found):
            if upkeep.renamed_path(tree, path, request.name.strip(), request.slug) == other:
                return tree, path
    return find_theme(trees, request.theme)


def _entries_of_one_tree(project: Project, trees: list[Tree], queries: Sequence[str]) -> tuple[Tree, list[str]]:
    """The tree that holds all the entries that `queries` name, and their ids."""
    if not queries:
        raise CtxError("no entry is named", "give at least one")
    entries = _find_entries(project, trees, queries)

    kinds = [entry.kind for entry in entries]
    holders = [tree for tree in trees if tree.root.kind in kinds]
    if len(holders) > 1:
        raise CtxError("these entries are of different kinds", "move one kind at a time")
    return holders[0], [entry.id for entry in entries]


def _find_entries(project: Project, trees: list[Tree], queries: Sequence[str]) -> list[Entry]:
    removed = removed_ids(project)
    # An interrupted move leaves two copies, and the same command must still find the entry.
    by_id = {entry.id: entry for entry in entries_in(trees)}
    selector = Selector(entry for entry in by_id.values() if entry.id not in removed)
    for query in queries:
        if not selector.matches(query):
            refuse_any_borrowed(read_corpus(project).matches(query))
    return [selector.one(query) for query in queries]
