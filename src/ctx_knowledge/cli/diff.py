"""`ctx diff`."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from ctx_knowledge.cli.arguments import Json, project
from ctx_knowledge.cli.output import say, say_json
from ctx_knowledge.history.diff import Diff, diff_against, line_diff
from ctx_knowledge.markdown.escapes import fenced, literal
from ctx_knowledge.project.errors import counted, place

# A line of the report, and the changed lines that go under it.
Item = tuple[str, list[str]]


def diff(
    ref: Annotated[str, typer.Argument(metavar="[REF]", help="Compare with the merge base with REF.")] = "HEAD",
    form: Annotated[Literal["text", "md", "markdown", "json"], typer.Option("--format", help="The output.")] = "text",
    as_json: Json = False,
) -> None:
    """Say what became of each entry since a commit.

    Example:
      ctx diff HEAD --format md
    """
    changes = diff_against(project(), ref)
    if as_json or form == "json":
        say_json(changes.as_json())
        return
    say(changes.summary if form == "text" else f"**{changes.summary}**")
    for title, items in _sections(changes):
        if items and form == "text":
            say("", title)
            for line, changed in items:
                say(f"  {line}", *(f"    {text}" for text in changed))
        elif items:
            say("", f"### {title}", "")
            for line, changed in items:
                say(f"- {literal(line)}", *(["", fenced("\n".join(changed), "diff"), ""] if changed else []))


def _sections(changes: Diff) -> Iterator[tuple[str, list[Item]]]:
    entries = changes.entries
    yield "Lost", [(f'{old.id} "{old.title}" was at {old.place}', []) for old in entries.lost]
    yield (
        "Edited",
        [
            (f'{new.id} "{new.title}" at {new.place}', line_diff(old.content, new.content))
            for old, new in entries.edited
        ],
    )
    yield "Removed", [(f"{gone.id} on {gone.date}: {gone.reason}", []) for gone in entries.removed]
    yield ("Replaced", [(f'{old.id} "{old.title}" by {new.id} "{new.title}"', []) for old, new in entries.replaced])
    yield "Added", [(f'{new.id} "{new.title}" at {new.place}', []) for new in entries.added]
    routes = Counter((old.path, new.path) for old, new in entries.moved)
    yield (
        "Moved",
        [(f"{counted(n, 'entry')} from {place(old)} to {place(new)}", []) for (old, new), n in routes.items()],
    )
    yield (
        "Themes",
        [
            (f"{place(path)}: {after or 'gone'}" + (f" (was: {before})" if before else " (new)"), [])
            for path, before, after in changes.themes
        ],
    )
    yield "Other text", [(place(path), lines) for path, lines in changes.other.items()]
