"""A packet as Markdown or JSON."""

import json
from collections.abc import Iterator

from ctx_knowledge.handoff.packet import Packet, Quoted
from ctx_knowledge.handoff.quoting import CITING, bullet_with, pick_of
from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.options import option
from ctx_knowledge.project.text import clipped, some_of, visible
from ctx_knowledge.results import packet as results
from ctx_knowledge.results.work import Fragility as FragilityReport
from ctx_knowledge.work.fragility import Fragility
from ctx_knowledge.work.item import Item, Section

_LONGEST_TITLE = 160
_LONGEST_HEADING = 300
_LONGEST_RELATIVE = 400
_CLIPPED_HEADING = 60


def as_markdown(packet: Packet, with_cone: bool) -> str:
    """The packet for reading. `with_cone` adds the work before and after the item."""
    blocks = [_heading(packet.item), "\n".join(_item_lines(packet))]
    for heading, lines in _sections(packet, with_cone).items():
        if lines:
            blocks.append("\n".join([f"## {heading}", *lines]))

    notes = [*_caveats(packet), *_cut_notes(packet, with_cone)]
    blocks += [f"> {note}" for note in notes]
    blocks.append(CITING)
    return visible("\n\n".join(blocks)) + "\n"


def as_report(packet: Packet) -> results.Packet:
    board = packet.board
    return results.Packet(
        item=_item_report(packet),
        contraction_order=[board.describe(member) for member in packet.cone.backward],
        forward_cone=[board.describe(member) for member in packet.cone.forward],
        fragility=[_fragility_report(fragility) for fragility in packet.fragility],
        discoveries=[_discovery_report(quoted) for quoted in packet.discoveries],
        related=[_related_report(quoted) for quoted in packet.related],
        inferred_surface=packet.inferred_surface,
        files=[line.as_json() for line in packet.reach.files],
        tests=[line.as_json() for line in packet.reach.tests],
        notes=packet.reach.notes,
        withheld=packet.withheld,
        truncated=packet.cone.truncated or cut_from_cone(packet) > 0,
        omitted=sum(packet.omitted.values()),
        left_out={name: count for name, count in packet.omitted.items() if count},
        warnings=packet.warnings,
        instruction=CITING,
    )


def as_json(packet: Packet) -> str:
    return visible(json.dumps(as_report(packet), ensure_ascii=False)) + "\n"


def _sections(packet: Packet, with_cone: bool) -> dict[str, list[str]]:
    """The lines under each heading, in the order in which they are printed."""
    sections = {
        "Text": _text_lines(packet),
        "Part of": list(_part_of_lines(packet)),
        "Subtasks": [f"- {_relative_line(packet, subtask)}" for subtask in packet.subtasks],
    }
    if with_cone:
        sections |= _cone_sections(packet)
    return sections | {
        "Relevant discoveries": [_discovery_text(quoted) for quoted in packet.discoveries],
        "Related entries": [_related_text(quoted) for quoted in packet.related],
        "Files to read": [f"- {line.path} ({line.reason})" for line in packet.reach.files],
        "Tests that should go red": [f"- {line.path} ({line.reason})" for line in packet.reach.tests],
    }


def _heading(item: Item) -> str:
    if len(item.title) > _LONGEST_HEADING:  # It is a whole paragraph, and is given under Text.
        return f"# {item.id} {clipped(item.title, _CLIPPED_HEADING)}"
    return f"# {item.id} {item.title}"


def _item_lines(packet: Packet) -> Iterator[str]:
    board, item = packet.board, packet.item
    yield f"- Status: {board.status(item)} ({item.place})"
    if board.is_ready(item):
        yield "- Ready: yes"
    elif item.is_open and not item.is_goal:
        yield f"- Ready: no, it waits for {some_of(board.obstacles(item))}"

    for note in _item_notes(packet):
        yield f"- Note: {note}"
    for goal in board.goals[item]:
        yield f"- Goal: {board.line(goal)}"

    for field in item.fields:
        # These three are shown in another form.
        if field.name not in ("Goal", "After", "Handover"):
            yield f"- {field.name}: {field.value}"
    for handover in packet.handovers:
        yield f"- Handover: {handover}"
    if packet.inferred_surface:
        yield f"- Files named: {', '.join(packet.inferred_surface)}"


def _item_notes(packet: Packet) -> list[str]:
    skipped = [blocker.id for blocker in packet.board.blockers[packet.item] if blocker.state == "-"]
    notes = []
    if packet.holder:
        notes.append(packet.holder)
    if skipped:
        notes.append(f"cleared by being skipped, not done: {some_of(skipped)}")
    return notes


def _text_lines(packet: Packet) -> list[str]:
    """What the packet's heading does not hold of the item's own words."""
    if len(packet.item.title) > _LONGEST_HEADING:
        return [packet.item.title, *packet.text]
    return packet.text


def _part_of_lines(packet: Packet) -> Iterator[str]:
    """The item's parent and its section, each with the start of its text."""
    item = packet.item
    if item.parent:
        yield bullet_with(f"Parent: {_relative_line(packet, item.parent)}", packet.parent_text)
    # The title of the file is no section.
    if item.heading and (item.heading.level > 1 or packet.section_text):
        yield bullet_with(f"Section: {_section_path(item.heading)}", packet.section_text)


def _section_path(section: Section) -> str:
    """A section's title after those of the sections around it."""
    titles = [section.title]
    while section.parent and section.parent.level > 1:
        section = section.parent
        titles.insert(0, section.title)
    return " > ".join(titles)


def _relative_line(packet: Packet, item: Item) -> str:
    """A line for a parent or a subtask."""
    return f"{item.id} {packet.board.status(item)} {clipped(item.title, _LONGEST_RELATIVE)}"


def _cone_sections(packet: Packet) -> dict[str, list[str]]:
    board, cone = packet.board, packet.cone
    return {
        "Contraction order": [f"{number}. {board.line(item)}" for number, item in enumerate(cone.backward, 1)],
        "Forward cone (impact)": [f"- {board.line(item)}" for item in cone.forward],
        "Fragility": [_fragility_text(fragility) for fragility in packet.fragility],
    }


def _fragility_text(fragility: Fragility) -> str:
    if fragility.paths == 0:
        paths = "no blocks-path"
    elif fragility.paths == 1:
        paths = "1 (brittle)"
    else:
        paths = f"{fragility.paths} disjoint blocks-paths"
    text = f"- {fragility.goal.id}: {paths}"
    if len(fragility.single_points) > 1:
        text += f"\n  - cut off by losing any one of {some_of(_ids(fragility.single_points))}"
    elif fragility.cut:
        text += f"\n  - cut off by losing {' and '.join(_ids(fragility.cut))}"
    return text


def _discovery_text(quoted: Quoted) -> str:
    found = quoted.found
    why = "; ".join([*found.entry.labels, *found.anchor_reasons])
    line = f"{found.entry.id}: {clipped(found.entry.title, _LONGEST_TITLE)} ({why})"
    warnings = [f"- warning: {warning}" for warning in found.warnings]
    return bullet_with(line, "\n".join([quoted.excerpt, *warnings]).strip())


def _related_text(quoted: Quoted) -> str:
    pick = pick_of(quoted.found)
    why = ", ".join([*pick.entry.labels, pick.reason])
    line = f"{pick.entry.id}: {clipped(pick.entry.title, _LONGEST_TITLE)} ({why})"
    return bullet_with(line, quoted.excerpt)


def _caveats(packet: Packet) -> Iterator[str]:
    """What the reader should know before relying on the packet."""
    if packet.withheld:
        yield f"{counted(packet.withheld, 'entry')} withheld as stale; `ctx triage` says which"

    has_clear_match = any(quoted.found.is_clear for quoted in packet.related)
    if packet.related and not has_clear_match:
        yield "no related entry is a clear match, so they may only share words with this"

    yield from packet.reach.notes
    for warning in packet.warnings:
        yield f"warning: {warning}"


def _cut_notes(packet: Packet, with_cone: bool) -> Iterator[str]:
    """What the packet leaves out, and how to see it."""
    cut = [f"{name} {count:,}" for name, count in packet.omitted.items() if count]
    if cut:
        yield f"left out: {', '.join(cut)} (raise {option('budget')} or {option('limit')})"

    if with_cone and packet.cone.truncated:
        yield truncation_note(packet)
    elif not with_cone and packet.cone.hops:
        yield f"{option('cone')} shows the work before and after this"


def truncation_note(packet: Packet) -> str:
    return f"cone truncated (depth={packet.bounds.depth}, max={packet.bounds.most})"


def cut_from_cone(packet: Packet) -> int:
    """How many items of the cone were cut to fit the budget."""
    return packet.omitted.get("backward cone", 0) + packet.omitted.get("forward cone", 0)


def _item_report(packet: Packet) -> results.PacketItem:
    board, item = packet.board, packet.item
    parent = None
    if item.parent:
        parent = results.Parent(**board.describe(item.parent), text=packet.parent_text)
    return {
        **board.details(item),
        "handovers": packet.handovers,
        "notes": _item_notes(packet),
        "text": "\n".join([item.title, *packet.text]),
        "parent": parent,
        "subtasks": [board.describe(subtask) for subtask in packet.subtasks],
        "section_text": packet.section_text,
    }


def _fragility_report(fragility: Fragility) -> FragilityReport:
    return FragilityReport(
        goal=fragility.goal.id,
        paths=fragility.paths,
        cut=_ids(fragility.cut),
        single_points=_ids(fragility.single_points),
    )


def _discovery_report(quoted: Quoted) -> results.Discovery:
    found = quoted.found
    return results.Discovery(
        id=found.entry.id,
        title=found.entry.title,
        anchors=found.anchor_reasons,
        warnings=found.warnings,
        excerpt=quoted.excerpt,
    )


def _related_report(quoted: Quoted) -> results.RelatedEntry:
    found = quoted.found
    return results.RelatedEntry(
        id=found.entry.id,
        title=found.entry.title,
        reasons=[*map(str, found.reasons), *found.warnings],
        excerpt=quoted.excerpt,
    )


def _ids(items: list[Item]) -> list[str]:
    return [item.id for item in items]
