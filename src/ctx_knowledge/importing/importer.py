"""Adding a source's records to a root, once."""

import os
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.importing.sources import Left, Source
from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import refuse_any
from ctx_knowledge.knowledge.gaps import refuse_left_out
from ctx_knowledge.knowledge.identity import hashed_id, identity
from ctx_knowledge.knowledge.lint.damage import unclosed_block
from ctx_knowledge.knowledge.page import parse_page
from ctx_knowledge.knowledge.placement import check_arrived, returning
from ctx_knowledge.knowledge.records.reading import Shape
from ctx_knowledge.knowledge.records.record import Record
from ctx_knowledge.knowledge.records.wording import entry_text, fingerprint_of, plain_title, plain_words
from ctx_knowledge.knowledge.removed import removed_ids
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.templates import template_for
from ctx_knowledge.knowledge.tree import Tree, load_tree, parse_in
from ctx_knowledge.markdown.links import Link, destination_for, relative_links
from ctx_knowledge.markdown.splice import Edit, splice
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project


class Added(NamedTuple):
    """`present` counts the records that an earlier import brought in. `changed` are those that now differ."""

    entries: list[Entry]
    present: int
    changed: list[Left]


def add_records(project: Project, root: Root, source: Source, *, dry_run: bool) -> Added:
    """Add to a root those of a source's records that it does not have yet."""

    def work(editor: Editor) -> Added:
        tree = load_tree(root)
        _refuse_unread_themes(tree)
        opened = editor.open(root.path, template=template_for(root.kind.file_name), outline=tree.page.outline)
        page = tree.page
        if not opened.saved:
            page = parse_in(root, root.path, opened.text)
        new = _Sorter(project, tree).sort(source)
        if not new.entries:
            return new

        def read_back(text: str) -> list[Entry]:
            return check_arrived(page, parse_in(root, root.path, text), new.entries)

        edits = returning(page, new.entries, [entry.text for entry in new.entries], root.settings.newest)
        return new._replace(entries=editor.save(opened, edits, read_back))

    if not dry_run and not root.path.parent.is_dir():
        refuse_left_out(root.path)
        root.path.parent.mkdir(parents=True, exist_ok=True)
    return edit_pages(root.path, work, dry_run=dry_run)


def _refuse_unread_themes(tree: Tree) -> None:
    """A theme that cannot be read whole may hold what an earlier import brought in, which would then come twice."""
    for link in tree.links:
        if link.path not in tree.pages:
            message = f'the file of theme "{link.name}" cannot be read, and may hold these entries already'
            raise CtxError(message, "`ctx validate` says how to mend that", link.path)
    for path, page in tree.pages.items():
        refuse_any(unclosed_block(page.outline, path))


class _Sorter:
    """Tells the records that are new from those that the tree has, had or has in another wording."""

    def __init__(self, project: Project, tree: Tree) -> None:
        self._tree = tree
        self._top = project.top.resolve()
        self._origins: dict[Path, str] = {}
        self._by_id = {entry.id: entry for entry in tree.entries}
        self._by_wording = {_wording(entry): entry for entry in tree.entries}
        self._copies: dict[str, list[Entry]] = defaultdict(list)
        self._dismissed = set(removed_ids(project))
        for entry in tree.entries:
            self._copies[entry.imported_from].append(entry)
            self._dismissed.update(entry.replaces)
        self._claimed: set[str] = set()
        self._clashes: Counter[str] = Counter()

    def sort(self, source: Source) -> Added:
        entries = []
        changed = []
        for record, line, draft in self._without_exact_copies(source):
            earlier = self._earlier_copy(draft, source.shape)
            if not earlier and draft.written_id and self._is_taken(draft):  # No other title would change its id.
                reason = f"another entry has its id, {draft.id}; delete its `Id` line to import it as a new one"
                changed.append(Left(record.path, line=line, last_line=line, reason=reason))
                continue
            entry = earlier or self._with_free_id(record, draft)
            if entry.id in self._by_id:
                reason = f"imported before as {entry.id}, and one has changed"
                changed.append(Left(record.path, line=line, last_line=line, reason=reason))
            elif not self._was_dismissed(entry):
                entries.append(entry)

        present = len(source.records) - len(entries) - len(changed)
        return Added(entries, present=present, changed=changed)

    def _without_exact_copies(self, source: Source) -> list[tuple[Record, int, Entry]]:
        """The records that the tree does not have word for word, each with its line and its wording as an entry.

        The others claim their copies' ids here, before anything else, so that no other record is taken for them.
        """
        unmatched = []
        for record, line in source.records:
            draft = self._entry_for(record, number=1)
            twin = self._by_wording.get(_wording(draft)) or self._copy_worded_as(draft)
            if twin:
                self._claimed.add(twin.id)
            else:
                unmatched.append((record, line, draft))
        return unmatched

    def _copy_worded_as(self, draft: Entry) -> Entry | None:
        """A copy from the same file with the same body. An earlier ctx may have read another title or date."""
        words = plain_words(draft)
        if not words:
            return None

        copies = self._copies[draft.imported_from]
        for copy in copies:
            may_be_same_record = len(copies) == 1 or plain_title(copy) == plain_title(draft)
            if may_be_same_record and plain_words(copy) == words:
                return copy
        return None

    def _earlier_copy(self, draft: Entry, shape: Shape) -> Entry | None:
        """A file that is one record is known by its path, whatever its title and date have become."""
        copies = self._copies[draft.imported_from]
        if shape is Shape.FILES and copies and (self._top / draft.imported_from).is_file():
            return copies[0]
        return None

    def _was_dismissed(self, entry: Entry) -> bool:
        """Whether it was removed or replaced, perhaps after an import that found no date in it."""
        undated_id = hashed_id(entry.kind.id_prefix, identity("", entry.title))
        return entry.id in self._dismissed or undated_id in self._dismissed

    def _with_free_id(self, record: Record, draft: Entry) -> Entry:
        """Records that share a title with each other, or with an entry from elsewhere, get a number."""
        entry = draft
        while self._is_taken(entry):
            self._clashes[draft.id] += 1
            entry = self._entry_for(record, number=1 + self._clashes[draft.id])
        self._claimed.add(entry.id)
        return entry

    def _is_taken(self, entry: Entry) -> bool:
        if entry.id in self._claimed:
            return True
        known = self._by_id.get(entry.id)
        return known is not None and known.imported_from != entry.imported_from

    def _entry_for(self, record: Record, number: int) -> Entry:
        """A record as an entry. Its `Imported` field has a fingerprint, to show later whether either has changed."""
        record = record._replace(body=self._with_links_from_root(record))
        field = f"- Imported: `{self._origin(record.path)}`"
        unmarked = self._parsed(record, number, field)
        return self._parsed(record, number, f"{field}@{fingerprint_of(unmarked)}")

    def _with_links_from_root(self, record: Record) -> str:
        """The body, with each link that works in the record's file made to work in the root."""
        folder = record.path.resolve().parent

        def leads_somewhere(link: Link) -> bool:
            return bool(link.path) and not link.is_rooted and os.path.lexists(folder / link.path)

        if not folder.is_relative_to(self._top):  # Its path would mean nothing in another clone.
            return record.body
        edits = []
        for link in relative_links(record.body, leads_somewhere):
            path = Path(os.path.relpath(folder / link.path, self._tree.root.path.parent)).as_posix()
            written_path = re.split(r"[#?]", link.typed)[0]
            edits.append(Edit(link.start, link.start + len(written_path), destination_for(path)))
        return splice(record.body, edits)

    def _parsed(self, record: Record, number: int, field: str) -> Entry:
        file = self._origin(record.path)
        text = entry_text(record, file, number=number, fields=[field], ending=self._tree.page.ending)
        page = parse_page(text, self._tree.root.kind)
        roles = [span.role for span in page.spans]
        if roles != ["preamble", "entry"] or page.outline.unclosed:
            message = f'"{record.title}" would not stay one entry'
            raise CtxError(message, "put its headings and HTML in a code fence", record.path)
        return page.entries[0]

    def _origin(self, path: Path) -> str:
        """A source's path from the project's top. Of one outside, only the name is recorded."""
        if path not in self._origins:
            real = path.resolve()
            self._origins[path] = real.name
            if real.is_relative_to(self._top):
                self._origins[path] = real.relative_to(self._top).as_posix()
        return self._origins[path]


def _wording(entry: Entry) -> tuple[str, str]:
    """The heading without the number that an import may have given it, and the words of the body."""
    return re.sub(r" \(\d+\)\Z", "", entry.key), plain_words(entry)
