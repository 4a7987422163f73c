"""`ctx view`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, project
from ctx_knowledge.cli.output import say, say_json
from ctx_knowledge.project.errors import place


def view(
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to write it. By default, in the cache.")
    ] = None,
    launch: Annotated[bool, typer.Option("--open", help="Open it in a browser.")] = False,
    as_json: Json = False,
) -> None:
    """Write one HTML page that shows the knowledge, the work and the files. It works offline.

    Example:
      ctx view --out memory.html
    """
    from ctx_knowledge.view.page import write_page

    path = write_page(project(), out)
    if as_json:
        say_json({"path": place(path), "size": path.stat().st_size})
    else:
        say(f"✓ Wrote {place(path)}" + ("" if launch else "; --open shows it"))
    if launch:
        import webbrowser

        webbrowser.open(path.resolve().as_uri())
