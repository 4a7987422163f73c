"""Finding and reading entries: `ctx search`, `ctx list` and `ctx show`."""

from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, KindFilter, Limit, Tags, project
from ctx_knowledge.cli.output import say_all, say_exact_json, say_json, say_verbatim, warn, warn_of
from ctx_knowledge.operations import search as operations
from ctx_knowledge.render.search import citation_lines, result_lines
from ctx_knowledge.results.search import Results


def _kind_or_task(name: str | None) -> str | None:
    if name and not operations.is_searchable(name):
        raise typer.BadParameter("use learning, decision, convention or task")
    return name


KindOrTask = Annotated[
    str | None,
    typer.Option(
        "--kind", metavar="KIND", callback=_kind_or_task, help="Only learnings, decisions, conventions or tasks."
    ),
]
Theme = Annotated[str | None, typer.Option(metavar="NAME", help="Only this theme and those under it, or `staging`.")]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="From this day, month or year on.")]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="Up to the end of this day, month or year.")]


def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY...", help="Any text. None of it is syntax.")],
    kind: KindOrTask = None,
    theme: Theme = None,
    tags: Tags = None,
    since: Since = None,
    until: Until = None,
    limit: Limit = 10,
    as_json: Json = False,
) -> None:
    """Find entries, staged or folded, and tasks.

    Example:
      ctx search refund webhooks
    """
    request = operations.Search(
        query=" ".join(query), kind=kind, theme=theme, tags=tags or (), since=since, until=until, limit=limit
    )
    _report(operations.search(project(), request), as_json)


def list_(
    kind: KindFilter = None,
    theme: Theme = None,
    tags: Tags = None,
    since: Since = None,
    until: Until = None,
    limit: Limit = 100,
    as_json: Json = False,
) -> None:
    """List entries, newest first.

    Example:
      ctx list --kind decision --since 2026-03
    """
    request = operations.ListEntries(kind=kind, theme=theme, tags=tags or (), since=since, until=until, limit=limit)
    _report(operations.list_entries(project(), request), as_json)


def show(
    names: Annotated[list[str], typer.Argument(metavar="ID...", help="Entries, themes or tasks, by id or name.")],
    kind: KindFilter = None,
    as_json: Json = False,
) -> None:
    """Print an entry, a theme or a task, byte for byte.

    Where an entry was cited goes to stderr.

    Example:
      ctx show "Payment webhooks arrive twice"
    """
    shown = operations.show(project(), operations.Show(names=names, kind=kind))
    warn_of(shown["warnings"])
    texts = shown["results"]
    if not as_json:
        say_verbatim("\n".join(item["text"] for item in texts))
        for line in citation_lines(shown):  # On stderr, since stdout holds the exact text and nothing else.
            warn(line)
    elif len(texts) == 1:
        say_exact_json(texts[0])
    else:
        say_exact_json(shown)


def _report(results: Results, as_json: bool) -> None:
    warn_of(results["warnings"])
    if as_json:
        say_json(results)
    else:
        say_all(result_lines(results))
