"""Execution packets."""

from typing import TypedDict

from ctx_knowledge.results.graph import RelatedFile
from ctx_knowledge.results.work import Fragility, Item, ItemDetails


class Parent(Item):
    """`text` is the start of the notes under its title."""

    text: str


class PacketItem(ItemDetails):
    """`text` is the title with all the notes under it, and `section_text` the start of the prose under its heading."""

    notes: list[str]
    text: str
    parent: Parent | None
    subtasks: list[Item]
    section_text: str


class Discovery(TypedDict):
    """An entry that is anchored to the work."""

    id: str
    title: str
    anchors: list[str]
    warnings: list[str]
    excerpt: str


class RelatedEntry(TypedDict):
    """An entry that was found by the item's words and files."""

    id: str
    title: str
    reasons: list[str]
    excerpt: str


class Packet(TypedDict):
    """`inferred_surface` has the paths that the item's text names. `left_out` counts what each list has lost."""

    item: PacketItem
    contraction_order: list[Item]
    forward_cone: list[Item]
    fragility: list[Fragility]
    discoveries: list[Discovery]
    related: list[RelatedEntry]
    inferred_surface: list[str]
    files: list[RelatedFile]
    tests: list[RelatedFile]
    notes: list[str]
    withheld: int
    truncated: bool
    omitted: int
    left_out: dict[str, int]
    warnings: list[str]
    instruction: str


class FittedPacket(TypedDict):
    """`text` is `packet` in the form that was asked for, and is what the budget bounds."""

    packet: Packet
    text: str
    warnings: list[str]
