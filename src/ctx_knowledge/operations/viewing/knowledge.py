"""The page's roots, themes and entries, with each entry's history of use."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from ctx_knowledge.knowledge.kinds import kind_named
from ctx_knowledge.knowledge.page import Page, cuts_for_other_text
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import Edit, splice
from ctx_knowledge.operations.search import MOST_CITATIONS, citations_from
from ctx_knowledge.operations.viewing.selection import Selection
from ctx_knowledge.project.encoding import size_of
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.secrets import masked
from ctx_knowledge.recall.citations import is_id
from ctx_knowledge.recall.cited import where_all_cited
from ctx_knowledge.recall.index import Index, Indexed
from ctx_knowledge.recall.routing import drift_warnings
from ctx_knowledge.recall.telling_terms import terms_in_most_paths
from ctx_knowledge.recall.terms import STOP_WORDS, search_text
from ctx_knowledge.results.view import ShownEntry, ShownKnowledge, ShownPage

# The Go ctx kept a table of titles between these marks. It only repeats the entries, and may list a removed one.
_OLD_INDEX = re.compile(r"<!-- INDEX:START -->.*?<!-- INDEX:END -->", re.DOTALL)
_NUMBER = re.compile(r"[a-z]+\d[\d.-]*")


def shown_knowledge(selection: Selection, trees: Sequence[Tree]) -> ShownKnowledge:
    index = selection.index
    pages = _Pages(trees)
    contents = index.contents()
    words = index.words()
    entries = {}
    for entry in selection.entries:
        entries[entry.row] = _shown_entry(entry, contents[entry.row], words[entry.row], pages)
    _add_standing(entries, selection)
    _add_lineage(entries, index)
    return ShownKnowledge(
        pages=list(pages.by_key.values()),
        entries=list(entries.values()),
        citation_notes=_add_citations(entries, index),
        postings=index.postings.as_text(entries),
        stop_words=sorted(STOP_WORDS),
        path_words=terms_in_most_paths(),
        by_meaning=bool(index.project.settings.semantic),
    )


def _shown_entry(entry: Indexed, text: str, words: list[str], pages: "_Pages") -> ShownEntry:
    shown = ShownEntry(
        id=entry.id,
        title=entry.title,
        date=entry.date,
        page=pages.key_for(entry),
        path=pages.shown_path(entry.path),
        line=entry.line,
        text=text,
        words=words,
        length=_count_words(words),
        row=entry.row,
        distance=entry.distance,
    )
    labels = [label for label in entry.labels if label != "superseded"]  # That one is its mark.
    if labels:
        shown["labels"] = labels
    if entry.path in pages.inbox:
        shown["in_inbox"] = True
    return shown


def _count_words(columns: list[str]) -> int:
    return sum(column.strip().count(" ") + 1 for column in columns if column)


class _Pages:
    """The roots and their themes. A folder of entries that are in neither is added once one of them is met."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        self.by_key: dict[str, ShownPage] = {}
        self._keys: dict[str, str] = {}
        self.inbox: set[str] = set()
        self.shown_path = cache(lambda path: place(Path(path)))
        for tree in trees:
            self._add(tree)

    def _add(self, tree: Tree) -> None:
        for path in tree.pages:
            if path not in tree.inbox:
                page = _shown_page(tree, path)
                self.by_key[page["key"]] = page
                self._keys[str(path)] = page["key"]
        # What is in the inbox counts as staged in the root.
        for path in tree.inbox:
            self._keys[str(path)] = _key_of(tree, tree.root.path)
            self.inbox.add(str(path))

    def key_for(self, entry: Indexed) -> str:
        if entry.path in self._keys:
            return self._keys[entry.path]
        # A project may borrow entries of a kind that it has no root for.
        root = kind_named(entry.kind).plural
        if root not in self.by_key:
            self.by_key[root] = _bare_page(entry, key=root, parent=None, name=root.capitalize(), gist="", path="")
        folder = self.shown_path(Path(entry.path).parent)
        key = f"{root}/in/{folder}"
        if key not in self.by_key:
            gist = "Records that are read where they are"
            if entry.origin:
                gist = f"Entries from {entry.origin}"
            self.by_key[key] = _bare_page(entry, key=key, parent=root, name=folder, gist=gist, path=folder)
        self.by_key[key]["size"] += entry.size
        return key


def _bare_page(entry: Indexed, *, key: str, parent: str | None, name: str, gist: str, path: str) -> ShownPage:
    """A page that is no file, and only holds entries like this one."""
    words = search_text(masked(name))
    return ShownPage(
        key=key, parent=parent, kind=entry.kind, name=name, gist=gist, path=path, size=0, text="", words=words
    )


def _shown_page(tree: Tree, path: Path) -> ShownPage:
    page = tree.pages[path]
    parent = None
    name = tree.root.kind.plural.capitalize()
    gist = ""
    if page is not tree.page:
        parent = _key_of(tree, _parent_of(tree, path))
        name = page.title or path.stem
    if path in tree.themes:
        name = tree.themes[path].name
        gist = tree.themes[path].gist
    text = _own_text(page)
    return ShownPage(
        key=_key_of(tree, path),
        parent=parent,
        kind=tree.root.kind.name,
        name=name,
        gist=gist,
        path=place(path),
        size=size_of(page.text),
        text=text,
        words=search_text(masked(f"{name} {gist} {text}")),
    )


def _parent_of(tree: Tree, path: Path) -> Path:
    """A theme file that no bullet lists, and whose folder has no page, is shown under the root."""
    if path in tree.themes or tree.parent_of(path) in tree.themes:
        return tree.parent_of(path)
    return tree.root.path


def _key_of(tree: Tree, path: Path) -> str:
    """Such as `learnings` or `learnings/hooks`."""
    return f"{tree.root.kind.plural}/{tree.slug_of(path)}".rstrip("/")


def _own_text(page: Page) -> str:
    """What a page says besides its title, entries, list of themes and comments: an introduction, or plain rules."""
    cuts = cuts_for_other_text(page, title=False, tails=False)
    if page.recent and page.recent.heading:
        cuts.append(Edit(page.recent.heading.start, page.recent.heading.end, ""))
    text = splice(page.text, cuts)
    return _without_comments(_OLD_INDEX.sub("", text)).strip("\ufeff\r\n")


def _without_comments(text: str) -> str:
    """Comments in a root are its instructions for writers. One inside a code fence is an example, and stays."""
    if "<!--" not in text:
        return text
    cuts = []
    for block in Outline(text).blocks:
        written = text[block.start : block.end].strip()
        if written.startswith("<!--") and written.endswith("-->"):
            cuts.append(Edit(block.start, block.end, ""))
    return splice(text, cuts)


def _add_standing(entries: Mapping[int, ShownEntry], selection: Selection) -> None:
    """Mark the entries that are no longer served, and say what has become of the surfaces of the others."""
    index = selection.index
    checked = {row for _, row in index.anchors("checked")}
    missing = {row for path, row in index.anchors("surface") if not index.files.exists(path)}
    for entry in selection.entries:
        if entry.superseded:
            entries[entry.row]["mark"] = "superseded"
        elif entry.stale:
            entries[entry.row]["mark"] = "stale"
        elif entry.row in checked or entry.row in missing:
            entries[entry.row]["warnings"] = drift_warnings(index, entry.row)


def _add_lineage(entries: Mapping[int, ShownEntry], index: Index) -> None:
    """Give entries their numbers, the ids that they replace, and the ids of those that superseded them."""
    ids_by_name = defaultdict(list)
    for name, entry in _anchored(entries, index, "name"):
        ids_by_name[name].append(entry["id"])
        if _NUMBER.fullmatch(name):
            entry.setdefault("numbers", []).append(name)
    for name, entry in _anchored(entries, index, "replaces"):
        entry.setdefault("replaces", []).append(name.capitalize())
    for name, entry in _anchored(entries, index, "successor"):
        # A successor that is gone is still named, if it was by its id.
        successors = ids_by_name.get(name, [name.capitalize()] if is_id(name) else [])
        entry["superseded_by"] = sorted({*entry.get("superseded_by", []), *successors} - {entry["id"]})


def _anchored(entries: Mapping[int, ShownEntry], index: Index, sort: str) -> list[tuple[str, ShownEntry]]:
    return [(value, entries[row]) for value, row in index.anchors(sort) if row in entries]


def _add_citations(entries: Mapping[int, ShownEntry], index: Index) -> list[str]:
    """Say where each entry was cited, and return notes on where that could not be looked for."""
    found, notes = where_all_cited(index, MOST_CITATIONS)
    for row, cited in found.items():
        if row in entries and (cited.commits or cited.files):
            entries[row]["cited"] = citations_from(index.project, cited)
    return notes
