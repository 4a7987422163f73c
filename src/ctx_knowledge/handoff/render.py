"""A packet as Markdown, JSON or Mermaid."""

import json
import re
from collections.abc import Iterator

from ctx_knowledge.handoff.execution import Packet
from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.text import clipped, some_of
from ctx_knowledge.work.fragility import Fragility
from ctx_knowledge.work.item import Item

_LONGEST_TITLE = 160


def as_markdown(packet: Packet, with_cone: bool) -> str:
    lines = [*_item_lines(packet), *(_cone_lines(packet) if with_cone else ()), *_knowledge_lines(packet)]
    for title, related in (("Files to read", packet.reach.files), ("Tests that should go red", packet.reach.tests)):
        lines += [f"\n## {title}", *(f"- {line.path} ({line.reason})" for line in related)] if related else []
    notes = [*packet.reach.notes, *(f"warning: {warning}" for warning in packet.warnings)]
    if cut := [f"{name} {count:,}" for name, count in packet.omitted.items() if count]:
        notes.append(f"left out: {', '.join(cut)} (raise --budget or --limit)")
    if with_cone and packet.cone.truncated:
        notes.append(truncation_note(packet))
    elif not with_cone and packet.cone.hops:
        notes.append("--cone shows the work before and after this")
    return "\n".join([*lines, *(f"\n> {note}" for note in notes), ""])


def as_dict(packet: Packet) -> dict[str, object]:
    board, item = packet.board, packet.item
    return {
        "item": board.details(item) | {"notes": _notes(packet)},
        "contraction_order": [board.describe(member) for member in packet.cone.backward],
        "forward_cone": [board.describe(member) for member in packet.cone.forward],
        "fragility": [
            {"goal": goal.id, "paths": paths, "cut": _ids(cut), "single_points": _ids(points)}
            for goal, paths, cut, points in packet.fragility
        ],
        "discoveries": [
            {"id": found.entry.id, "title": found.entry.title, "anchors": found.reasons, "warnings": found.warnings}
            for found in packet.discoveries
        ],
        "files": [line._asdict() for line in packet.reach.files],
        "tests": [line._asdict() for line in packet.reach.tests],
        "notes": packet.reach.notes,
        "withheld": packet.withheld,
        "truncated": packet.cone.truncated or any(n for name, n in packet.omitted.items() if "cone" in name),
        "omitted": sum(packet.omitted.values()),
        "left_out": {name: count for name, count in packet.omitted.items() if count},
        "warnings": packet.warnings,
    }


def as_json(packet: Packet) -> str:
    return json.dumps(as_dict(packet), ensure_ascii=False) + "\n"


def as_mermaid(packet: Packet) -> str:
    board, cone = packet.board, packet.cone
    names = {item: f"n{number}" for number, item in enumerate([*cone.backward, packet.item, *cone.forward])}
    lines = ["flowchart LR"]
    for item, name in names.items():
        label = re.sub(r"[^\w .,-]", lambda found: f"#{ord(found[0])};", clipped(item.title, 60))
        id = re.sub(r"[^\w.-]", "_", item.id)
        style = "item" if item is packet.item else "future" if item in cone.forward else "past"
        lines.append(f'  {name}["{id} {label}<br>{board.status(item)}"]:::{style}')
    lines += [
        f"  {names[first]} --> {names[then]}" for then in names for first in board.blockers[then] if first in names
    ]
    fills = {"past": "#c9d6f5", "item": "#fffbe6", "future": "#fbd9a5"}
    lines += [f"  classDef {style} fill:{fill},color:#111" for style, fill in fills.items()]
    cut = sum(count for name, count in packet.omitted.items() if "cone" in name)
    notes = [truncation_note(packet)] * cone.truncated + [f"{cut} cut by the budget"] * bool(cut)
    notes += ["ctx validate has findings"] * bool(packet.warnings)
    return "\n".join([*lines, *(f'  note{number}>"{note}"]' for number, note in enumerate(notes)), ""])


def truncation_note(packet: Packet) -> str:
    return f"cone truncated (depth={packet.bounds.depth}, max={packet.bounds.most})"


def fragility_text(fragility: Fragility) -> str:
    return ["no blocks-path", "1 (brittle)", f"{fragility.paths} disjoint blocks-paths"][min(fragility.paths, 2)]


def _item_lines(packet: Packet) -> Iterator[str]:
    board, item = packet.board, packet.item
    yield f"# {item.id} {item.title}\n"
    yield f"- Status: {board.status(item)} ({item.place})"
    if item.is_open and not item.is_goal:
        obstacles = board.obstacles(item)
        yield f"- Ready: no, it waits for {some_of(obstacles)}" if obstacles else "- Ready: yes"
    yield from (f"- Note: {note}" for note in _notes(packet))
    yield from (f"- Goal: {packet.board.line(goal)}" for goal in board.goals[item])
    yield from (f"- {field.name}: {field.value}" for field in item.fields if field.name not in ("Goal", "After"))


def _notes(packet: Packet) -> list[str]:
    skipped = [blocker.id for blocker in packet.board.blockers[packet.item] if blocker.state == "-"]
    return [f"cleared by being skipped, not done: {some_of(skipped)}"] * bool(skipped)


def _cone_lines(packet: Packet) -> Iterator[str]:
    yield "\n## Contraction order"
    yield from (f"{number}. {packet.board.line(item)}" for number, item in enumerate(packet.cone.backward, 1))
    yield "\n## Forward cone (impact)"
    yield from (f"- {packet.board.line(item)}" for item in packet.cone.forward)
    yield "\n## Fragility"
    for found in packet.fragility:
        yield f"- {found.goal.id}: {fragility_text(found)}"
        if len(found.single_points) > 1:
            yield f"  - cut off by losing any one of {some_of(_ids(found.single_points))}"
        elif found.cut:
            yield f"  - cut off by losing {' and '.join(_ids(found.cut))}"


def _knowledge_lines(packet: Packet) -> Iterator[str]:
    yield "\n## Relevant discoveries"
    for found in packet.discoveries:
        yield f"- {found.entry.id}: {clipped(found.entry.title, _LONGEST_TITLE)} ({'; '.join(found.reasons)})"
        yield from (f"  - warning: {warning}" for warning in found.warnings)
    if packet.withheld:
        yield f"\n> {counted(packet.withheld, 'entry')} withheld as stale; `ctx triage` says which"


def _ids(items: list[Item]) -> list[str]:
    return [item.id for item in items]
