"""`ctx theme …` and `ctx relink`."""

from collections.abc import Callable
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import DryRun, Json, KindFilter, KindName, PageFiles, Relink, project, roots_named
from ctx_knowledge.cli.outcomes import Report, report_of
from ctx_knowledge.cli.output import say, say_all, say_json
from ctx_knowledge.disclosure import relink as relinking
from ctx_knowledge.disclosure import upkeep
from ctx_knowledge.disclosure.mover import move
from ctx_knowledge.disclosure.moves import Moves
from ctx_knowledge.knowledge.corpus import entries_in, find_theme, load_trees, themes_called
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.project.errors import CtxError, counted, place
from ctx_knowledge.project.files import size_of

ThemeName = Annotated[str, typer.Argument(metavar="THEME", help="A theme's name or slug.", show_default=False)]
EntryIds = Annotated[list[str], typer.Argument(metavar="ID...", help="The entries.", show_default=False)]


def list_(kind: KindFilter = None, as_json: Json = False) -> None:
    """List the themes, with their gists.

    Example:
      ctx theme list
    """
    themes = [
        {"kind": tree.root.kind.name, "slug": tree.slug_of(path), "name": theme.name, "gist": theme.gist}
        | {"path": place(path), "entries": len(tree.pages[path].entries), "size": size_of(tree.pages[path].text)}
        for tree in load_trees(project(), kind)
        for path, theme in sorted(tree.themes.items(), key=lambda item: item[0].with_suffix("").parts)
    ]
    if as_json:
        say_json({"themes": themes})
    else:
        lines = ["{kind}s/{slug} ({entries}): {name} — {gist}".format(**theme) for theme in themes]
        say_all(lines or ["There are no themes yet; `ctx digest` proposes some"])


def rename(
    theme: ThemeName,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The new name.", show_default=False)],
    slug: Annotated[str | None, typer.Option(metavar="TEXT", help="The file's name. By default, from NAME.")] = None,
    kind: KindFilter = None,
    relink: Relink = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Rename a theme and its file.

    Example:
      ctx theme rename payments "Money"
    """
    tree, path = find_theme(load_trees(project(), kind), theme)
    outcome = move(
        tree.root,
        lambda now: upkeep.rename(now, path, name.strip(), slug),
        tidy=lambda now: upkeep.retitled(now, path, name.strip()),
        dry_run=dry_run,
    )
    report_of(outcome, relink, dry_run).show(as_json)


def gist(
    theme: ThemeName,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="One line.", show_default=False)],
    kind: KindFilter = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Set the line that says what a theme covers.

    Example:
      ctx theme gist payments "Webhooks, refunds and chargebacks"
    """
    tree, path = find_theme(load_trees(project(), kind), theme)
    _change(tree, lambda now: upkeep.set_gist(now, path, text.strip()), False, dry_run).show(as_json)


def merge(
    theme: ThemeName,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The theme that remains.", show_default=False)],
    gist: Annotated[str | None, typer.Option(metavar="TEXT", help="Its gist. By default, both if they fit.")] = None,
    kind: KindFilter = None,
    relink: Relink = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Move all of one theme into another.

    Example:
      ctx theme merge gates payments --dry-run
    """
    trees = load_trees(project(), kind)
    tree, source = find_theme([tree for tree in trees if themes_called([tree], into)] or trees, theme)
    _, target = find_theme([tree], into)
    _change(tree, lambda now: upkeep.merge(now, source, target, gist), relink, dry_run).show(as_json)


def move_(
    ids: EntryIds,
    to: Annotated[str, typer.Option(metavar="THEME", help="Where they go.", show_default=False)],
    relink: Relink = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Move entries to a theme, from wherever they are.

    Example:
      ctx theme move "Partial refunds need whole cents" --to payments
    """
    tree, chosen = _entries_of_one_tree(load_trees(project()), ids)
    _, target = find_theme([tree], to)
    _change(tree, lambda now: upkeep.move_entries(now, chosen, target), relink, dry_run).show(as_json)


def unfold(
    names: Annotated[list[str], typer.Argument(metavar="THEME|ID...", help="One theme, or entries.")],
    kind: KindFilter = None,
    relink: Relink = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Bring entries, or a whole theme, back to staging.

    Example:
      ctx theme unfold payments
    """
    trees = load_trees(project(), kind)
    if len(names) == 1 and themes_called(trees, names[0]):
        tree, path = find_theme(trees, names[0])
        _change(tree, lambda now: upkeep.unfold_theme(now, path), relink, dry_run).show(as_json)
    else:
        tree, chosen = _entries_of_one_tree(trees, names)
        _change(tree, lambda now: upkeep.move_entries(now, chosen, now.root.path), relink, dry_run).show(as_json)


def relink(files: PageFiles = None, dry_run: DryRun = False, as_json: Json = False, kind: KindName = None) -> None:
    """Mend links that earlier moves broke.

    Covers links in folded entries, and links from the repository's other Markdown files to a heading that
    has moved.

    Example:
      ctx relink --dry-run
    """
    done = [relinking.relink(load_tree(root), dry_run=dry_run) for root in roots_named(files, kind)]
    mends, notes = ([mend for item in done for mend in item.mends], sorted({n for item in done for n in item.notes}))
    if as_json:
        say_json({"relinked": [mend.as_json() for mend in mends], "notes": notes})
    else:
        say(*mends, *notes, f"{'Would mend' if dry_run else 'Mended'} {counted(len(mends), 'link')}")


def _change(tree: Tree, arrange: Callable[[Tree], Moves], relink: bool, dry_run: bool) -> Report:
    return report_of(move(tree.root, arrange, dry_run=dry_run), relink, dry_run)


def _entries_of_one_tree(trees: list[Tree], queries: list[str]) -> tuple[Tree, list[str]]:
    # An interrupted move leaves two copies, and the same command must still find the entry.
    selector = Selector({entry.id: entry for entry in entries_in(trees)}.values())
    entries = [selector.one(query) for query in queries]
    if len({entry.kind for entry in entries}) > 1:
        raise CtxError("these entries are of different kinds", "move one kind at a time")
    return next(tree for tree in trees if tree.root.kind is entries[0].kind), [entry.id for entry in entries]
