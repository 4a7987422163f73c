"""Reading the `issues.jsonl` that beads exports: one JSON object a line."""

import json
from collections.abc import Mapping
from pathlib import Path

from ctx_knowledge.importing.trackers.tickets import (
    Reading,
    Status,
    Ticket,
    Tracker,
    facts_in,
    left_at,
    stamp_of,
    text_of,
)
from ctx_knowledge.markdown.splice import split_lines
from ctx_knowledge.project.documents import one_or_more
from ctx_knowledge.project.encoding import BOM
from ctx_knowledge.project.files import read_text

BEADS = Tracker(shape="beads", name="beads")

Issue = Mapping[str, object]

_EXACT_STATUSES: dict[str, Status] = {"open": "open", "in_progress": "progress", "blocked": "blocked", "closed": "done"}
# beads offers none of these as ready. A status of the user's own counts as open.
_NEAREST_STATUSES: dict[str, Status] = {"hooked": "progress", "deferred": "blocked", "pinned": "blocked"}
_EXACT_PRIORITIES = {"1": "high", "2": "medium", "3": "low"}
_NEAREST_PRIORITIES = {"0": "high", "4": "low"}
_BLOCKING = ("blocks", "waits-for", "conditional-blocks")
# beads stores these as issues, for agents that talk through it.
_NOT_WORK = ("message", "event", "agent", "role", "rig")
_SECTIONS = {"design": "Design", "acceptance_criteria": "Acceptance criteria", "notes": "Notes"}
# Keys that are not kept as notes: a task has its own place for the first sort, and the second is of no use here.
_TAKEN = ("id", "title", "description", "created_at", "dependencies", "comments", *_SECTIONS)
_BOOKKEEPING = ("_type", "content_hash", "updated_at", "parent", "dependency_count", "dependent_count", "comment_count")


def read_beads(path: Path) -> Reading:
    reading = Reading()
    issues = []
    for line, text in enumerate(split_lines(read_text(path).removeprefix(BOM)), start=1):
        if not text.strip():
            continue
        issue = _parsed(text)
        if issue is None:
            reading.unread.append(left_at(path, line, "it is not a JSON object"))
        else:
            issues.append((line, issue))

    latest = _lines_of_latest_copies(issues)
    for line, issue in issues:
        latest_line = latest.get(text_of(issue.get("id")), line)
        reason = _why_left(issue)
        if line != latest_line:
            reading.left.append(left_at(path, line, "an older copy of another line"))
        elif reason:
            reading.left.append(left_at(path, line, reason))
        elif not text_of(issue.get("title")).strip():
            reading.unread.append(left_at(path, line, "it has no title"))
        else:
            reading.tickets.append(_ticket_of(issue, path, line))
    return reading


def _parsed(text: str) -> Issue | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if isinstance(value, dict):
        return value
    return None


def _lines_of_latest_copies(issues: list[tuple[int, Issue]]) -> dict[str, int]:
    """For each id, the line on which it was last updated. A merge in git can leave an issue on two lines."""

    def last_update(numbered: tuple[int, Issue]) -> str:
        _, issue = numbered
        return stamp_of(text_of(issue.get("updated_at")))

    oldest_first = sorted(issues, key=last_update)
    return {text_of(issue["id"]): line for line, issue in oldest_first if issue.get("id")}


def _why_left(issue: Issue) -> str:
    """Why a record is not imported. It is empty for one that is."""
    if issue.get("_type") not in (None, "issue"):
        return "a memory or other record, and no issue"
    if issue.get("status") == "tombstone":
        return "deleted in beads"
    if issue.get("ephemeral") or issue.get("wisp"):
        return "ephemeral, so beads does not keep it either"
    if issue.get("is_template"):
        return "a template"
    if issue.get("issue_type") in _NOT_WORK:
        return "a message or other record of agents, and no work"
    return ""


def _ticket_of(issue: Issue, path: Path, line: int) -> Ticket:
    status = text_of(issue.get("status"))
    priority = text_of(issue.get("priority"))

    # A status or priority that has no exact match here is also kept as a note.
    not_noted = [*_TAKEN, *_BOOKKEEPING]
    if status in _EXACT_STATUSES:
        not_noted.append("status")
    if priority in _EXACT_PRIORITIES:
        not_noted.append("priority")
    facts = facts_in(issue, besides=not_noted)

    parent = ""
    after = []
    for relation, other in _dependencies_of(issue):
        if relation == "parent-child" and not parent:
            parent = other
        elif relation in _BLOCKING:
            after.append(other)
        else:
            facts.append((relation, other))
    return Ticket(
        id=text_of(issue.get("id")),
        title=text_of(issue["title"]),
        status=(_EXACT_STATUSES | _NEAREST_STATUSES).get(status, "open"),
        priority=(_EXACT_PRIORITIES | _NEAREST_PRIORITIES).get(priority, ""),
        created=stamp_of(text_of(issue.get("created_at"))),
        parent=parent or text_of(issue.get("parent")),
        after=after,
        description=_description_of(issue),
        facts=facts,
        path=path,
        line=line,
    )


def _dependencies_of(issue: Issue) -> list[tuple[str, str]]:
    """The type of each dependency, and the id that it leads to."""
    dependencies = []
    for dependency in one_or_more(issue.get("dependencies")):
        if isinstance(dependency, dict) and dependency.get("depends_on_id"):
            relation = text_of(dependency.get("type") or "blocks")
            dependencies.append((relation, text_of(dependency["depends_on_id"])))
        else:
            dependencies.append(("dependency", text_of(dependency)))
    return dependencies


def _description_of(issue: Issue) -> str:
    """The description, followed by the issue's other long texts and its comments, each under a heading."""
    parts = [text_of(issue.get("description"))]
    for key, heading in _SECTIONS.items():
        if issue.get(key):
            parts.append(f"## {heading}\n\n{text_of(issue[key])}")
    parts += map(_comment_text, one_or_more(issue.get("comments")))
    return "\n\n".join(filter(None, parts))


def _comment_text(comment: object) -> str:
    if not isinstance(comment, dict):
        return f"## Comment\n\n{text_of(comment)}"
    heading = ["Comment", text_of(comment.get("author")), text_of(comment.get("created_at"))]
    return f"## {', '.join(filter(None, heading))}\n\n{text_of(comment.get('text'))}"
