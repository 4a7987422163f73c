"""A convention's bullets. Each is a rule of its own, and can be lost while the convention stays."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ctx_knowledge.history.changes import successors_of
from ctx_knowledge.history.rewording import rewordings, words_of
from ctx_knowledge.knowledge.entry import FIELD_NAMES, Entry
from ctx_knowledge.knowledge.identity import hashed_id
from ctx_knowledge.knowledge.kinds import CONVENTION
from ctx_knowledge.knowledge.lint.duplicates import same_text
from ctx_knowledge.markdown.fields import read_field
from ctx_knowledge.markdown.splice import is_rule
from ctx_knowledge.project.errors import place
from ctx_knowledge.results.history import Located

_MARKER = re.compile(r"(?:[-*+]|\d{1,9}[.)])[ \t]+")


@dataclass(eq=False, slots=True)
class Rule:
    """A bullet. `wording` is its first paragraph. Offsets are into its page, and `end` is past its nested lines."""

    convention: Entry
    wording: str
    indent: int
    start: int
    wording_end: int
    end: int

    @property
    def words(self) -> str:
        return words_of(self.wording)

    @property
    def id(self) -> str:
        return hashed_id("R", f"{self.convention.id}\n{self.words}")

    @property
    def line(self) -> int:
        return self.convention.outline.line_of(self.start)

    @property
    def text(self) -> str:
        return self.convention.outline.text[self.start : self.end]

    def as_json(self) -> Located:
        return Located(id=self.id, title=self.wording, path=place(self.convention.path), line=self.line)


class LostRule(NamedTuple):
    """A rule that is gone from `convention`, which is as it is now. `rewording` is a new rule much like it."""

    rule: Rule
    convention: Entry
    rewording: Rule | None


def rules_of(convention: Entry) -> list[Rule]:
    """The bullets of a convention at any depth, except its fields."""
    outline = convention.outline
    rules: list[Rule] = []
    enclosing: list[Rule] = []
    growing = None  # The rule whose first paragraph the next line may continue.
    content_end = convention.start + len(convention.content)
    for start, _, line in outline.lines(convention.heading.end, content_end):
        content = line.strip()
        if not content:
            growing = None
            continue
        indent = len(line) - len(line.lstrip())
        end = start + len(line.rstrip())
        is_prose = outline.block_at(start) is None and not _opens_a_block(content)
        marker = _MARKER.match(content)

        is_wrapped_line = is_prose and not marker
        if growing and is_wrapped_line:
            growing.wording += f" {content}"
            growing.wording_end = end
        else:
            growing = None
            enclosing = [rule for rule in enclosing if rule.indent < indent]

        if marker and is_prose and not read_field(content, FIELD_NAMES):
            wording = content[marker.end() :]
            growing = Rule(convention, wording=wording, indent=indent, start=start, wording_end=end, end=end)
            rules.append(growing)
            enclosing.append(growing)

        for rule in enclosing:
            rule.end = end
    return rules


def _opens_a_block(line: str) -> bool:
    return is_rule(line) or line.startswith(("#", "```", "~~~"))


def rules_in(entries: Iterable[Entry]) -> list[Rule]:
    """The rules of all the conventions among these entries."""
    rules = []
    for entry in entries:
        if entry.kind is CONVENTION:
            rules += rules_of(entry)
    return rules


def lost_rules(old: Sequence[Entry], new: Sequence[Entry], removed: Container[str]) -> list[LostRule]:
    """The rules that no convention has any longer. One that was only made longer, or was removed, is not lost."""
    conventions = _conventions(new, removed)
    successors = successors_of(_conventions(old, removed), conventions)
    edited = [(was, now) for was, now in successors.items() if not same_text(was, now)]
    if not edited:
        return []

    surviving = {rule.words for rule in rules_in(conventions)}
    lost: dict[str, LostRule] = {}
    for was, now in edited:
        for loss in _lost_from(was, now, surviving):
            if loss.rule.id not in removed:
                lost.setdefault(loss.rule.id, loss)
    return list(lost.values())


def _conventions(entries: Sequence[Entry], removed: Container[str]) -> list[Entry]:
    return [entry for entry in entries if entry.kind is CONVENTION and entry.id not in removed]


def _lost_from(was: Entry, now: Entry, surviving: Container[str]) -> list[LostRule]:
    """The rules that one convention has lost. `surviving` holds the words of every rule that there is now."""
    old_rules = rules_of(was)
    old_words = {rule.words for rule in old_rules}
    gone = _without(old_rules, surviving)
    added = _without(rules_of(now), old_words)
    reworded = _rewordings_of(gone, added)

    lost = []
    for rule in gone:
        rewording = reworded.get(rule)
        if rewording is None or not _extends(rewording, rule):
            lost.append(LostRule(rule, convention=now, rewording=rewording))
    return lost


def _without(rules: list[Rule], words: Container[str]) -> list[Rule]:
    return [rule for rule in rules if rule.words not in words]


def _rewordings_of(gone: list[Rule], added: list[Rule]) -> dict[Rule, Rule]:
    positions = rewordings(
        old=[rule.wording for rule in gone],
        new=[rule.wording for rule in added],
    )
    return {gone[old]: added[new] for old, new in positions.items()}


def _extends(new: Rule, old: Rule) -> bool:
    """Whether a rule only gained words at its end. Words in front could reverse it, as "Never" does."""
    return new.words.startswith(f"{old.words} ")
