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
from ctx_knowledge.project.options import option
from ctx_knowledge.project.settings import Settings

# The labelled paragraphs that an entry can be given, such as `**Lesson**: …`.
PARTS = ("context", "lesson", "application", "rationale", "consequence")
_PLACEHOLDERS = ("tbd", "n/a", "na", "none", "see chat", "see above", "see below", "pending", "to be done")
# A fence, list, table or quote, which has to start a line of its own.
_BLOCK_OPENER = r"```|~~~|[-*+] |1[.)] |\||>"
_DEEPEST_ENTRY_LEVEL = 3


class Draft(NamedTuple):
    """What a user gives for a new entry. The first line of `text` is its title.

    A discovery needs no parts: its title is the claim, and its fields say where that holds.
    `section_fields` are for the section that a convention's bullet joins by way of the inbox.
    """

    text: str
    parts: Mapping[str, str] = MappingProxyType({})
    section: str = ""
    fields: tuple[tuple[str, str], ...] = ()
    section_fields: tuple[tuple[str, str], ...] = ()
    is_discovery: bool = False

    @property
    def title(self) -> str:
        first_line, _, _ = tidy(self.text).partition("\n")
        return one_line(first_line)

    @property
    def rest(self) -> str:
        _, _, later_lines = tidy(self.text).partition("\n")
        return later_lines.strip("\n")


def given_parts(request: object) -> dict[str, str]:
    """The parts that are not blank, from a request that has an attribute for each of `PARTS`."""
    parts = {name: getattr(request, name) for name in PARTS}
    return {name: text for name, text in parts.items() if text.strip()}


def tidy(text: str) -> str:
    """Typed text with plain line endings, and no BOM or surrounding white space."""
    return with_ending(text.removeprefix("\ufeff"), "\n").strip()


def one_line(text: str) -> str:
    return " ".join(text.split())


def check_draft(kind: Kind, draft: Draft, settings: Settings) -> None:
    """Refuse a draft that has no title, or lacks a part that its kind needs."""
    if not draft.title:
        remedy = f"give it as words, {option('file')}, {option('json_file')} or on stdin"
        raise CtxError(f"the {kind.name} has no text", remedy)
    required = settings.required_parts.get(kind.name, kind.required_parts)
    missing = [option(name) for name in required if name not in draft.parts]
    if missing and not draft.is_discovery:
        raise CtxError(f"a {kind.name} needs {', '.join(missing)}", "say each in a sentence or two")
    check_parts({name: draft.parts.get(name, "") for name in kind.required_parts}, settings)


def check_parts(parts: Mapping[str, str], settings: Settings) -> None:
    """Refuse a part that only stands in for an answer, such as `TBD`."""
    placeholders = {one_line(phrase).casefold() for phrase in (*_PLACEHOLDERS, *settings.placeholders)}
    for name, value in parts.items():
        if one_line(value).casefold() in placeholders:
            raise CtxError(f'{option(name)} is the placeholder "{value.strip()}"', "write what a later reader needs")


def dated_entry(kind: Kind, draft: Draft, timestamp: str) -> str:
    """The text of a learning or a decision. The parts that its kind needs come first."""
    parts = {}
    if kind is DECISION:
        parts = {"status": "Accepted", "context": draft.parts.get("context", ""), "decision": draft.title}
    for name in (*kind.required_parts, *PARTS):
        if draft.parts.get(name):
            parts[name] = draft.parts[name]

    labelled = [part(name, value) for name, value in parts.items() if value]
    return section(2, f"[{timestamp}] {draft.title}", [draft.rest, *labelled], draft.fields)


def part(name: str, value: str) -> str:
    """A paragraph with its label."""
    label = f"**{name.capitalize()}**:"
    value = tidy(value)
    if "\n" in value and re.match(_BLOCK_OPENER, value):
        return f"{label}\n\n{value}"
    return f"{label} {value}"


def section(level: int, title: str, paragraphs: Iterable[str], fields: Iterable[tuple[str, str]] = ()) -> str:
    """The text of one entry. Headings and fields in the paragraphs are made harmless, so that it reads as one."""
    heading = f"{'#' * level} {heading_text(title)}"
    body = "\n\n".join(contained(paragraph, level) for paragraph in paragraphs if paragraph)
    blocks = [heading, without_fields(body), field_lines(fields)]
    return "\n\n".join(block for block in blocks if block) + "\n"


def bullet(text: str, fields: Iterable[tuple[str, str]], marker: str) -> str:
    """One list item. Its later lines are indented, so that they end with it."""
    text = re.sub(r"\A[-*+] ", "", tidy(text))
    if text.startswith("```"):
        text = f"\n{text}"  # A fence starts on the line below the marker.
    first_line, _, rest = text.partition("\n")
    later_lines = []
    if rest:
        later_lines += contained(rest, _DEEPEST_ENTRY_LEVEL).split("\n")
    later_lines += field_lines(fields).splitlines()

    lines = [f"{marker} {item_text(first_line)}".rstrip()]
    for line in later_lines:
        lines.append(f"  {line}" if line else "")
    return without_fields("\n".join(lines)) + "\n"


def without_fields(body: str) -> str:
    """Escape closing bullets that would read as the entry's field list."""
    colons = [body.index(":", field.start) for field in trailing_fields(body, FIELD_NAMES)]
    return splice(body, [Edit(colon, colon, "\\") for colon in colons])
