"""The packet for a task: its own text, the work before and after it, and the entries, files and tests around it."""

from collections import Counter
from collections.abc import Sequence
from textwrap import dedent
from typing import NamedTuple

from ctx_knowledge.graph.reach import Reach, reach_of
from ctx_knowledge.handoff.named_files import files_named_in
from ctx_knowledge.handoff.passages import passages_in
from ctx_knowledge.handoff.quoting import pick_of, short_body
from ctx_knowledge.handoff.shortening import shortened
from ctx_knowledge.markdown.fields import read_field
from ctx_knowledge.project.encoding import size_of
from ctx_knowledge.project.locate import Project
from ctx_knowledge.recall.index import Index, with_index
from ctx_knowledge.recall.retrieve import Found, Question, retrieve
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.fragility import Fragility, fragility_of
from ctx_knowledge.work.invariants import graph_errors
from ctx_knowledge.work.item import FIELD_NAMES, Item
from ctx_knowledge.work.paths import Cone, cone_of

_MOST_RELATED = 5
# Below these, a related entry is seldom the one that is needed.
_LIKELY_RELATED = 3
# Fewer files and tests are shown for an item that has no Surface field, since they are then guessed from its text.
_LIKELY_FILES = 5
# In bytes.
_EXCERPT = 600
_LONGEST_BACKGROUND = 700
_LONGEST_PARENT_TITLE = 200


class Bounds(NamedTuple):
    """How large a packet may grow.

    The cone is the work before and after the item. It goes `depth` hops and has `most` items at most, each way.
    `limit` is the length of the other lists, where 0 is no limit.
    """

    depth: int = 4
    most: int = 50
    limit: int = 10


class Quoted(NamedTuple):
    """An entry that was found, with an excerpt of its body."""

    found: Found
    excerpt: str


class Knowledge(NamedTuple):
    """`discoveries` are anchored to the work, and `related` entries are found by its words and files."""

    discoveries: list[Quoted]
    related: list[Quoted]
    withheld: int
    omitted: dict[str, int]
    warnings: list[str]
    notes: list[str]
    index_version: str


class Packet(NamedTuple):
    """All that is gathered for one item.

    `omitted` counts what was cut from each list, by the list's name. `warnings` say why the packet may be partial.
    """

    board: Board
    item: Item
    bounds: Bounds
    # The passages that follow the item's title, and the start of those of its parent and its section.
    text: list[str]
    parent_text: str
    section_text: str
    subtasks: list[Item]
    inferred_surface: list[str]
    cone: Cone
    fragility: list[Fragility]
    discoveries: list[Quoted]
    related: list[Quoted]
    withheld: int
    reach: Reach
    warnings: list[str]
    omitted: dict[str, int]
    # Oldest first.
    handovers: list[str]
    # Who holds the item, in words.
    holder: str = ""


def build_packet(project: Project, board: Board, item: Item, bounds: Bounds, deadline: float | None = None) -> Packet:
    """The whole packet. With a `deadline` in seconds, it makes do with what the caches hold by then."""
    cone = cone_of(board, item, bounds.depth, bounds.most)
    text = _notes_of(item)
    named = _named_files(project, item)
    anchored = question_for(item, cone.backward)
    worded = _with_own_words(anchored, item, named)
    knowledge = with_index(project, lambda index: _knowledge(index, anchored, worded, bounds.limit), deadline)
    surfaces = _surfaces_of(project, item, named)
    reach = reach_of(project, surfaces, bounds.limit, build=deadline is None, index_version=knowledge.index_version)
    parent_text = ""
    if item.parent:
        parent_text = _start_of(_notes_of(item.parent))
    section_text = ""
    if item.heading:
        section_text = _start_of(_passages_of(item.heading.text))

    return Packet(
        board=board,
        item=item,
        bounds=bounds,
        text=text,
        parent_text=parent_text,
        section_text=section_text,
        subtasks=list(item.subtasks),
        handovers=item.handovers,
        inferred_surface=named,
        cone=cone,
        fragility=[fragility_of(board, goal, item) for goal in board.goals[item]],
        discoveries=knowledge.discoveries,
        related=knowledge.related,
        withheld=knowledge.withheld,
        reach=reach._replace(notes=[*reach.notes, *knowledge.notes]),
        warnings=[*map(str, graph_errors(board)), *knowledge.warnings],
        omitted=knowledge.omitted | reach.omitted,
    )


def for_reading(packet: Packet) -> Packet:
    """The packet as an agent reads it, with less of what is only a guess."""
    packet = _without_unlikely_excerpts(packet)
    is_limit_chosen = packet.bounds.limit != Bounds().limit
    if packet.item.surfaces or is_limit_chosen:
        return packet
    return _without_unlikely_files(packet)


def _without_unlikely_excerpts(packet: Packet) -> Packet:
    related = packet.related[:_LIKELY_RELATED]
    for entry in packet.related[_LIKELY_RELATED:]:
        if entry.found.evidence == "inferred":
            entry = entry._replace(excerpt="")
        related.append(entry)
    return packet._replace(related=related)


def _without_unlikely_files(packet: Packet) -> Packet:
    reach = packet.reach
    omitted = Counter(packet.omitted)
    omitted["files"] += len(reach.files[_LIKELY_FILES:])
    omitted["tests"] += len(reach.tests[_LIKELY_FILES:])
    reach = reach._replace(
        files=reach.files[:_LIKELY_FILES],
        tests=reach.tests[:_LIKELY_FILES],
    )
    return packet._replace(reach=reach, omitted=dict(omitted))


def question_for(item: Item, past: Sequence[Item]) -> Question:
    """What entries may be anchored to: the item's surfaces, and the tags and ids of it and the work before it."""
    work = [item, *past]
    tags = []
    for member in work:
        tags += member.values("Tags")
    return Question(paths=item.surfaces, tags=tags, work=[member.id for member in work])


def related_to(index: Index, item: Item, past: Sequence[Item]) -> list[Found]:
    """The entries that the item's packet finds by its words and files, and not by their anchors."""
    anchored = question_for(item, past)
    worded = _with_own_words(anchored, item, _named_files(index.project, item))
    knowledge = _knowledge(index, anchored, worded, Bounds().limit)
    return [quoted.found for quoted in knowledge.related]


def _with_own_words(anchored: Question, item: Item, named: list[str]) -> Question:
    """The question about anchors, widened by the item's words and the files that it names."""
    return anchored._replace(text=_words_of(item), paths=[*item.surfaces, *named])


def _knowledge(index: Index, anchored: Question, worded: Question, limit: int) -> Knowledge:
    def quoted(found: Found) -> Quoted:
        pick = pick_of(found, paths=worded.paths)
        return Quoted(found, excerpt=short_body(index, pick, _EXCERPT))

    by_anchor = retrieve(index, anchored, limit=0, infer=False)
    discoveries = by_anchor.found[: limit or None]
    anchored_ids = {found.entry.id for found in by_anchor.found}

    most_related = min(limit or _MOST_RELATED, _MOST_RELATED)
    inferred = retrieve(index, worded, limit=len(anchored_ids) + most_related)
    related = [found for found in inferred.found if found.entry.id not in anchored_ids]

    return Knowledge(
        discoveries=[quoted(found) for found in discoveries],
        related=[quoted(found) for found in related[:most_related]],
        withheld=len(by_anchor.withheld),
        omitted={"discoveries": len(by_anchor.found) - len(discoveries)},
        warnings=index.gaps,
        notes=inferred.notes,
        index_version=index.version,
    )


def _surfaces_of(project: Project, item: Item, named: list[str]) -> Sequence[str]:
    """The item's surface, or else the files, or the folders, that its text names."""
    if item.surfaces:
        return item.surfaces
    files = [path for path in named if (project.top / path).is_file()]
    return files or named


def _named_files(project: Project, item: Item) -> list[str]:
    """The files that the item's text names. A subtask that names none is about its parent's."""
    text = "\n".join([item.title, *_notes_of(item)])
    named = files_named_in(text, project.top)
    has_own_files = bool(named or item.surfaces)
    if item.parent and not has_own_files:
        named = files_named_in(item.parent.title, project.top)
    return [path for path in named if path not in item.surfaces]


def _words_of(item: Item) -> str:
    """What the item is about. A subtask often means little without its parent's title."""
    words = [item.title, *_notes_of(item), *item.texts("Accept")]
    if item.parent:
        words.append(shortened(item.parent.title, _LONGEST_PARENT_TITLE))
    return "\n".join(words)


def _notes_of(item: Item) -> list[str]:
    """The passages under an item's title, before and after its subtasks. Its fields are given apart."""
    stretches = []
    position = item.text_end
    for subtask in item.subtasks:
        stretches.append(item.source[position : subtask.start])
        position = subtask.end
    stretches.append(item.source[position : item.end])
    passages = _passages_of("\n".join(map(dedent, stretches)))
    return [passage for passage in passages if not read_field(passage, FIELD_NAMES)]


def _start_of(passages: list[str]) -> str:
    """As many whole passages as make a short text. Only a first one that is too long by itself is cut."""
    kept: list[str] = []
    for passage in passages:
        if kept and size_of("\n".join([*kept, passage])) > _LONGEST_BACKGROUND:
            if kept[-1].endswith(":"):  # It introduces what does not fit.
                kept.pop()
            return "\n".join([*kept, "…"])
        kept.append(shortened(passage, _LONGEST_BACKGROUND))
    return "\n".join(kept)


def _passages_of(text: str) -> list[str]:
    """Each passage as Markdown. A heading becomes bold text, so that it opens no section of the packet."""
    texts = []
    for passage in passages_in(text):
        if passage.sort == "heading":
            texts.append(f"**{passage.text}**")
        else:
            texts.append(passage.markdown)
    return texts
