"""Putting lost bullets back into their conventions."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ctx_knowledge.history.rules import LostRule, Rule, rules_in, rules_of
from ctx_knowledge.knowledge.editing import Editor
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.gathering import gather
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import load_tree, parse_in
from ctx_knowledge.markdown.splice import Edit, content_end, line_ending, with_ending
from ctx_knowledge.project.errors import CtxError

_BLANK_LINES = ("\n\n", "\r\n\r\n", "\r\r")


def restore_rules(editor: Editor, root: Root, losses: Sequence[LostRule]) -> list[Rule]:
    """Put each rule back, with its nested lines, next to the rule that it followed."""
    by_page: dict[Path, list[LostRule]] = defaultdict(list)
    for loss in _with_inbox_gathered(editor, root, losses):
        by_page[loss.convention.path].append(loss)
    restored = []
    for path, on_page in by_page.items():
        restored += _restore_to_page(editor, root, path, on_page)
    return restored


def _with_inbox_gathered(editor: Editor, root: Root, losses: Sequence[LostRule]) -> list[LostRule]:
    """The losses, once each convention has taken in the rules that the inbox adds to it.

    A convention is read together with those rules, so its own file must have them before it can be edited.
    """
    if not losses or not root.inbox_names():
        return list(losses)
    tree = load_tree(root)
    ids = {loss.convention.id for loss in losses}
    with_additions = [convention for convention in tree.pieces if convention.id in ids]
    tree = gather(editor.writer, tree, with_additions)

    stored = {entry.id: entry for entry in tree.entries}
    updated = []
    for loss in losses:
        convention = stored.get(loss.convention.id, loss.convention)
        updated.append(loss._replace(convention=convention))
    return updated


def _restore_to_page(editor: Editor, root: Root, path: Path, losses: Sequence[LostRule]) -> list[Rule]:
    edits = _edits_for(losses)
    outline = losses[0].convention.outline
    before = parse_in(root, path, outline.text)
    opened = editor.open(path, outline=outline)
    return editor.save(opened, edits, lambda text: _read_back(before, parse_in(root, path, text), losses))


def _edits_for(losses: Sequence[LostRule]) -> list[Edit]:
    # For each convention as it was and as it is, the offsets at which its lost rules started.
    lost_starts: dict[tuple[Entry, Entry], set[int]] = defaultdict(set)
    for loss in losses:
        lost_starts[loss.rule.convention, loss.convention].add(loss.rule.start)

    edits = []
    for (was, now), starts in lost_starts.items():
        edits += _Placement(now).edits(was, starts)
    return edits


def _read_back(before: Page, after: Page, losses: Sequence[LostRule]) -> list[Rule]:
    """The restored rules. The edit is refused if one is missing, or if it has changed which entries the page has."""
    rules = {(rule.convention.key, rule.words): rule for rule in rules_in(after.entries)}
    wanted = [(loss.convention.key, loss.rule.words) for loss in losses]
    same_entries = [entry.key for entry in after.entries] == [entry.key for entry in before.entries]
    if not same_entries or not rules.keys() >= set(wanted):
        message = "the bullets would not read back as they were, so nothing was written"
        raise CtxError(message, "copy them from `ctx diff` by hand", after.path)
    return [rules[name] for name in wanted]


class _Placement:
    """Goes down the old version of a convention, and finds the place of each lost rule in the present one."""

    def __init__(self, now: Entry) -> None:
        self._now = now
        self._ending = line_ending(now.outline.text)
        self._rules = rules_of(now)
        self._edits: list[Edit] = []
        # The rules above the place that has been reached, as they are now: the last one, and the last at each indent.
        self._previous: Rule | None = None
        self._siblings: dict[int, Rule] = {}

    def edits(self, was: Entry, lost_starts: set[int]) -> list[Edit]:
        """Edits that bring back the rules of `was` which start at these offsets."""
        survivors = {rule.words: rule for rule in self._rules}
        restored_up_to = 0
        for rule in rules_of(was):
            if rule.start < restored_up_to:
                continue  # It came back as part of the rule that it is nested in.
            self._siblings = {indent: above for indent, above in self._siblings.items() if indent <= rule.indent}
            if rule.start in lost_starts:
                self._place(rule)
                restored_up_to = rule.end
            elif rule.words in survivors:
                self._previous = survivors[rule.words]
                self._siblings[rule.indent] = self._previous
        return self._edits

    def _place(self, rule: Rule) -> None:
        """After the sibling above it, else under its parent, else first in the list, else after the prose."""
        if rule.indent in self._siblings:
            self._insert(self._siblings[rule.indent].end, _gap_above(rule) + rule.text)
        elif self._previous and rule.indent > self._previous.indent:
            self._insert(self._previous.wording_end, "\n" + rule.text)
        elif self._rules:
            self._insert(self._rules[0].start, rule.text + _gap_below(rule))
        elif self._edits:  # No rule is left, so it follows those that have come back.
            self._insert(self._edits[0].start, _gap_above(rule) + rule.text)
        else:
            self._insert(_end_of_prose(self._now), "\n\n" + rule.text)

    def _insert(self, offset: int, text: str) -> None:
        self._edits.append(Edit(offset, offset, with_ending(text, self._ending)))


def _gap_above(rule: Rule) -> str:
    """A line break, or two where the list has blank lines between its bullets."""
    text = rule.convention.outline.text
    if text.endswith(_BLANK_LINES, 0, rule.start):
        return "\n\n"
    return "\n"


def _gap_below(rule: Rule) -> str:
    text = rule.convention.outline.text
    if text.startswith(_BLANK_LINES, rule.end):
        return "\n\n"
    return "\n"


def _end_of_prose(convention: Entry) -> int:
    """Where its text ends, above any closing field list."""
    text = convention.content
    if convention.fields:
        text = text[: convention.fields[0].start]
    return convention.start + content_end(text)
