"""`ctx setup`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.agents.git_setup import set_up_git
from ctx_knowledge.cli.arguments import DryRun, Json, project
from ctx_knowledge.cli.output import say, say_all, say_json, table
from ctx_knowledge.project.errors import place

Remove = Annotated[bool, typer.Option("--remove", help="Take out what this command puts in.")]


def git(remove: Remove = False, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Have git merge the pages entry by entry.

    Commit .gitattributes. Git does not clone its config, so run this once in each clone.

    Example:
      ctx setup git
    """
    _report(set_up_git(project(), remove=remove, dry_run=dry_run), dry_run, as_json)


def _report(done: dict[Path, str], dry_run: bool, as_json: bool) -> None:
    if as_json:
        say_json(
            {
                "dry_run": dry_run,
                "files": [{"path": place(path), "change": verb} for path, verb in done.items()],
            }
        )
    elif done:
        say_all(
            table(
                ((f"would be {verb}" if dry_run else verb, place(path)) for path, verb in done.items()), "<<"
            )
        )
    else:
        say("Nothing to change")
