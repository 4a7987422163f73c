"""The text of a reply. Clients shorten a long one without saying what they cut, so each is bounded here."""

import os
from collections.abc import Iterable

from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.secrets import masked

MOST_CHARACTERS = 10_000
# What an agent may ask for with a budget. Past 25,000 tokens a client refuses the reply.
MOST_TOKENS = 17_000
USUAL_TOKENS = 2_400
_MOST_LINES = 40
_ROOM_FOR_NOTICE = 200


def reply(lines: Iterable[str], warnings: Iterable[str] = ()) -> str:
    """The lines and then the warnings. Where it is too long, the lines give way first."""
    notices = _fitted([f"warning: {warning}" for warning in warnings], MOST_CHARACTERS // 4)
    room = MOST_CHARACTERS - len("\n".join(notices))
    return "\n".join([*_fitted(list(lines), room), *notices])


def first_lines(lines: Iterable[str], command: str, most: int = _MOST_LINES) -> list[str]:
    """The first of a list, and the command that gives the rest."""
    everything = list(lines)
    if len(everything) <= most:
        return everything
    return [*everything[:most], f"and {len(everything) - most:,} more, which `{command}` lists"]


def part_of(text: str, offset: int, how_to_go_on: str) -> str:
    """A long text from `offset` on, ending at a line where it can. `{}` in `how_to_go_on` is the next offset."""
    start = max(0, offset)
    if len(text) - start <= MOST_CHARACTERS:
        return text[start:]
    limit = start + MOST_CHARACTERS - _ROOM_FOR_NOTICE
    end = text.rfind("\n", start + MOST_CHARACTERS // 2, limit) + 1
    if end == 0:
        end = limit
    return f"{text[start:end]}\n[cut here, at {end} of {len(text)} characters; {how_to_go_on.format(end)}]"


def in_full(project: Project, path: str) -> str:
    """A file that was written is named in full, so that an agent can see which worktree it is in."""
    return os.path.normpath(project.top / path)


def _fitted(lines: list[str], room: int) -> list[str]:
    if not lines:
        return []
    text = masked("\n".join(lines))
    if len(text) <= room:
        return [text]
    kept = text[: room - _ROOM_FOR_NOTICE]
    return [kept, f"[cut here, of {len(text):,} characters; ask for less, or use the ctx command]"]
