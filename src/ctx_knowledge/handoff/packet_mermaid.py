"""A packet's cone, which is the work before and after its item, as a Mermaid flowchart."""

import re
from collections.abc import Iterator

from ctx_knowledge.handoff.packet import Packet
from ctx_knowledge.handoff.packet_text import cut_from_cone, truncation_note
from ctx_knowledge.project.text import clipped, visible
from ctx_knowledge.work.item import Item

_LONGEST_LABEL = 60
_FILLS = {"past": "#c9d6f5", "item": "#fffbe6", "future": "#fbd9a5"}


def as_mermaid(packet: Packet) -> str:
    board = packet.board
    styles = dict.fromkeys(packet.cone.backward, "past")
    styles[packet.item] = "item"
    styles |= dict.fromkeys(packet.cone.forward, "future")
    names = {item: f"n{number}" for number, item in enumerate(styles)}

    lines = ["flowchart LR"]
    for item, name in names.items():
        lines.append(f'  {name}["{_label_of(item)}<br>{board.status(item)}"]:::{styles[item]}')
    for item, name in names.items():
        for blocker in board.blockers[item]:
            if blocker in names:
                lines.append(f"  {names[blocker]} --> {name}")

    for style, fill in _FILLS.items():
        lines.append(f"  classDef {style} fill:{fill},color:#111")
    for number, note in enumerate(_notes(packet)):
        lines.append(f'  note{number}>"{note}"]')
    return visible("\n".join(lines)) + "\n"


def _notes(packet: Packet) -> Iterator[str]:
    """Why the chart may be incomplete."""
    if packet.cone.truncated:
        yield truncation_note(packet)
    if cut_from_cone(packet):
        yield f"{cut_from_cone(packet)} cut by the budget"
    if packet.warnings or packet.omitted.get("warnings"):
        yield "ctx validate has findings"


def _label_of(item: Item) -> str:
    """The id and title, with every mark that Mermaid could take for syntax written as an entity."""
    title = clipped(item.title, _LONGEST_LABEL)
    safe_title = re.sub(r"[^\w .,-]", lambda found: f"#{ord(found[0])};", title)
    safe_id = re.sub(r"[^\w.-]", "_", item.id)
    return f"{safe_id} {safe_title}"
