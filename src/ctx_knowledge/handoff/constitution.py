"""The constitution as rules that keep their headings and lists."""

from itertools import pairwise
from typing import NamedTuple

from ctx_knowledge.handoff.passages import END, Passage, passages_in
from ctx_knowledge.knowledge.borrowed.projects import enclosing_constitutions
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.project.errors import CtxError, as_refusal, place
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.locate import Project


class Rule(NamedTuple):
    """One rule. `text` is the rule on one line, to be read alone.

    `markdown` is for printing the rules one after another. It starts with whatever stands between this rule and
    the one before: the `headings`, and a line that introduces a list.
    """

    text: str
    markdown: str
    headings: list[str]


class Constitution(NamedTuple):
    """`paths` are the files that have rules, and `gaps` those that could not be read."""

    rules: list[Rule]
    paths: list[str]
    gaps: list[str]


def constitution_of(project: Project) -> Constitution:
    """The project's own rules, and then those that it inherits, under a heading that says from where."""
    own = project.file("CONSTITUTION.md")
    constitution = Constitution(rules=rules_in(read_if_present(own) or ""), paths=[], gaps=[])
    if constitution.rules:
        constitution.paths.append(place(own, start=project.top))
    for path in enclosing_constitutions(project):
        try:
            _inherit(constitution, rules_in(read_if_present(path) or ""), place(path, start=project.top.resolve()))
        except (CtxError, OSError) as error:
            constitution.gaps.append(str(as_refusal(error)))
    return constitution


def _inherit(constitution: Constitution, rules: list[Rule], path: str) -> None:
    if {rule.text for rule in rules} <= {rule.text for rule in constitution.rules}:
        return
    first, *others = rules
    heading = f"From {path}"
    markdown = f"\n### {heading}\n{first.markdown}"
    constitution.rules.extend([Rule(first.text, markdown, headings=[heading, *first.headings]), *others])
    constitution.paths.append(path)


def rules_in(constitution: str) -> list[Rule]:
    """A rule is a paragraph, a bullet, a code block, or a heading with nothing under it."""
    passages = passages_in(constitution[Outline(constitution).body_start :])
    if passages and _is_title(passages[0]):
        del passages[0]

    rules = []
    markdown = ""
    headings: list[str] = []
    previous = END
    for passage, following in pairwise([*passages, END]):
        markdown += _markdown_after(previous, passage)
        previous = passage
        if _is_heading_with_content(passage, following):
            headings.append(passage.text)
        elif passage.sort != "lead":
            words = f"{passage.lead} {passage.text}".split()
            rules.append(Rule(text=" ".join(words), markdown=markdown, headings=headings))
            markdown = ""
            headings = []
    return rules


def _is_title(passage: Passage) -> bool:
    return passage.sort == "heading" and passage.text.casefold().endswith("constitution")


def _is_heading_with_content(passage: Passage, following: Passage) -> bool:
    if passage.sort != "heading":
        return False
    return following.sort != "heading" or len(following.marker) > len(passage.marker)


def _markdown_after(previous: Passage, passage: Passage) -> str:
    """A passage's Markdown, with the blank line that parts it from the one before."""
    if passage.sort == "heading":
        # It goes under the briefing's own `## Constitution`.
        level = min(max(passage.marker.count("#") + 1, 3), 6)
        return f"\n{'#' * level} {passage.text}\n"
    if passage.sort == "bullet" and (previous.sort == "bullet" or passage.lead):
        return f"{passage.markdown}\n"
    return f"\n{passage.markdown}\n"
