"""GLOSSARY.md, which where it exists is the list of tags that may be used."""

import re
from collections.abc import Iterable

from ctx_knowledge.knowledge.anchors import normal_tag
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.locate import Project

# The ways in which a line can define a term. Each has the term as its one group.
_TERM = re.compile(
    r"#{2,6} +(.+)"  # ## Term
    r"|\|([^|]+)\|"  # | Term | Meaning |
    r"|(?:[-*+] +)?(?:\*\*|`)([^*`]+)"  # - **Term** or `term`
    r"|(?:[-*+] +)?(.{1,60}?)(?::| [-–—] )"  # - Term: meaning
    r"|[-*+] +(.+)"  # - Term
)
# Looking for a near term reads the whole glossary, so a long list of unknown tags gets only so many suggestions.
_MOST_SUGGESTIONS = 50


def unknown_tags(project: Project, tags: Iterable[str]) -> dict[str, str]:
    """Each tag that the glossary lacks, with what to do about it."""
    terms = _terms_in(read_if_present(project.file("GLOSSARY.md")) or "")
    if not terms:
        return {}
    unknown = [tag for tag in dict.fromkeys(tags) if _plain(tag) not in terms]
    remedies = dict.fromkeys(unknown, "define it there, or use another")
    for tag in unknown[:_MOST_SUGGESTIONS]:
        near = _nearest(_plain(tag), terms)
        if near:
            remedies[tag] = f'use "{near}", or define it there'
    return remedies


def _terms_in(text: str) -> set[str]:
    outline = Outline(text)
    terms = set()
    for start, _, line in outline.lines(outline.body_start):
        found = _TERM.match(line.strip())
        if found and not outline.block_at(start):
            terms.add(_plain(found[found.lastindex or 0]))
    return terms - {""}


def _nearest(word: str, terms: set[str]) -> str | None:
    from difflib import get_close_matches

    matches = get_close_matches(word, terms, n=1)
    return matches[0] if matches else None


def _plain(term: str) -> str:
    """A term without its markup or anything from a bracket on, and with spaces between its words."""
    bare = re.sub(r"\(.*|[*`:]", "", term)
    return normal_tag(bare.replace("-", " ").replace("_", " "))
