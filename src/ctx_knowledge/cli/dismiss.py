"""`ctx dismiss`."""

from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import AllowSecret, EntryId, Json, Reason, project
from ctx_knowledge.cli.output import say, say_json, warn_of
from ctx_knowledge.operations import dismissal
from ctx_knowledge.render.health import dismissal_lines


def dismiss(
    id: EntryId,
    code: Annotated[
        str, typer.Argument(metavar="CODE", help="The warning's code or the concern's type.", show_default=False)
    ],
    reason: Reason = "",
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Record on an entry that a warning or concern was looked at.

    It is no longer reported, to you or to your team, until the entry's text changes.

    Example:
      ctx dismiss "Partial refunds need whole cents" overlap --reason "The lesson behind the decision"
    """
    result = dismissal.dismiss(project(), dismissal.Dismiss(id=id, code=code, reason=reason, allow_secret=allow_secret))
    warn_of(result["warnings"])
    if as_json:
        say_json(result)
    else:
        say(*dismissal_lines(result))
