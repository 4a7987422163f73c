"""Where entries and tasks have come apart from the code, the work and the glossary."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctx_knowledge.knowledge.anchors import mentions_in, surfaces_of
from ctx_knowledge.knowledge.decay import Drift, Surfaces
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry
from ctx_knowledge.knowledge.glossary import unknown_tags
from ctx_knowledge.project.locate import Project
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.invariants import at_item
from ctx_knowledge.work.item import ID_PATTERN, references_in


class Drifted(NamedTuple):
    finding: Finding
    drift: Drift


def anchor_findings(project: Project, entries: Sequence[Entry], board: Board) -> Iterator[Finding]:
    """The part that `validate` checks. An edit to an anchored file is no finding, or every commit would have one."""
    entries = [entry for entry in entries if entry.may_have_fields and entry.fields]
    yield from (found.finding for found in _anchors(Surfaces(project.top), entries, changes=False))
    tags = [tag for entry in entries for tag in entry.values("Tags")]
    tags += [tag for item in board.live for tag in item.values("Tags")]
    unknown = unknown_tags(project, tags) if tags else {}
    for entry in entries:
        for id in (id for value in entry.values("From") for id in references_in(value)):
            if re.fullmatch(ID_PATTERN, id) and not board.by_id.get(id.casefold()):
                yield at_entry("unknown-reference", entry, f"is from {id}, which is no task or goal", "mend its `From`")
        for tag in (tag for tag in entry.values("Tags") if tag in unknown):
            yield at_entry("unknown-tag", entry, f'has the tag "{tag}", which is not in GLOSSARY.md', unknown[tag])
    for item in board.live if unknown else ():
        for tag in (tag for tag in item.values("Tags") if tag in unknown):
            yield at_item("unknown-tag", item, f'has the tag "{tag}", which is not in GLOSSARY.md', unknown[tag])


def drifted(project: Project, entries: Sequence[Entry], board: Board, *, mentions: bool = True) -> Iterator[Drifted]:
    files = Surfaces(project.top)
    yield from _anchors(files, entries, changes=True)
    for item in (item for item in board.live if item.is_open):
        # A task's surface may be a file that it has yet to make.
        now = ",".join(files.now_at(path) or path for path in item.surfaces)
        for drift in files.drift(item.surfaces):
            if drift.new_path:
                remedy = f"run `ctx task set {item.id} --surface {shlex.quote(now)}`"
                yield Drifted(at_item("stale-anchor", item, f"has a surface that moved: {drift}", remedy), drift)
    for entry in filter(_is_trusted, entries) if mentions else ():
        for drift in files.drift(path for path in mentions_in(entry.prose) if _is_a_path(project, files, path)):
            finding = at_entry(
                "dead-path", entry, f"mentions a path that is not there: {drift}", _mention_remedy(entry)
            )
            offset = entry.start + max(0, entry.text.find(drift.path))
            yield Drifted(finding._replace(line=entry.outline.line_of(offset)), drift)


def _anchors(files: Surfaces, entries: Sequence[Entry], changes: bool) -> Iterator[Drifted]:
    for entry in (entry for entry in entries if entry.values("Surface") and _is_trusted(entry)):
        checked = [field.value for field in entry.fields if field.name == "Checked" and changes]
        now = ",".join(filter(None, map(files.now_at, surfaces_of(entry))))
        revalidate = f"ctx revalidate {entry.id} --surface {shlex.quote(now) if now else 'PATH'}"
        remedy = f"if it still holds, run `{revalidate}`; if not, `ctx stale {entry.id}`"
        for drift in files.drift(surfaces_of(entry), checked):
            yield Drifted(at_entry("stale-anchor", entry, f"has drifted: {drift}", remedy), drift)


def _is_trusted(entry: Entry) -> bool:
    return not entry.values("Stale") and not entry.superseded


def _is_a_path(project: Project, files: Surfaces, text: str) -> bool:
    """`and/or` and `example.com/x` are not. A path starts in a real folder, is a file in one, or was once in git."""
    first, _, rest = text.partition("/")
    if files.exists(text):
        return False
    is_file = re.search(r"\.[a-z]\w{0,5}\Z", rest) and "." not in first[1:] and first[0] != "@"
    return bool(rest and (is_file or (project.top / first).is_dir())) or files.renames.existed(text)


def _mention_remedy(entry: Entry) -> str:
    return f"mend it with `ctx edit {entry.id}`, or run `ctx stale {entry.id}`"
