"""The text of a new entry."""

import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from ctx_knowledge.knowledge.entry import FIELD_NAMES
from ctx_knowledge.knowledge.kinds import DECISION, Kind
from ctx_knowledge.markdown.escapes import contained, heading_text, item_text
from ctx_knowledge.markdown.fields import field_lines, trailing_fields
from ctx_knowledge.markdown.splice import Edit, splice, with_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.settings import Settings

PARTS = ("context", "lesson", "application", "rationale", "consequence")
_PLACEHOLDERS = ("tbd", "n/a", "na", "none", "see chat", "see above", "see below", "pending", "to be done")


class Draft(NamedTuple):
    """What a user gives for a new entry. The first line of `text` is its title.

    A discovery needs no parts: its title is the claim, and its fields say where that holds.
    """

    text: str
    parts: Mapping[str, str] = MappingProxyType({})
    section: str = ""
    fields: tuple[tuple[str, str], ...] = ()
    is_discovery: bool = False

    @property
    def title(self) -> str:
        return one_line(tidy(self.text).partition("\n")[0])

    @property
    def rest(self) -> str:
        return tidy(self.text).partition("\n")[2].strip("\n")


def tidy(text: str) -> str:
    return with_ending(text.removeprefix("\ufeff"), "\n").strip()


def one_line(text: str) -> str:
    return " ".join(text.split())


def check_draft(kind: Kind, draft: Draft, settings: Settings) -> None:
    if not draft.title:
        raise CtxError(f"the {kind.name} has no text", "give it as words, --file, --json-file or on stdin")
    required = () if draft.is_discovery else kind.required_parts
    if missing := [f"--{name}" for name in required if not draft.parts.get(name, "").strip()]:
        raise CtxError(f"a {kind.name} needs {', '.join(missing)}", "say each in a sentence or two")
    check_parts({name: draft.parts.get(name, "") for name in kind.required_parts}, settings)


def check_parts(parts: Mapping[str, str], settings: Settings) -> None:
    placeholders = {one_line(phrase).casefold() for phrase in (*_PLACEHOLDERS, *settings.placeholders)}
    for name, value in parts.items():
        if one_line(value).casefold() in placeholders:
            raise CtxError(f'--{name} is the placeholder "{value.strip()}"', "write what a later reader needs")


def dated_entry(kind: Kind, draft: Draft, timestamp: str) -> str:
    given = {name: draft.parts[name] for name in (*kind.required_parts, *PARTS) if draft.parts.get(name)}
    if kind is DECISION:
        given = {"status": "Accepted", "context": given["context"], "decision": draft.title} | given
    paragraphs = [draft.rest, *(part(name, value) for name, value in given.items())]
    return section(2, f"[{timestamp}] {draft.title}", paragraphs, draft.fields)


def part(name: str, value: str) -> str:
    value = tidy(value)
    # A fence or list has to start a line of its own.
    gap = "\n\n" if "\n" in value and re.match(r"```|~~~|[-*+] |1[.)] |\||>", value) else " "
    return f"**{name.capitalize()}**:{gap}{value}"


def section(level: int, title: str, paragraphs: Iterable[str], fields: Iterable[tuple[str, str]] = ()) -> str:
    """One entry, whatever its paragraphs hold."""
    body = "\n\n".join(contained(paragraph, level) for paragraph in paragraphs if paragraph)
    blocks = [f"{'#' * level} {heading_text(title)}", without_fields(body), field_lines(fields)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def bullet(text: str, fields: Iterable[tuple[str, str]], marker: str) -> str:
    """One list item. Its later lines are indented, so that they end with it."""
    first, *rest = re.sub(r"\A[-*+] ", "", tidy(text)).split("\n")
    if first.startswith("```"):
        first, rest = "", [first, *rest]
    lines = [*contained("\n".join(rest), 3).split("\n")] if rest else []
    lines += field_lines(fields).splitlines()
    item = [f"{marker} {item_text(first)}".rstrip(), *(f"  {line}" if line else "" for line in lines)]
    return without_fields("\n".join(item)) + "\n"


def without_fields(body: str) -> str:
    """Escape closing bullets that would read as the entry's field list."""
    colons = [body.index(":", field.start) for field in trailing_fields(body, FIELD_NAMES)]
    return splice(body, (Edit(at, at, "\\") for at in colons))
