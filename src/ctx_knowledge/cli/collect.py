"""`ctx collect`."""

from collections import Counter

from ctx_knowledge.cli.arguments import DryRun, Json, project
from ctx_knowledge.cli.output import say, say_json, warn_of
from ctx_knowledge.operations import collecting
from ctx_knowledge.project.errors import counted
from ctx_knowledge.results.inbox import Collected


def collect(dry_run: DryRun = False, as_json: Json = False) -> None:
    """Move all that is in the inbox into the roots and TASKS.md.

    Ids and texts stay as they are. Run it on the main branch, and commit the result by itself.

    Example:
      ctx collect
    """
    result = collecting.collect(project(), collecting.Collect(dry_run=dry_run))
    warn_of(result["warnings"])
    if as_json:
        say_json(result)
    else:
        _report(result, dry_run=dry_run)


def _report(result: Collected, *, dry_run: bool) -> None:
    moved, joined = "Moved", "Joined"
    if dry_run:
        moved, joined = "Would move", "Would join"

    counts = Counter((item["kind"], item["path"]) for item in result["collected"])
    for (kind, path), count in counts.items():
        say(f"{moved} {counted(count, kind)} to {path}")
    for item in result["joined"]:
        say(f'{joined} what the inbox had of {item["id"]} "{item["title"]}" with it, in {item["path"]}')
    if not counts and not result["joined"]:
        say("Nothing to collect")
