"""Cutting a packet down to a budget, the least useful lines first."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from ctx_knowledge.handoff.fitting import BYTES_A_TOKEN, Fitter
from ctx_knowledge.handoff.packet import Packet, Quoted
from ctx_knowledge.project.encoding import size_of

# The task's own words come first, but leave room for what is known about it.
_TEXT_SHARE = 0.5
_TEXT = "text passages"

# The name of a list, and a place in it.
_Line = tuple[str, int]


def fit_packet(packet: Packet, render: Callable[[Packet], str], budget: int | None) -> Packet:
    """The lists take turns to keep their next best line, so that a long one does not crowd out the rest."""
    if budget is None or size_of(render(packet)) <= budget * BYTES_A_TOKEN:
        return packet
    lengths = _lengths(packet)
    fitter: Fitter[_Line, str] = Fitter(lambda chosen: render(_cut(packet, chosen)), budget)
    fitter.take(_lines_of(_TEXT, lengths), share=_TEXT_SHARE)
    fitter.take(_interleaved_lines(lengths))
    # One long line has ended the turns. Another list's next line may still fit.
    for name in lengths:
        fitter.take(_lines_of(name, lengths))
    return _cut(packet, fitter.chosen)


def _lengths(packet: Packet) -> dict[str, int]:
    """The length of each list that can be cut, by the name under which the packet reports the cut."""
    entries = [*packet.discoveries, *packet.related]
    return {
        "warnings": len(packet.warnings),
        "handovers": len(packet.handovers),
        "discoveries": len(packet.discoveries),
        "related": len(packet.related),
        "subtasks": len(packet.subtasks),
        "tests": len(packet.reach.tests),
        "files": len(packet.reach.files),
        "backward cone": len(packet.cone.backward),
        "forward cone": len(packet.cone.forward),
        "excerpts": sum(bool(entry.excerpt) for entry in entries),
        "parent's text": int(bool(packet.parent_text)),
        "section's text": int(bool(packet.section_text)),
        _TEXT: len(packet.text),
    }


def _lines_of(name: str, lengths: dict[str, int]) -> Iterator[tuple[_Line, str]]:
    for rank in range(lengths[name]):
        yield (name, rank), name


def _interleaved_lines(lengths: dict[str, int]) -> Iterator[tuple[_Line, str]]:
    """The first line of every list, then the second of every list, and so on. The task's own text takes no turn."""
    for rank in range(max(lengths.values())):
        for name, length in lengths.items():
            if rank < length and name != _TEXT:
                yield (name, rank), name


def _cut(packet: Packet, chosen: Mapping[_Line, str]) -> Packet:
    """The packet with only the chosen lines, and a count of the others."""
    kept = Counter(chosen.values())
    omitted = Counter(packet.omitted)
    for name, length in _lengths(packet).items():
        omitted[name] += length - kept[name]

    cone = packet.cone
    by_distance = sorted(cone.backward, key=lambda item: cone.hops[item])
    nearest = set(by_distance[: kept["backward cone"]])

    discoveries = packet.discoveries[: kept["discoveries"]]
    related = packet.related[: kept["related"]]
    entries = _with_excerpts([*discoveries, *related], count=kept["excerpts"])
    if not kept["parent's text"]:
        packet = packet._replace(parent_text="")
    if not kept["section's text"]:
        packet = packet._replace(section_text="")
    return packet._replace(
        text=packet.text[: kept[_TEXT]],
        handovers=packet.handovers[len(packet.handovers) - kept["handovers"] :],
        subtasks=packet.subtasks[: kept["subtasks"]],
        warnings=packet.warnings[: kept["warnings"]],
        discoveries=entries[: len(discoveries)],
        related=entries[len(discoveries) :],
        reach=packet.reach._replace(
            files=packet.reach.files[: kept["files"]],
            tests=packet.reach.tests[: kept["tests"]],
        ),
        cone=cone._replace(
            backward=[item for item in cone.backward if item in nearest],
            forward=cone.forward[: kept["forward cone"]],
        ),
        omitted=dict(omitted),
    )


def _with_excerpts(entries: list[Quoted], count: int) -> list[Quoted]:
    """The entries, of which only the first `count` that have an excerpt keep it."""
    ids_with_excerpt = [entry.found.entry.id for entry in entries if entry.excerpt]
    keeping = set(ids_with_excerpt[:count])
    cut = []
    for entry in entries:
        if entry.found.entry.id not in keeping:
            entry = entry._replace(excerpt="")
        cut.append(entry)
    return cut
