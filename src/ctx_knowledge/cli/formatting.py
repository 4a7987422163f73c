"""`ctx fmt`."""

from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, KindName, PageFiles, page_named, roots_named
from ctx_knowledge.cli.output import say_all, say_json, warn
from ctx_knowledge.knowledge.formatting import format_pages
from ctx_knowledge.project.errors import place


def fmt(
    files: PageFiles = None,
    check: Annotated[bool, typer.Option("--check", help="Change nothing; exit 1 if something would change.")] = False,
    as_json: Json = False,
    kind: KindName = None,
) -> None:
    """Tidy the pages' Markdown with mdformat.

    An entry whose identity, code or visible text would change is left alone, with a note.

    Example:
      ctx fmt
    """
    only = {page_named(file, kind)[1] for file in files or ()}
    done = [format_pages(root, only, check=check) for root in roots_named(files, kind)]
    changed, notes = ([place(path) for item in done for path in item.changed], [n for item in done for n in item.notes])
    if as_json:
        say_json({"changed": changed, "notes": notes})
    else:
        for note in notes:
            warn(f"note: {note}")
        say_all([f"{'Would format' if check else 'Formatted'} {path}" for path in changed] or ["Nothing to format"])
    raise typer.Exit(int(check and bool(changed)))
