"""`ctx import`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Apply, Json, KindName, project
from ctx_knowledge.cli.output import say, say_all, say_json, warn
from ctx_knowledge.importing.importer import import_log
from ctx_knowledge.importing.sources import Left, Shape
from ctx_knowledge.knowledge.kinds import kind_called
from ctx_knowledge.markdown.links import relative_links
from ctx_knowledge.project.errors import counted, place
from ctx_knowledge.project.text import some_of


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A log, or a folder of ADRs.", show_default=False)],
    kind: KindName = None,
    shape: Annotated[Shape | None, typer.Option(help="What marks an entry. By default, it is worked out.")] = None,
    apply: Apply = False,
    as_json: Json = False,
) -> None:
    """Bring in a log that is not made of `##` entries.

    Reads headings of any level or style, repeated Decision/Rationale sections, a table, a list, or a
    folder with one record a file. The source is left alone, and a second run adds nothing.

    Example:
      ctx import README.md --kind convention
    """
    chosen = kind_called(kind or file.name.partition(".")[0])
    if not chosen:
        raise typer.BadParameter("the file's name does not say; give --kind learning, decision or convention")
    done = import_log(project(), chosen, file, shape, dry_run=not apply)
    if linked := [entry.id for entry in done.entries if relative_links(entry.text)]:
        warn(f"warning: relative links are kept as written, so check those in {some_of(linked)}")
    if as_json:
        entries = [entry.as_json() for entry in done.entries]
        left = [item._asdict() | {"path": place(item.path)} for item in done.left]
        say_json({"applied": apply, "shape": done.shape, "entries": entries, "present": done.present, "left": left})
        return
    verb = "Imported" if apply else "Would import"
    already = f"; {done.present:,} imported before" if done.present else ""
    say(f"{verb} {counted(len(done.entries), chosen.name)} into {place(done.root)} (shape: {done.shape}){already}")
    say_all(f"  {' '.join(filter(None, (e.id, e.timestamp, e.title)))}" for e in done.entries)
    if done.left:
        say("", "Not taken:", *map(_left_line, done.left))
    if done.entries and not apply:
        say("", "Nothing has changed. Add --apply to import, or --shape to read it another way.")


def _left_line(left: Left) -> str:
    span = f"-{left.last_line}" if left.last_line > left.line else ""
    return f"  {place(left.path, left.line)}{span}: {left.reason}"
