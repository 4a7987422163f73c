"""GLOSSARY.md, which where it exists is the list of tags that may be used."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from ctx_knowledge.knowledge.anchors import normal_tag
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.locate import Project

# A heading, the first cell of a row, a term in bold or code, or a bullet up to its colon or dash.
_TERM = re.compile(
    r"#{2,6} +(.+)|\| *([^|]+?) *\||(?:[-*+] +)?(?:\*\*|`)([^*`]+)|(?:[-*+] +)?(.{1,60}?)(?::| [-–—] )|[-*+] +(.+)"
)


def unknown_tags(project: Project, tags: Iterable[str]) -> dict[str, str]:
    """Each tag that the glossary lacks, with what to do about it."""
    outline = Outline(read_if_present(project.file("GLOSSARY.md")) or "")
    lines = (line.strip() for start, _, line in outline.lines(outline.body_start) if not outline.block_at(start))
    terms = {_plain(found[found.lastindex or 0]) for line in lines if (found := _TERM.match(line))} - {""}
    unknown = {}
    for tag in (tag for tag in set(tags) if terms and _plain(tag) not in terms):
        near = get_close_matches(_plain(tag), sorted(terms), 1)
        unknown[tag] = f'use "{near[0]}", or define it there' if near else "define it there, or use another"
    return unknown


def _plain(term: str) -> str:
    return normal_tag(re.sub(r"\(.*|[*`:]", "", term).replace("-", " ").replace("_", " "))
