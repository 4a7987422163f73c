"""Keeping commands from changing a borrowed entry, and from writing a personal one into the project."""

from collections.abc import Iterable

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.system import quoted


def refuse_borrowed(entry: Entry) -> None:
    """Refuse to change an entry of a source or of another project, and name the file to edit instead."""
    if entry.loan is None:
        return
    if entry.loan.file or not entry.origin:
        message = f"{entry.id} is read from a source, which ctx never rewrites"
        raise CtxError(message, "edit this file itself", entry.path, entry.line)
    remedy = f"edit this file, or run the command as `ctx --dir {quoted(entry.origin.name)} …`"
    raise CtxError(f"{entry.id} belongs to another project", remedy, entry.path, entry.line)


def refuse_any_borrowed(entries: Iterable[Entry]) -> None:
    for entry in entries:
        refuse_borrowed(entry)


def refuse_personal(entry: Entry) -> None:
    """Refuse to write the id or title of an entry from the user's `also` folders into the project's files."""
    if entry.origin and entry.origin.is_personal:
        message = f"{entry.id} is from a folder under `also`, which others who read this project may not have"
        raise CtxError(message, "add an entry of the project's own, and name that", entry.path, entry.line)
