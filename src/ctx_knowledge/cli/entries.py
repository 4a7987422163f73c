"""Deliberate changes to an entry: `ctx edit`, `ctx remove` and `ctx restore`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli import drafts
from ctx_knowledge.cli.arguments import DryRun, EntryId, Json, Reason, at_terminal, input_from, listed, project
from ctx_knowledge.cli.editor import edit_text
from ctx_knowledge.cli.output import report_entry, say, say_all, say_json, warn
from ctx_knowledge.history import restoring
from ctx_knowledge.knowledge import removal
from ctx_knowledge.knowledge.compose import PARTS, tidy
from ctx_knowledge.knowledge.corpus import entries_in, find_entry, load_trees, replaced_ids
from ctx_knowledge.knowledge.edit import revised, rewrite, set_fields, superseded_by
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.markdown.splice import line_ending, with_ending
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project, repository_top

FromRef = Annotated[str, typer.Option("--from", metavar="REF", help="A commit that has the entry.")]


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
    replaces: drafts.Replaces = None,
    as_json: Json = False,
) -> None:
    """Change an entry where it stands, keeping its id.

    A part such as --lesson replaces the paragraph with that label. With no option it opens $EDITOR, or reads
    stdin. Text from there or from --file is the new body, or the whole entry if it starts with the heading.

    Example:
      ctx edit "Payment webhooks arrive twice" --lesson "They can arrive any number of times"
    """
    here = project()
    entry = find_entry(here, id)
    given = zip(PARTS, (context, lesson, application, rationale, consequence), strict=True)
    parts = {name: value for name, value in given if value.strip()}
    consolidated = replaced_ids(here, listed(replaces)).split(", ") if replaces else []
    asked = bool(title.strip() or body.strip() or parts or consolidated)
    if not (asked or file) and at_terminal():
        edited = edit_text(f"{entry.content}\n", ".md", lambda text, _: _replace_whole(here, entry, text))
    else:
        text = tidy(input_from(file or Path("-"))[0]) if file or not asked else body
        if not (text or asked):
            raise CtxError("there is no new text", "give --title, --body, --file or a part such as --lesson")

        def change(old: Entry) -> str:
            content = revised(here, old, title.strip(), text.strip(), parts)
            ids = ", ".join(dict.fromkeys([*old.replaces, *consolidated]))
            return set_fields(old, {"Replaces": ids}, content) if consolidated else content

        whole = not asked and text.startswith(f"{'#' * entry.heading.level} ")
        edited = _replace_whole(here, entry, text) if whole else rewrite(here, entry, change)
    report_entry("Edited", edited, as_json)


def _replace_whole(here: Project, entry: Entry, text: str) -> Entry:
    def change(current: Entry) -> str:
        if current.content != entry.content:
            raise CtxError("someone changed this entry meanwhile", "edit it again", current.path, current.line)
        unchanged = tidy(text) == tidy(entry.content)
        return entry.content if unchanged else with_ending(tidy(text), line_ending(entry.outline.text))

    return rewrite(here, entry, change)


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
    here = project()
    old, new = find_entry(here, id), find_entry(here, by)
    if dry_run:
        superseded_by(old, new)
        report_entry("Would supersede", old, as_json)
    else:
        report_entry("Superseded", rewrite(here, old, lambda entry: superseded_by(entry, new)), as_json)


def remove(id: EntryId, reason: Reason, ref: FromRef = "HEAD", as_json: Json = False) -> None:
    """Remove an entry, leaving only its id, the date and a reason.

    It also serves for an entry that was already deleted by hand.

    Example:
      ctx remove "Test cards skip the bank challenge" --reason "It held a real card number"
    """
    here = project()
    selector = Selector(entries_in(load_trees(here)))
    in_git = repository_top(here.top.resolve())
    if len({entry.id for entry in selector.matches(id)}) == 1:
        entry = selector.matches(id)[0]
    else:
        entry = restoring.past_entries(here, ref, [id])[0] if in_git and not selector.matches(id) else selector.one(id)
    done = removal.remove(here, entry, reason)
    if as_json:
        say_json(done._asdict() | {"path": place(done.path)})
    else:
        say(f"✓ Removed {done.id}; the record is {place(done.path)}")
    for theme in removal.themes_quoting(here, entry):
        warn(f"warning: {theme} may quote the entry; see `ctx theme rename` and `ctx theme gist`")
    if in_git:
        warn("Any commit that had the entry still has it. If it held a secret, revoke the secret.")


def restore(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="The entries to bring back.")] = None,
    ref: FromRef = "HEAD",
    every: Annotated[bool, typer.Option("--all", help="Bring back every entry that was lost.")] = False,
    as_json: Json = False,
) -> None:
    """Bring entries back from git, byte for byte.

    Example:
      ctx restore --all --from HEAD
    """
    if bool(ids) == every:
        raise typer.BadParameter("give ids or --all")
    here = project()
    restored = restoring.restore(here, restoring.past_entries(here, ref, ids or []))
    if as_json:
        say_json({"restored": [entry.as_json() for entry in restored]})
    else:
        say_all([f'✓ Restored {e.id} "{e.title}" at {e.place}' for e in restored] or [f"No entry is lost since {ref}"])
