"""`ctx learning add`, `ctx decision add`, `ctx convention add` and `ctx discovery add`."""

from collections.abc import Callable

from ctx_knowledge.cli import drafts
from ctx_knowledge.cli.arguments import AllowSecret, Json, Sources, Surfaces, Tags, project
from ctx_knowledge.cli.output import say, say_json, warn, warn_of
from ctx_knowledge.operations.adding import DISCOVERY, AddEntry, add_entry_or_theme
from ctx_knowledge.render.entries import sequel_lines
from ctx_knowledge.results.entries import AddedEntry, DeclaredTheme

# The commands to suggest when a new entry is much like an old one.
_WAYS = {
    "edit it": "ctx edit {old}",
    "replace it": "ctx edit {new} --consolidates {old}",
    "supersede it": "ctx supersede {old} --by {new}",
}


def _add_command(kind: str, *, hidden: tuple[str, ...], help: str) -> Callable[..., None]:
    """The command for one kind. Each takes every option, as in the Go ctx, and leaves the `hidden` out of its help."""

    def command(
        words: drafts.Words = None,
        context: drafts.Context = "",
        lesson: drafts.Lesson = "",
        application: drafts.Application = "",
        rationale: drafts.Rationale = "",
        consequence: drafts.Consequence = "",
        section: drafts.Section = "",
        priority: drafts.Priority = "",
        file: drafts.TextFile = None,
        json_file: drafts.JsonFile = None,
        session_id: drafts.SessionId = "",
        branch: drafts.Branch = "",
        commit: drafts.Commit = "",
        sources: Sources = None,
        surfaces: Surfaces = None,
        tags: Tags = None,
        supersedes: drafts.Supersedes = None,
        consolidates: drafts.Consolidates = None,
        replaces: drafts.Replaces = None,
        allow_secret: AllowSecret = False,
        as_json: Json = False,
    ) -> None:
        here = project()
        values = drafts.gather(
            words,
            file,
            json_file,
            context=context,
            lesson=lesson,
            application=application,
            rationale=rationale,
            consequence=consequence,
            section=section,
            priority=priority,
            session_id=session_id,
            branch=branch,
            commit=commit,
        )
        request = AddEntry(
            kind=kind,
            sources=sources or (),
            surfaces=surfaces or (),
            tags=tags or (),
            replaces=replaces or (),
            supersedes=supersedes or (),
            consolidates=consolidates or (),
            allow_secret=allow_secret,
            **values,
        )
        _report(add_entry_or_theme(here, request), as_json)

    command.__doc__ = help
    return drafts.hiding(command, "priority", *hidden)


def _report(added: AddedEntry | DeclaredTheme, as_json: bool) -> None:
    if as_json:
        say_json(added)
    elif "themes" in added:
        say(f"✓ Added to {added['page']}")
    elif added["existing"]:
        say(f"✓ Already in {added['page']} as {added['id']}", *sequel_lines(added, _WAYS))
    else:
        say(f"✓ Added to {added['page']} as {added['id']}", *sequel_lines(added, _WAYS))
    warn_of(added["warnings"])
    for note in added["notes"]:
        warn(note)


learning = _add_command(
    "learning",
    hidden=("rationale", "consequence"),
    help="""Add a learning. It needs a context, a lesson and an application.

    Example:
      ctx learning add "Retries need jitter" -c "An outage" -l "Clients retried in step" -a "Add jitter"
    """,
)
decision = _add_command(
    "decision",
    hidden=("lesson", "application"),
    help="""Add a decision. It needs a context, a rationale and a consequence.

    Example:
      ctx decision add "Use SQLite" -c "One writer" -r "No server to run" --consequence "No replicas"
    """,
)
convention = _add_command(
    "convention",
    hidden=("context", "lesson", "application", "rationale", "consequence"),
    help="""Add a rule to a section, wherever that now lives.

    Without --section, the first line of the text titles a new section.

    Example:
      ctx convention add "Name a test for the behaviour that it shows" -s Testing
    """,
)
discovery = _add_command(
    DISCOVERY,
    hidden=("rationale", "consequence"),
    help="""Add a learning that packets will carry. It needs --from, and --surface or --tags.

    Example:
      ctx discovery add "Only a webhook's event id is stable" --from "event id" --surface src/webhooks.py
    """,
)
