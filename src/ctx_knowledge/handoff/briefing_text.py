"""A briefing as Markdown or JSON. Both end by saying what was left out."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from ctx_knowledge.handoff.constitution import Rule
from ctx_knowledge.handoff.quoting import Detail, Pick
from ctx_knowledge.project.encoding import size_of, tokens_in
from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.text import visible
from ctx_knowledge.results.briefing import Briefing, Heading

Section = Literal[
    "warnings",
    "answer",
    "constitution",
    "tasks",
    "for tasks",
    "themes",
    "conventions",
    "new",
    "ranked",
    "closing",
]
# The sections of the Markdown, in order.
_HEADINGS: dict[Section, str] = {
    "warnings": "Warnings",
    "answer": "What bears on your question",
    "constitution": "Constitution",
    "tasks": "Open tasks",
    "for tasks": "What bears on those tasks",
    "themes": "Themes",
    "conventions": "Conventions",
    "new": "Newest entries",
}
# In tokens. A smaller budget would be refused for the sake of a hint.
_ROOM_TO_SAY_HOW = 250
_HOW_TO_START = (
    'This project has no memory yet. Start one with `ctx learning add "Title" -c CONTEXT -l LESSON -a APPLICATION`, '
    "`ctx decision add` or `ctx task add`. `ctx init` adopts any decision records and rule files that it has."
)


class Key(NamedTuple):
    """`name` is an entry's id, or the number of a line in its section."""

    section: Section
    name: str | int


class Piece(NamedTuple):
    """A line, or an entry's text. `most` is the length that the entry was allowed, and `group` a theme's kind."""

    text: str
    pick: Pick | None = None
    detail: Detail = Detail.TITLE
    most: int = 0
    group: str = ""


Chosen = Mapping[Key, Piece]
_Sections = dict[Section, list[Piece]]


class Facts(NamedTuple):
    """All that there is, so that a briefing can count what it leaves out."""

    budget: int
    as_json: bool
    read_order: list[str]
    constitution_path: str
    rules: list[Rule]
    tasks: int
    themes: int
    entries: int
    withheld: int
    # Faults in the files that may hide something.
    gaps: list[str]
    is_partial: bool = False
    # How many entries answer the question, if there is one, and what could not be looked at for it.
    hits: int | None = None
    notes: Sequence[str] = ()


class _Omitted(NamedTuple):
    """How many things of each sort a briefing leaves out. An entry counts unless its whole text is given."""

    rules: int
    tasks: int
    themes: int
    entries: int


def as_text(facts: Facts, chosen: Chosen) -> str:
    """The briefing as it is printed, in the format that `facts` asks for."""
    if facts.as_json:
        return json_text(as_report(facts, chosen))
    return _markdown(facts, _by_section(chosen))


def json_text(report: Briefing) -> str:
    return visible(json.dumps(report, ensure_ascii=False)) + "\n"


def as_report(facts: Facts, chosen: Chosen) -> Briefing:
    """The JSON. Its `tokens_used` is still the budget, which has at least as many digits as the real figure."""
    sections = _by_section(chosen)
    texts: dict[str, list[str]] = defaultdict(list)
    for key, piece in chosen.items():
        texts[_json_key(key, piece)].append(piece.text)
    rules = facts.rules[: len(sections["constitution"])]
    return Briefing(
        generated=datetime.now().astimezone().isoformat(timespec="seconds"),
        budget=facts.budget,
        tokens_used=facts.budget,
        read_order=facts.read_order,
        constitution=[rule.text for rule in rules],
        headings=_headings_of(rules),
        tasks=texts["tasks"],
        conventions=texts["conventions"],
        themes=texts["themes"],
        decisions=texts["decisions"],
        learnings=texts["learnings"],
        excerpts=texts["excerpts"],
        summaries=texts["summaries"],
        ranked=texts["ranked"],
        instruction=" ".join([*_notices(facts, sections), _closing(facts, sections)]),
        omitted=sum(_count_omitted(facts, sections)),
        warnings=texts["warnings"],
    )


def counted_report(facts: Facts, chosen: Chosen) -> Briefing:
    """The JSON, with the tokens that it really takes."""
    report = as_report(facts, chosen)
    # Writing the count in may shorten the text, and so change the count.
    for _ in range(3):
        report["tokens_used"] = tokens_in(size_of(json_text(report)))
    return report


def _by_section(chosen: Chosen) -> _Sections:
    sections: _Sections = defaultdict(list)
    for key, piece in chosen.items():
        sections[key.section].append(piece)
    return sections


def _json_key(key: Key, piece: Piece) -> str:
    """The list of the JSON that a piece goes in. For an entry, that depends on its kind and how much is given."""
    if piece.pick is None:
        return key.section
    if piece.detail is Detail.TITLE:
        return "summaries"
    if piece.detail is Detail.EXCERPT:
        return "excerpts"
    return f"{piece.pick.entry.kind}s"


def _headings_of(rules: list[Rule]) -> list[Heading]:
    headings = []
    for number, rule in enumerate(rules):
        headings += [Heading(text=text, first_rule=number) for text in rule.headings]
    return headings


def _markdown(facts: Facts, sections: _Sections) -> str:
    blocks = ["# Project briefing"]
    blocks += [f"> {notice}" for notice in _notices(facts, sections)]
    for section, heading in _HEADINGS.items():
        pieces = sections[section]
        if not pieces:
            continue
        blocks.append(f"## {heading}")
        if section == "constitution":
            rules = facts.rules[: len(pieces)]
            blocks.append("".join(rule.markdown for rule in rules).strip())
        elif section == "themes":
            blocks += _theme_blocks(pieces)
        else:
            blocks += _blocks(pieces)
    blocks.append(_closing(facts, sections))
    return visible("\n\n".join(blocks)) + "\n"


def _theme_blocks(themes: list[Piece]) -> list[str]:
    by_kind: dict[str, list[Piece]] = defaultdict(list)
    for theme in themes:
        by_kind[theme.group].append(theme)
    return [f"Of {kind}:\n{_bullets(group)}" for kind, group in by_kind.items()]


def _blocks(pieces: list[Piece]) -> list[str]:
    """Each text under a heading, and then a list of the lines."""
    blocks = []
    lines = []
    for piece in pieces:
        if piece.detail is Detail.TITLE:
            lines.append(piece)
        else:
            blocks.append(f"### {piece.text}")
    if blocks and lines:
        blocks.append("### Titles only")
    if lines:
        blocks.append(_bullets(lines))
    return blocks


def _bullets(pieces: list[Piece]) -> str:
    return "\n".join(f"- {piece.text}" for piece in pieces)


def _notices(facts: Facts, sections: _Sections) -> list[str]:
    """What the reader must know before all else."""
    notices = []
    missing = len(facts.rules) - len(sections["constitution"])
    if missing:
        notices.append(f"The constitution does not fit: read {facts.constitution_path} for {counted(missing, 'rule')}.")
    if facts.hits == 0:
        notices.append("No entry bears on this: nothing matches.")
    if _has_no_memory(facts) and facts.budget >= _ROOM_TO_SAY_HOW:
        notices.append(_HOW_TO_START)
    return notices


def _has_no_memory(facts: Facts) -> bool:
    may_hide_something = facts.gaps or facts.is_partial
    has_something = facts.rules or facts.tasks or facts.entries or facts.withheld
    return not (has_something or may_hide_something)


def _closing(facts: Facts, sections: _Sections) -> str:
    left_out = _left_out(facts, sections)
    sentence = "Nothing was left out."
    if left_out:
        sentence = f"Left out: {'; '.join(left_out)}."
    return " ".join([sentence, *(piece.text for piece in sections["closing"])])


def _left_out(facts: Facts, sections: _Sections) -> list[str]:
    """A phrase for each sort of thing that is missing, with the command that shows it."""
    rules, tasks, themes, entries = _count_omitted(facts, sections)
    left_out = []
    if rules:
        left_out.append(counted(rules, "rule"))
    if tasks:
        left_out.append(f"{counted(tasks, 'task')} (`ctx task list`)")
    if themes:
        left_out.append(f"{counted(themes, 'theme')} (`ctx theme list`)")
    if entries:
        left_out.append(f"the text of {counted(entries, 'entry')} (`ctx search WORDS`, `ctx show ID`)")
    if facts.withheld:
        left_out.append(f"{counted(facts.withheld, 'entry')} withheld as stale or superseded (`ctx list`)")
    if facts.gaps:
        left_out.append(f"whatever {counted(len(facts.gaps), 'fault')} in the files may hide (`ctx validate`)")
    if facts.is_partial:
        left_out.append("whatever is not indexed yet (`ctx agent` has it)")
    return left_out


def _count_omitted(facts: Facts, sections: _Sections) -> _Omitted:
    whole_entries = 0
    for pieces in sections.values():
        whole_entries += sum(piece.detail is Detail.WHOLE for piece in pieces)
    return _Omitted(
        rules=len(facts.rules) - len(sections["constitution"]),
        tasks=facts.tasks - len(sections["tasks"]),
        themes=facts.themes - len(sections["themes"]),
        entries=facts.entries - whole_entries,
    )
