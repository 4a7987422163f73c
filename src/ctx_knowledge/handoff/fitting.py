"""Cutting a packet down to a budget, the least telling lines first."""

from bisect import bisect_right
from collections.abc import Callable

from ctx_knowledge.handoff.execution import Packet
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import size_of, tokens_in
from ctx_knowledge.project.text import visible


def fitted(packet: Packet, render: Callable[[Packet], str], budget: int | None) -> str:
    """The lists take turns to keep their next best line, so that a long one does not crowd out the rest."""
    whole = visible(render(packet))
    if budget is None or tokens_in(size_of(whole)) <= budget:
        return whole
    lengths = _lengths(packet)
    turns = sorted(
        (rank, order, name) for order, (name, length) in enumerate(lengths.items()) for rank in range(length)
    )

    def text_keeping(count: int) -> str:
        names = [name for *_, name in turns[:count]]
        return visible(render(_cut(packet, {name: names.count(name) for name in lengths})))

    count = bisect_right(range(len(turns)), budget, key=lambda count: tokens_in(size_of(text_keeping(count))))
    if not count:
        least = tokens_in(size_of(text_keeping(0)))
        raise CtxError(f"the item alone needs more than {budget} tokens", f"give --budget {least} or more")
    return text_keeping(count - 1)


def _lengths(packet: Packet) -> dict[str, int]:
    return {
        "warnings": len(packet.warnings),
        "discoveries": len(packet.discoveries),
        "tests": len(packet.reach.tests),
        "files": len(packet.reach.files),
        "backward cone": len(packet.cone.backward),
        "forward cone": len(packet.cone.forward),
    }


def _cut(packet: Packet, kept: dict[str, int]) -> Packet:
    cone = packet.cone
    nearest = set(sorted(cone.backward, key=cone.hops.__getitem__)[: kept["backward cone"]])
    return packet._replace(
        warnings=packet.warnings[: kept["warnings"]],
        discoveries=packet.discoveries[: kept["discoveries"]],
        reach=packet.reach._replace(
            files=packet.reach.files[: kept["files"]], tests=packet.reach.tests[: kept["tests"]]
        ),
        cone=cone._replace(
            backward=[item for item in cone.backward if item in nearest], forward=cone.forward[: kept["forward cone"]]
        ),
        omitted={name: packet.omitted.get(name, 0) + length - kept[name] for name, length in _lengths(packet).items()},
    )
