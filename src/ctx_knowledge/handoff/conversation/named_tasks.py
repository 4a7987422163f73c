"""The packets of the tasks that a prompt names by id."""

from collections.abc import Sequence
from functools import partial

from ctx_knowledge.handoff.conversation.told import Message, Told, text_mark, title_mark
from ctx_knowledge.handoff.packet import Bounds, Packet, Quoted, build_packet, for_reading
from ctx_knowledge.handoff.packet_fitting import fit_packet
from ctx_knowledge.handoff.packet_text import as_markdown
from ctx_knowledge.project.locate import Project
from ctx_knowledge.work.board import load_board

_MOST_PACKETS = 2
# In tokens, for all of them. With the rest of the reply, that stays under what clients take from a hook.
_BUDGET = 1800


def packets_named(project: Project, ids: Sequence[str]) -> list[Packet]:
    """The packets of the tasks with these ids. Only a whole id counts, so a word such as `g-force` brings nothing."""
    board = load_board(project)
    items = []
    for id in ids:
        items += board.by_id.get(id.casefold(), [])
    named = list(dict.fromkeys(items))[:_MOST_PACKETS]
    # The deadline of 0 keeps a prompt from waiting for the index to be built.
    return [for_reading(build_packet(project, board, item, Bounds(), deadline=0)) for item in named]


def news_in_packets(packets: Sequence[Packet], told: Told) -> Message:
    """The packets that a conversation has not had, each without the excerpts that it has."""
    render = partial(as_markdown, with_cone=False)
    texts = []
    marks: list[str] = []
    for packet in packets:
        if _packet_mark(packet) in told:
            continue
        known = {*told, *marks}
        packet = packet._replace(
            discoveries=_without_known(packet.discoveries, known), related=_without_known(packet.related, known)
        )
        packet = fit_packet(packet, render, _BUDGET // len(packets))
        texts.append(render(packet))
        marks += _marks_of(packet)
    return Message("\n".join(texts), marks)


def _without_known(entries: list[Quoted], known: set[str]) -> list[Quoted]:
    kept = []
    for entry in entries:
        if text_mark(entry.found.entry.id) in known:
            entry = entry._replace(excerpt="")
        kept.append(entry)
    return kept


def _marks_of(packet: Packet) -> list[str]:
    marks = [_packet_mark(packet)]
    for found, excerpt in (*packet.discoveries, *packet.related):
        if excerpt:
            marks.append(text_mark(found.entry.id))
        else:
            marks.append(title_mark(found.entry.id))
    return marks


def _packet_mark(packet: Packet) -> str:
    return f"packet {packet.item.id}"
