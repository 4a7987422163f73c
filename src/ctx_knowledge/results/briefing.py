"""Briefings."""

from typing import TypedDict


class Heading(TypedDict):
    """A heading of the constitution. `first_rule` is the index in `constitution` of the rule that follows it."""

    text: str
    first_rule: int


class Briefing(TypedDict):
    """`conventions`, `decisions` and `learnings` hold whole entries, `excerpts` cut ones, and `summaries` titles."""

    generated: str
    budget: int
    tokens_used: int
    read_order: list[str]
    constitution: list[str]
    headings: list[Heading]
    tasks: list[str]
    conventions: list[str]
    themes: list[str]
    decisions: list[str]
    learnings: list[str]
    excerpts: list[str]
    summaries: list[str]
    ranked: list[str]
    instruction: str
    omitted: int
    warnings: list[str]


class FittedBriefing(TypedDict):
    """`text` is `briefing` in the form that was asked for, and is what the budget bounds."""

    briefing: Briefing
    text: str
    warnings: list[str]
