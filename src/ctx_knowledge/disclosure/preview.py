"""A plan together with what it would do, which is what a person approves."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ctx_knowledge.disclosure.links import link_from
from ctx_knowledge.disclosure.mover import Outcome
from ctx_knowledge.disclosure.plan import Assignment, Plan, slug_path
from ctx_knowledge.knowledge.findings import Finding, at_offset
from ctx_knowledge.knowledge.lint.damage import unread_text
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.project.encoding import size_of
from ctx_knowledge.project.errors import place
from ctx_knowledge.results import findings
from ctx_knowledge.results import themes as results

_DATED_HEADING = re.compile(r"(?:^|\r)## +\\?\[\d{4}-\d\d-\d\d", re.MULTILINE)


def digest_of(page: Path, plan: Plan, outcome: Outcome, held: Sequence[findings.Finding]) -> results.Digest:
    """Describe a plan for `page`, given the `outcome` of its dry run."""
    done = outcome.as_json()
    source = outcome.before.page_at(page)
    unread = list(unread_text(source))
    if not done["moved"]:
        unread += _fenced_entries(source)

    return results.Digest(
        kind=source.kind.name,
        assignments=[_described(assignment, page, outcome) for assignment in plan.assignments],
        path=place(page),
        sizes=results.Sizes(before=_size(outcome.before, page), after=_size(outcome.after, page)),
        held=list(held),
        unread=[finding.as_json() for finding in unread],
        preview=results.Preview(moved=done["moved"], themes=done["themes"], changed=done["changed"]),
        notes=done["notes"],
        relinked=done["relinked"],
        warnings=[*map(str, unread), *done["warnings"]],
    )


def _described(assignment: Assignment, page: Path, outcome: Outcome) -> results.Assignment:
    path = outcome.before.folder_of(page) / f"{slug_path(assignment.parent, assignment.slug)}.md"
    described = assignment.as_json()
    described["new"] = path not in outcome.before.themes
    described["file"] = link_from(page, path)
    described["size"] = _size(outcome.after, path)
    return described


def _size(tree: Tree, path: Path) -> int:
    return size_of(tree.text_of(path) or "")


def _fenced_entries(page: Page) -> Iterator[Finding]:
    """A finding for each code block that seems to hide an entry, as happens when an earlier fence was left open."""
    for block in page.outline.blocks:
        if block.is_fence and _DATED_HEADING.search(page.text[block.start : block.end]):
            message = "this code fence holds a dated `##` heading, which is read as code and not as an entry"
            yield at_offset("hidden-entry", page, block.start, message, "if it is one, close the fence above it")
