"""Deliberate changes to an entry: `ctx edit`, `ctx supersede` and `ctx remove`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli import drafts
from ctx_knowledge.cli.arguments import (
    AllowSecret,
    At,
    AtAsFrom,
    DryRun,
    EntryId,
    Json,
    Reason,
    at_terminal,
    commit_named,
    input_from,
    project,
)
from ctx_knowledge.cli.editor import edit_text
from ctx_knowledge.cli.output import say, say_json, warn, warn_of
from ctx_knowledge.operations.entries import (
    EditEntry,
    ReadEntry,
    ReplaceEntry,
    SupersedeEntry,
    edit_entry,
    read_entry,
    replace_entry,
    supersede_entry,
)
from ctx_knowledge.project.locate import Project
from ctx_knowledge.render.entries import changed_line, consolidated_line
from ctx_knowledge.results.entries import ChangedEntry


def edit(
    id: EntryId,
    title: Annotated[str, typer.Option(metavar="TEXT", help="The new title.", show_default=False)] = "",
    body: Annotated[str, typer.Option(metavar="TEXT", help="The new body.", show_default=False)] = "",
    file: drafts.TextFile = None,
    context: drafts.Context = "",
    lesson: drafts.Lesson = "",
    application: drafts.Application = "",
    rationale: drafts.Rationale = "",
    consequence: drafts.Consequence = "",
    consolidates: drafts.Consolidates = None,
    replaces: drafts.Replaces = None,
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Change an entry where it stands, keeping its id.

    A part such as --lesson replaces the paragraph with that label. With no option it opens $EDITOR, or reads
    stdin. Text from there or from --file is the new body, or the whole entry if it starts with the heading.

    Example:
      ctx edit "Payment webhooks arrive twice" --lesson "They can arrive any number of times"
    """
    here = project()
    texts = (title, body, context, lesson, application, rationale, consequence)
    has_options = bool(replaces or consolidates) or any(text.strip() for text in texts)
    text = ""
    if file:
        text, _ = input_from(file)
    elif not has_options:
        if at_terminal():
            report_change("Edited", _edit_in_editor(here, id, allow_secret=allow_secret), as_json)
            return
        text, _ = input_from(drafts.STDIN_ARGUMENT)
    request = EditEntry(
        id=id,
        title=title,
        body=body,
        text=text,
        context=context,
        lesson=lesson,
        application=application,
        rationale=rationale,
        consequence=consequence,
        replaces=replaces or (),
        consolidates=consolidates or (),
        allow_secret=allow_secret,
    )
    edited = edit_entry(here, request)
    report_change("Edited", edited, as_json)
    if edited["consolidated"] and not as_json:
        say(consolidated_line(edited["consolidated"]))


def _edit_in_editor(here: Project, id: str, *, allow_secret: bool) -> ChangedEntry:
    entry = read_entry(here, ReadEntry(id=id))

    def save(text: str, _: Path) -> ChangedEntry:
        request = ReplaceEntry(id=entry["id"], text=text, before=entry["content"], allow_secret=allow_secret)
        return replace_entry(here, request)

    return edit_text(entry["content"] + "\n", ".md", save)


def supersede(
    id: EntryId,
    by: Annotated[str, typer.Option(metavar="ID", help="The entry that holds now.", show_default=False)],
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Mark an entry as overtaken by another.

    It stays searchable, and leaves briefings and packets.

    Example:
      ctx supersede "Card refunds fail after 120 days" --by "Refund retries need idempotency keys"
    """
    entry = supersede_entry(project(), SupersedeEntry(id=id, by=by, dry_run=dry_run))
    report_change("Would supersede" if dry_run else "Superseded", entry, as_json)


def remove(
    id: EntryId,
    reason: Reason,
    ref: At = "HEAD",
    from_ref: AtAsFrom = None,
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Remove an entry, leaving only its id, the date and a reason.

    It also serves for an entry that was already deleted by hand, and takes the id of a task, a goal or a lost rule.

    Example:
      ctx remove "Test cards skip the bank challenge" --reason "It held a real card number"
    """
    from ctx_knowledge.operations.removing import RemoveEntry, remove_entry

    ref = commit_named(ref, from_ref)
    removed = remove_entry(project(), RemoveEntry(id=id, reason=reason, ref=ref, allow_secret=allow_secret))
    if as_json:
        say_json(removed)
    else:
        say(f"✓ Removed {removed['id']}; the record is {removed['path']}")
    warn_of(removed["warnings"])
    for note in removed["notes"]:
        warn(note)


def report_change(verb: str, entry: ChangedEntry, as_json: bool) -> None:
    """Print what happened to an entry, and any warnings."""
    if as_json:
        say_json(entry)
    else:
        say(changed_line(verb, entry))
    warn_of(entry["warnings"])
