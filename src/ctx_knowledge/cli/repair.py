"""`ctx disclosure repair`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Apply, Json, KindName, PageFiles, existing, roots_named
from ctx_knowledge.cli.output import say, say_all, say_json
from ctx_knowledge.disclosure import repair as repairing
from ctx_knowledge.markdown.splice import split_lines
from ctx_knowledge.project.errors import CtxError


def repair(
    files: PageFiles = None,
    apply: Apply = False,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="PATH[:LINE]", help="Of copies of one entry, keep this one.")
    ] = None,
    as_json: Json = False,
    kind: KindName = None,
) -> None:
    """Mend doubled entries, unlisted theme files and entries below the theme list.

    Where copies differ, it shows them and waits for --keep. The other copy is saved in the archive.

    Example:
      ctx disclosure repair --apply
    """
    places = {_place(text): text for text in keep or ()}
    plans = [(root, repairing.plan_repair(root, places)) for root in roots_named(files, kind)]
    for unused in places.keys() - {at for _, plan in plans for at in plan.chosen}:
        raise CtxError(f"no doubled entry is at {places[unused]}", "run this without --keep to see the places")
    steps = [step for _, plan in plans for step in plan.steps]
    undecided = [copies for _, plan in plans for copies in plan.undecided]
    applied = apply and not undecided
    for root, plan in plans:
        if applied and plan.steps:
            repairing.repair(root, places)
    if as_json:
        choices = [[copy.as_json() | {"text": copy.content} for copy in copies] for copies in undecided]
        say_json({"applied": applied, "steps": steps, "undecided": choices})
    else:
        say_all(f"{'✓' if applied else '-'} {step}" for step in steps)
        for copies in undecided:
            say("", f'"{copies[0].title}" has copies that differ:')
            for copy in copies:
                say("", f"  --keep {copy.place}", *(f"    | {line}" for line in split_lines(copy.content)))
        if not (steps or undecided):
            say("Nothing to repair")
        elif not (applied or undecided):
            say("Nothing has changed. Add --apply to do this.")
    if undecided:
        raise CtxError("nothing was changed", "name each copy to keep with --keep, and add --apply")


def _place(text: str) -> repairing.Place:
    found = re.fullmatch(r"(.+):(\d+)", text)
    return existing(Path(found[1] if found else text)).resolve(), int(found[2]) if found else None
