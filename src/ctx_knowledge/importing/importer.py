"""Adding a source's records to a root, once."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.importing.records import Record
from ctx_knowledge.importing.sources import Left, Shape, Source, read_source
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import refuse_any
from ctx_knowledge.knowledge.invariants import conflict_markers, unclosed_block
from ctx_knowledge.knowledge.kinds import Kind
from ctx_knowledge.knowledge.page import parse_page
from ctx_knowledge.knowledge.placement import check_arrived, returning
from ctx_knowledge.knowledge.removal import removals_in
from ctx_knowledge.knowledge.roots import root_of
from ctx_knowledge.knowledge.templates import template_for
from ctx_knowledge.knowledge.tree import Tree, load_tree, parse_in
from ctx_knowledge.markdown.splice import splice
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.writer import Writer, exclusively


class Import(NamedTuple):
    """`present` counts the records that an earlier import brought in."""

    shape: Shape
    root: Path
    entries: list[Entry]
    present: int
    left: list[Left]


def import_log(project: Project, kind: Kind, path: Path, shape: Shape | None, *, dry_run: bool) -> Import:
    root = root_of(project, kind)
    if path.resolve() == root.path or path.resolve().is_relative_to(root.folder):
        remedy = f"rename it, say to {path.stem}.old.md, and import that"
        raise CtxError("an import leaves its source alone, and this is where it would write", remedy, path)
    source = read_source(path, shape)
    if not source.records:
        raise CtxError("no entries were found", "say what marks one with --shape", path)

    def under_lock(writer: Writer | None) -> Import:
        tree = load_tree(root)
        saved = tree.text_of(root.path)
        page = tree.page if saved else parse_in(root, root.path, template_for(kind.file_name))
        refuse_any(conflict_markers(page.outline, root.path) + unclosed_block(page.outline, root.path))
        entries, present, left = _new_entries(project, tree, source)
        edits = returning(page, entries, [entry.text for entry in entries], root.settings.newest)
        after = parse_in(root, root.path, splice(page.text, edits))
        arrived = check_arrived(page, after, entries)
        if writer and entries:
            writer.write(root.path, saved, after.text)
        return Import(source.shape, root.path, arrived, present, sorted(source.left + left))

    if dry_run:
        return under_lock(None)
    root.path.parent.mkdir(parents=True, exist_ok=True)
    return exclusively(root.path, under_lock)


def _new_entries(project: Project, tree: Tree, source: Source) -> tuple[list[Entry], int, list[Left]]:
    """The entries to add, how many records are there already, and those that have changed since."""
    known = {entry.id: entry for entry in tree.entries}
    dismissed = {*removals_in(project), *(id for entry in tree.entries for id in entry.replaces)}
    earlier = {_essence(entry): entry for entry in tree.entries}
    drafts = [(record, line, _entry_for(project, tree, record, 1)) for record, line in source.records]
    twins = {draft: twin for *_, draft in drafts if (twin := earlier.get(_essence(draft)))}
    claimed = {twin.id for twin in twins.values()}
    entries, left = [], []
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
    for record, line, draft in (item for item in drafts if item[2] not in twins):
        entry, origin = draft, draft.values("Imported")
        # Records that share a title with each other, or with an entry from elsewhere, get a number.
        while entry.id in claimed or (entry.id in known and known[entry.id].values("Imported") != origin):
            entry = _entry_for(project, tree, record, next(numbers[draft.id]))
        claimed.add(entry.id)
        if entry.id in known:
            left.append(Left(record.path, line, line, f"imported before as {entry.id}, and one has changed"))
        elif entry.id not in dismissed:
            entries.append(entry)
    return entries, len(drafts) - len(entries) - len(left), left


def _entry_for(project: Project, tree: Tree, record: Record, number: int) -> Entry:
    path, top = record.path.resolve(), project.top.resolve()
    origin = path.relative_to(top).as_posix() if path.is_relative_to(top) else path.name
    stamp = f"[{record.timestamp}] " if record.timestamp else ""
    suffix = f" ({number})" if number > 1 or record.title.lower() in ("themes", "recent") else ""
    blocks = filter(None, [f"## {stamp}{record.title}{suffix}", record.body, f"- Imported: `{origin}`"])
    page = parse_page((tree.page.ending * 2).join([*blocks, ""]), tree.root.kind)
    if len(page.spans) != 2 or not page.entries or page.outline.unclosed:
        message = f'"{record.title}" would not stay one entry'
        raise CtxError(message, "put its headings and HTML in a code fence", record.path)
    return page.entries[0]


def _essence(entry: Entry) -> tuple[str, str]:
    """The heading without the number that we may have given it, and the words of the body."""
    return re.sub(r" \(\d+\)\Z", "", entry.key), " ".join(entry.prose.split())
