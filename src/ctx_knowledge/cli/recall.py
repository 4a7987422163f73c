"""The way back down: `ctx search`, `ctx list` and `ctx show`."""

from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, KindFilter, Limit, Tags, listed, project
from ctx_knowledge.cli.output import say_all, say_json, say_verbatim, warn
from ctx_knowledge.recall import search as searching
from ctx_knowledge.recall.filters import Filters
from ctx_knowledge.recall.index import with_index

Theme = Annotated[str | None, typer.Option(metavar="NAME", help="Only this theme and those under it, or `staging`.")]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="From this day, month or year on.")]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="Up to the end of this day, month or year.")]


def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY...", help="Any text. None of it is syntax.")],
    kind: KindFilter = None,
    theme: Theme = None,
    tags: Tags = None,
    since: Since = None,
    until: Until = None,
    limit: Limit = 10,
    as_json: Json = False,
) -> None:
    """Find entries, staged or folded.

    Example:
      ctx search refund webhooks
    """
    filters = Filters(kind, theme, listed(tags), since, until)
    _report(with_index(project(), lambda index: searching.search(index, " ".join(query), filters, limit)), as_json)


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
    filters = Filters(kind, theme, listed(tags), since, until)
    _report(with_index(project(), lambda index: searching.list_entries(index, filters, limit)), as_json)


def show(
    names: Annotated[list[str], typer.Argument(metavar="ID...", help="Entries or themes, by id, title or slug.")],
    kind: KindFilter = None,
    as_json: Json = False,
) -> None:
    """Print an entry or a theme, byte for byte.

    Example:
      ctx show "Payment webhooks arrive twice"
    """
    from ctx_knowledge.knowledge.corpus import find_texts

    found = find_texts(project(), names, kind)
    if as_json:
        say_json(found[0] if len(found) == 1 else {"results": found})
    else:
        say_verbatim("\n".join(str(item["text"]) for item in found))


def _report(results: searching.Results, as_json: bool) -> None:
    for warning in results.warnings:
        warn(f"warning: {warning}")
    if as_json:
        say_json(results.as_json())
    else:
        say_all(results.lines())
