"""Tasks and goals as lines of text."""

from collections.abc import Iterator

from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.text import clipped
from ctx_knowledge.results.work import (
    AddedItem,
    Archived,
    ChangedItem,
    Claimed,
    Item,
    ItemDetails,
    Listing,
    ReadyList,
    Worksheet,
)

_LONGEST_TITLE = 160
_HELD_TITLE = 60


def item_line(item: Item) -> str:
    return f"{item['id']} {item['status']} {clipped(item['title'], _LONGEST_TITLE)}"


def changed_lines(result: ChangedItem) -> list[str]:
    """The item as it now is, and what that means for the rest."""
    return [item_line(result), *result["notes"]]


def repeat_lines(result: AddedItem) -> list[str]:
    """A warning that a new item is much like others, if it is."""
    if not result["similar"]:
        return []
    lines = [f"It may repeat {item_line(item)}" for item in result["similar"]]
    return [*lines, f"If so, take it out again with `ctx remove {result['id']} --reason Repeat`"]


def listed_line(item: ItemDetails) -> str:
    if item["owner"]:
        return f"{item_line(item)} (owner: {item['owner']})"
    return item_line(item)


def empty_line(result: Listing, if_complete: str) -> str:
    """What to say for a list with nothing in it. "There is none" is said only when all the work was read."""
    if result["partial"]:
        return "Some of the work could not be read, so there may be items to list; see the warnings"
    return if_complete


def held_lines(result: ReadyList) -> list[str]:
    """The open tasks that are not offered, and who has each."""
    lines = []
    for task in result["held"]:
        lines.append(f"Not offered: {task['id']} {clipped(task['title'], _HELD_TITLE)} ({task['why']})")
    if result["held_omitted"]:
        lines.append(f"Not offered: {result['held_omitted']:,} more")
    return lines


def claimed_lines(result: Claimed) -> list[str]:
    task = result["claimed"]
    if task:
        outcome = f"Claimed {task['id']} as {task['owner']}: {clipped(task['title'], _LONGEST_TITLE)}"
    elif result["partial"]:
        outcome = "No task is free in what could be read; see the warnings"
    else:
        outcome = "No task is free"
    return [outcome, *result["notes"]]


def archived_lines(result: Archived) -> Iterator[str]:
    archive = "Would archive" if result["dry_run"] else "Archived"
    mend = "Would mend" if result["dry_run"] else "Mended"
    if result["archived"]:
        yield f"{archive} {counted(len(result['archived']), 'item')} to {result['path']}"
    else:
        yield "Nothing to archive"
    for step in result["mended"]:
        yield f"{mend}: {step}"
    yield from result["notes"]


def worksheet_lines(sheet: Worksheet) -> Iterator[str]:
    """What was done and recorded for a goal, and a prompt to write down what was learnt."""
    yield f"distillation worksheet for {sheet['goal']['id']} ({sheet['goal']['title']})"
    yield _precondition_line(sheet)
    for text in sheet["attested"]:
        yield f"attested: {text}"
    yield from _work_lines(sheet)
    yield from _entry_lines(sheet)
    yield from _prompt_lines(sheet)


def _precondition_line(sheet: Worksheet) -> str:
    goal = sheet["goal"]["id"]
    if sheet["archived"]:
        return "the goal is archived"
    if sheet["met"]:
        return f"archive precondition: met; `ctx goal archive {goal}` can follow once all its work is closed"
    return f"archive precondition: not met; `ctx goal archive {goal}` needs a discovery or an attestation"


def _prompt_lines(sheet: Worksheet) -> Iterator[str]:
    goal = sheet["goal"]["id"]
    done = [item["id"] for item in sheet["work"] if item["status"] == "done"]
    source = done[0] if done else goal
    yield f'what should the next task here know? `ctx discovery add "One sentence" --from {source} --surface PATH`'
    if not sheet["met"]:
        yield f"nothing worth distilling? `ctx distill {goal} --null`"


def _work_lines(sheet: Worksheet) -> Iterator[str]:
    for item in sheet["work"]:
        yield f"- {item['id']} {item['status']} {item['title']}"
        for field in item["fields"]:
            if field["name"] not in ("Goal", "After"):
                yield f"  - {field['name']}: {field['value']}"


def _entry_lines(sheet: Worksheet) -> Iterator[str]:
    discoveries = {entry["id"] for entry in sheet["discoveries"]}
    for entry in sheet["entries"]:
        line = f"recorded: {entry['id']} {entry['title']}"
        if entry["id"] not in discoveries:
            line += f" (no discovery until `ctx anchor {entry['id']}` gives it an anchor)"
        yield line
