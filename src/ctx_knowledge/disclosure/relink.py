"""Mending the links that moves have broken, and no others."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from ctx_knowledge.disclosure.mover import Outcome
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.roots import page_at
from ctx_knowledge.knowledge.tree import Tree, parse_in
from ctx_knowledge.markdown.links import Link, definitions, destination_for, heading_anchor, labels_used, relative_links
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import Edit, blank_line, splice
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import read_text
from ctx_knowledge.project.locate import project_around, repository_top
from ctx_knowledge.project.revisions import present_files
from ctx_knowledge.project.writer import Writer, exclusively


class Mend(NamedTuple):
    path: Path
    line: int
    old: str
    new: str

    def __str__(self) -> str:
        return f"{place(self.path, self.line)}: {self.old} → {self.new}"

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"path": place(self.path)}


class Relinked(NamedTuple):
    mends: list[Mend]
    notes: list[str]


def relink(tree: Tree, outcome: Outcome | None = None, *, dry_run: bool) -> Relinked:
    """Mend links in and into `tree`. The `outcome` of a move tells exactly where its entries came from."""
    linker, done = _Linker(tree, outcome), Relinked([], [])

    def mend_file(path: Path, writer: Writer) -> None:
        text = read_text(path)
        writer.write(path, text, linker.mended(path, text)[0])

    for path in [*tree.pages, *_other_files(tree)]:
        try:
            text = tree.pages[path].text if path in tree.pages else read_text(path)
        except CtxError as error:
            done.notes.append(f"its links were not checked: {error}")
            continue
        mends = linker.mended(path, text)[1]
        done.mends.extend(mends)
        if mends and not dry_run:
            exclusively(_guard_of(path, tree), partial(mend_file, path))
    return done


class _Linker:
    def __init__(self, tree: Tree, outcome: Outcome | None) -> None:
        self._tree, self._top = tree, _top_of(tree)
        arrivals = outcome.moves.arriving.values() if outcome else ()
        self._origins = {parcel.entry.key: parcel.entry.path for parcels in arrivals for parcel in parcels}
        self._successors = outcome.moves.successors if outcome else {}

    def mended(self, path: Path, text: str) -> tuple[str, list[Mend]]:
        if path in self._tree.pages:
            page = parse_in(self._tree.root, path, text)
            outline, changes = page.outline, [*self._in_page(page), *self._missing_definitions(page)]
        else:
            changes = list(self._in_stretch(path, text, 0, []))
            outline = Outline(text if changes else "")
        mends = [Mend(path, outline.line_of(edit.start), old, edit.text.strip()) for edit, old in changes]
        return splice(text, (edit for edit, _ in changes)), mends

    def _in_page(self, page: Page) -> Iterator[tuple[Edit, str]]:
        entries = {entry.start: entry for entry in page.entries}
        # Where an entry came from is not written down, but it can only have been above or below this page.
        guesses = [
            *self._tree.pages_above(page.path),
            self._tree.root.folder / "a.md",
            self._tree.root.folder / "a/b.md",
        ]
        for span in (span for span in page.spans if span.role != "themes"):
            origin = self._origins.get(entries[span.start].key) if span.start in entries else None
            origins = [origin] if origin else guesses if span.heading else []
            yield from self._in_stretch(page.path, page.text[span.start : span.end], span.start, origins)

    def _in_stretch(self, path: Path, text: str, offset: int, origins: Sequence[Path]) -> Iterator[tuple[Edit, str]]:
        def better(link: Link) -> str | None:
            return self._destination(link, path, origins or [path])

        for link in relative_links(text, lambda link: better(link) is not None):
            yield Edit(offset + link.start, offset + link.end, better(link) or ""), link.typed

    def _destination(self, link: Link, page: Path, origins: Sequence[Path]) -> str | None:
        """What `link` on `page` should say, if it is broken there and what it meant is clear."""
        targets = [self._resolved(link, origin) for origin in origins]
        target = next(filter(self._exists, targets), targets[0])
        if target == self._tree.root.path or target.is_relative_to(self._tree.root.folder):
            holders = self._anchors.get(link.fragment.lower(), [])
            target = holders[0] if len(holders) == 1 and target not in holders else self._successors.get(target, target)
        if target == self._resolved(link, page) or not self._exists(target):
            return None
        rest = re.search(r"/?(?:[#?].*)?\Z", link.typed)
        relative = "" if target == page and link.fragment else Path(os.path.relpath(target, page.parent)).as_posix()
        if link.is_rooted:
            relative = f"/{Path(os.path.relpath(target, self._top)).as_posix()}"
        return destination_for(relative) + (rest[0] if rest else "")

    def _missing_definitions(self, page: Page) -> Iterator[tuple[Edit, str]]:
        """Reference links get their definitions in the preamble, so that the entries stay as they are."""
        own = definitions(page.text)
        elsewhere = {label: found for label, found in self._definitions.items() if label not in own}
        used = {label for entry in page.entries for label in labels_used(entry.text, elsewhere)} if elsewhere else ()
        end, lead = page.spans[0].end, blank_line(page.preamble, page.ending)
        for label in sorted(used):
            found = elsewhere[label]
            href = found["href"]
            if relative_links(f"[a]({href})"):
                href = self._destination(Link(0, 0, href), page.path, [found["page"]]) or href
            title = ' "{}"'.format(re.sub(r'(["\\])', r"\\\1", found["title"])) if found["title"] else ""
            yield (
                Edit(end, end, f"{lead}[{label.lower()}]: {href or '<>'}{title}{page.ending * 2}"),
                f"[{label.lower()}]",
            )
            lead = ""

    def _resolved(self, link: Link, page: Path) -> Path:
        folder = self._top if link.is_rooted else page.parent
        return Path(os.path.normpath(folder / link.path.lstrip("/"))) if link.path else page

    def _exists(self, path: Path) -> bool:
        return path in self._tree.pages or (path not in self._successors and path.exists())

    @cached_property
    def _anchors(self) -> Mapping[str, list[Path]]:
        holders = defaultdict(list)
        for path, page in self._tree.pages.items():
            for anchor in {heading_anchor(heading.text) for heading in page.outline.headings}:
                holders[anchor].append(path)
        return holders

    @cached_property
    def _definitions(self) -> dict[str, dict[str, Any]]:
        pages = reversed(self._tree.pages.values())
        return {label: found | {"page": page.path} for page in pages for label, found in definitions(page.text).items()}


def _top_of(tree: Tree) -> Path:
    return repository_top(tree.root.path.parent) or project_around(tree.root.path, tree.root.settings).top


def _other_files(tree: Tree) -> list[Path]:
    top = _top_of(tree)
    paths = [top / name for name in present_files(top)] if repository_top(top) else top.rglob("*.md")
    own = tree.root.folder
    markdown = (path for path in paths if path.suffix.lower() == ".md" and path.is_file() and not path.is_symlink())
    return sorted({path for path in markdown if path != tree.root.path and not path.is_relative_to(own)})


def _guard_of(path: Path, tree: Tree) -> Path:
    """The root whose lock covers a file. One that is nobody's page borrows ours."""
    try:
        return page_at(path)[0].path
    except CtxError:
        return path if path.name.lower() == "tasks.md" else tree.root.path
