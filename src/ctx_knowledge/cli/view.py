"""`ctx view`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, input_from, project
from ctx_knowledge.cli.output import say, say_json, warn, warn_of


def view(
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to write it. By default, in the cache.")
    ] = None,
    launch: Annotated[bool, typer.Option("--open", help="Open it in a browser.")] = False,
    plan: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Open on this digest plan, to review and edit it.")
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="The root or theme file that the plan is for, if it does not say."),
    ] = None,
    also: Annotated[bool, typer.Option("--also", help="Include your own folders, listed under `also`.")] = False,
    as_json: Json = False,
) -> None:
    """Write one HTML page that shows the knowledge, the work and the files. It works offline.

    Example:
      ctx view --out memory.html
      ctx digest --out plan.yaml
      ctx view --plan plan.yaml --open
    """
    from ctx_knowledge.operations.view import WritePage, write_page
    from ctx_knowledge.view.page import render_page

    request = WritePage(out=out, file=file, also=also)
    if plan:
        text, source = input_from(plan)
        request = WritePage(out=out, plan=text, source=source, file=file, also=also)
    written = write_page(project(), request, render_page)
    if as_json:
        say_json(written)
    elif launch:
        say(f"✓ Wrote {written['path']}")
    else:
        say(f"✓ Wrote {written['path']}; --open shows it")
    warn_of(written["warnings"])
    if launch:
        open_in_browser(written["path"])


def open_in_browser(path: str) -> None:
    import webbrowser

    if not webbrowser.open(Path(path).resolve().as_uri()):
        warn(f"warning: no browser could be started; open {path} in one")
