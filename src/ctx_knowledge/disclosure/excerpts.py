"""One line of an entry, so that a plan can be improved without opening the page."""

import re
from collections.abc import Iterator

from ctx_knowledge.knowledge.compose import PARTS
from ctx_knowledge.markdown.splice import split_lines
from ctx_knowledge.project.secrets import masked
from ctx_knowledge.project.text import clipped

_LENGTH = 120
# Enough for any entry's parts. A huge body costs no more than a long one.
_LENGTH_READ = 8000
# The parts that say what an entry concluded, best first. Its context mostly tells a story.
_CONCLUDING_PARTS = ("lesson", "decision", "rationale")
_LABEL = re.compile(r"(?:[-*+] +)?\*\*(?P<bold>[^*]{1,30}?)(?::\*\*|\*\*:) *|#{3,} +(?P<heading>.+)")
# Records keep these above their text, and they say nothing about its subject.
_BOOKKEEPING = ("status", "date", "consolidated from")
_FENCE = re.compile(r"```|~~~")
# A number at the start of a line stays, since it may be the end of a wrapped sentence.
_MARKERS = re.compile(r"\A(?:[-*+>] +)+|\*\*")


def excerpt_of(title: str, prose: str) -> str:
    """The start of an entry's lesson, decision or rationale, or else of its text. Code is passed over."""
    parts = _parts(masked(prose)[:_LENGTH_READ])
    for name in [*_CONCLUDING_PARTS, *parts]:
        text = " ".join(parts.get(name, []))
        adds_to_title = text.removesuffix(".").casefold() not in title.casefold()
        if adds_to_title and name not in _BOOKKEEPING:
            return clipped(text, _LENGTH)
    return ""


def _names_a_part(label: re.Match[str]) -> bool:
    """Whether a label starts a part. In a list of rules, the bold words that open a bullet are the rule itself."""
    is_bullet = label[0].startswith(("- ", "* ", "+ "))
    return not is_bullet or label["bold"].lower() in (*_CONCLUDING_PARTS, *PARTS)


def _parts(prose: str) -> dict[str, list[str]]:
    """The words under each label or `###` heading. Those before the first are under the empty name."""
    parts: dict[str, list[str]] = {}
    name = ""
    for line in _text_lines(prose):
        label = _LABEL.match(line)
        if label and _is_bookkeeping(label):
            continue
        if label and _names_a_part(label):
            name = (label["bold"] or label["heading"]).lower().strip(": ")
            line = line[label.end() :]

        if any(map(str.isalnum, line)):
            words = _MARKERS.sub("", line).split()
            parts.setdefault(name, []).extend(words)
    return parts


def _text_lines(prose: str) -> Iterator[str]:
    """The lines that are neither code nor the start of a comment, without their indent."""
    in_code = False
    for line in map(str.strip, split_lines(prose)):
        if _FENCE.match(line):
            in_code = not in_code
        elif not in_code and not line.startswith("<!--"):
            yield line


def _is_bookkeeping(label: re.Match[str]) -> bool:
    return bool(label["bold"]) and label["bold"].lower() in _BOOKKEEPING
