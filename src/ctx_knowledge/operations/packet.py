"""`ctx packet`: what an agent needs before it starts a task."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from ctx_knowledge.handoff.packet import Bounds, Packet, build_packet, for_reading
from ctx_knowledge.handoff.packet_fitting import fit_packet
from ctx_knowledge.handoff.packet_mermaid import as_mermaid
from ctx_knowledge.handoff.packet_text import as_json, as_markdown, as_report
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.results.packet import FittedPacket
from ctx_knowledge.work.board import load_board
from ctx_knowledge.work.claims import Claims

USUAL = Bounds()


@dataclass(frozen=True, kw_only=True)
class GetPacket:
    """The cone has at most `depth` hops and `most` items each way. `budget` bounds the text in its `form`."""

    id: str
    cone: bool = False
    depth: int = USUAL.depth
    most: int = USUAL.most
    limit: int = USUAL.limit
    budget: int | None = None
    form: Literal["md", "json", "mermaid"] = "md"


def get_packet(project: Project, request: GetPacket) -> FittedPacket:
    """The execution packet of a task or goal."""
    if request.limit < 0:
        raise CtxError(f"{option('limit')} is negative", "give 0 or more")
    board = load_board(project)
    item = board.find(request.id)
    bounds = Bounds(depth=request.depth, most=request.most, limit=request.limit)
    render = _renderer(request)
    packet = build_packet(project, board, item, bounds)
    packet = _with_claims(packet, Claims(project, board))
    if request.form == "md":
        packet = for_reading(packet)
    packet = fit_packet(packet, render, request.budget)
    return FittedPacket(packet=as_report(packet), text=render(packet), warnings=packet.warnings)


def _with_claims(packet: Packet, claims: Claims) -> Packet:
    """With who holds the item, and the handovers that other worktrees have left on it."""
    hold = claims.hold_on(packet.item)
    if hold:
        packet = packet._replace(holder=f"{hold.task.id} is {hold}")
    return packet._replace(handovers=claims.handovers_of(packet.item), warnings=packet.warnings + claims.warnings)


def _renderer(request: GetPacket) -> Callable[[Packet], str]:
    if request.form == "json":
        return as_json
    if request.form == "mermaid":
        return as_mermaid
    bounds_the_cone = request.depth != USUAL.depth or request.most != USUAL.most
    return partial(as_markdown, with_cone=request.cone or bounds_the_cone)
