"""Adding tickets to TASKS.md."""

import re
from collections import defaultdict

from ctx_knowledge.importing.trackers.matching import LABEL, Matching, fingerprint_of
from ctx_knowledge.importing.trackers.relations import Relations
from ctx_knowledge.importing.trackers.tickets import Ticket, Tracker
from ctx_knowledge.knowledge.compose import one_line
from ctx_knowledge.markdown.fences import fenced
from ctx_knowledge.markdown.splice import Edit, with_ending
from ctx_knowledge.work import splices
from ctx_knowledge.work.checklist import Checklist
from ctx_knowledge.work.editing import BoardEditor, Box
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.labels import label_text
from ctx_knowledge.work.marks import DONE, OPEN, SKIPPED

_STATES = {"done": DONE, "skipped": SKIPPED}
_FLAGS = {"progress": "in-progress", "blocked": "blocked"}
_INDENT = 2


def add_tickets(editor: BoardEditor, tracker: Tracker, matching: Matching, relations: Relations) -> None:
    """Write the new tickets in one edit: under their parents, or else in a section named for the tracker."""
    texts = _texts_by_parent(matching, relations)
    top_level = texts.pop("", [])
    checklist = editor.tasks

    # A task and its last subtask end at one place, where what goes under the subtask must come first.
    parents = [editor.board.find(id) for id in texts]
    parents.sort(key=lambda item: -item.indent)
    edits = [_add_under(checklist, parent, texts[parent.id]) for parent in parents]
    if top_level:
        section = f"Imported from {tracker.name}"
        edits.append(splices.new_item(checklist, "\n\n".join(top_level), section=section))

    boxes = [Box(one_line(ticket.title), _state_of(ticket)) for ticket in matching.new]
    editor.save(checklist.path, edits, new=boxes)


def _texts_by_parent(matching: Matching, relations: Relations) -> dict[str, list[str]]:
    """The text of each new task, with its new subtasks inside it.

    They are listed by the id of the existing task that they go under, or by "" if they have no parent.
    """
    tickets = {id: ticket for ticket, id in matching.new.items()}
    children: dict[str, list[str]] = defaultdict(list)
    for id in tickets:
        children[relations.parents.get(id, "")].append(id)

    def with_subtasks(id: str) -> str:
        subtasks = [_indented(with_subtasks(child), _INDENT) for child in children.get(id, ())]
        return "\n".join([_task_text(tickets[id], id, relations), *subtasks])

    texts = {}
    for parent, ids in children.items():
        if parent not in tickets:
            texts[parent] = [with_subtasks(id) for id in ids]
    return texts


def _add_under(checklist: Checklist, parent: Item, subtasks: list[str]) -> Edit:
    lines = _indented("\n".join(subtasks), parent.indent + _INDENT)
    end = splices.line_end(checklist.text, parent.end)
    return Edit(end, end, with_ending(f"\n{lines}", checklist.ending))


def _state_of(ticket: Ticket) -> str:
    """The character in the task's checkbox."""
    return _STATES.get(ticket.status, OPEN)


def _task_text(ticket: Ticket, id: str, relations: Relations) -> str:
    labels = {
        "id": id,
        "priority": ticket.priority,
        "added": ticket.created,
        LABEL: fingerprint_of(ticket),
    }
    text = splices.item_lines(one_line(ticket.title), labels, {"After": relations.after[id]}, notes={})
    first_line, *more_lines = text.split("\n")
    first_line = first_line.replace(f"[{OPEN}]", f"[{_state_of(ticket)}]", 1)
    if ticket.status in _FLAGS:
        first_line += " " + label_text(_FLAGS[ticket.status], "")

    unlinked = [(link.relation, link.other) for link in relations.unlinked.get(id, ())]
    notes = notes_of(ticket, more_facts=unlinked)
    if notes:
        # In a fence every character can stay as it is, and none becomes a label, a heading or a subtask.
        more_lines.append(_indented(fenced(notes, "markdown"), _INDENT))
    return "\n".join([first_line, *more_lines])


def notes_of(ticket: Ticket, more_facts: list[tuple[str, str]]) -> str:
    """The description, and then a line for each fact."""
    facts = "\n".join(f"{name}: {value}" for name, value in [*ticket.facts, *more_facts])
    parts = [with_ending(text, "\n").strip("\n") for text in (ticket.description, facts) if text.strip()]
    return "\n\n".join(parts)


def _indented(text: str, columns: int) -> str:
    """Indent each line that is not empty. Unlike `splices.indented`, keep leading tabs, which a Makefile needs."""
    return re.sub(r"(?m)^(?=.)", " " * columns, text)
