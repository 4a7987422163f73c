"""All of a project's entries together, and finding an entry or a theme among them by name."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.borrowed.refusals import refuse_borrowed, refuse_personal
from ctx_knowledge.knowledge.borrowed.shelf import Shelf
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.gaps import Gap, absent_roots
from ctx_knowledge.knowledge.inbox import gaps_in_folder
from ctx_knowledge.knowledge.kinds import Kind, kind_named
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.places import places_of
from ctx_knowledge.knowledge.removed import record_files
from ctx_knowledge.knowledge.roots import roots_of
from ctx_knowledge.knowledge.select import Selector, ambiguous
from ctx_knowledge.knowledge.serving import served_entries
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.markdown.fields import split_all
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project

_NO_THEME = '`ctx theme list` names them, and `ctx learning add "NAME -- GIST" -s Themes` makes one'


class ThemePage(NamedTuple):
    """A theme file, with the names that it goes by."""

    page: Page
    name: str
    slug: str

    @property
    def full_slug(self) -> str:
        """The slug path with the theme folder in front, which also gives the kind: `learnings/hooks/timeouts`."""
        folder = self.page.path.parents[self.slug.count("/")]
        return f"{folder.name}/{self.slug}"


class Corpus:
    """What a project's places held when they were read.

    `entries` are those that may be shown. `stored` are the project's own, with any that were removed and have come
    back. `gaps` say what could not be read, and belong with any answer that is made from this.
    """

    def __init__(self, project: Project, kind: Kind | None) -> None:
        self.pages: list[Page] = []
        self.themes: dict[Path, ThemePage] = {}
        self._own_gaps = absent_roots(project, kind) + gaps_in_folder(project)
        for source in places_of(project, kind):
            reading = source.read()
            self.pages.extend(reading.pages)
            self._own_gaps.extend(reading.gaps)
            for page in reading.pages:
                if page.path in reading.theme_names:
                    name = reading.theme_names[page.path]
                    self.themes[page.path] = ThemePage(page, name, source.theme_of(page.path))
        self._records = record_files(project)
        self.removed = frozenset(self._records)
        self._shelf = Shelf(project, kind, self.removed)

    @property
    def gaps(self) -> list[Gap]:
        return self._own_gaps + self._shelf.gaps

    @cached_property
    def entries(self) -> list[Entry]:
        if not self._shelf.places:
            return self._own_entries
        return self._shelf.together_with(self._own_entries)

    @cached_property
    def _own_entries(self) -> list[Entry]:
        entries = []
        for page in self.pages:
            entries.extend(served_entries(page, self.removed))
        return entries

    @cached_property
    def stored(self) -> list[Entry]:
        entries = []
        for page in self.pages:
            entries.extend(page.entries)
        return entries

    @property
    def warnings(self) -> list[str]:
        return [str(gap) for gap in self.gaps]

    def matches(self, query: str) -> list[Entry]:
        """The entries that `query` names, in the nearest project that has any."""
        if not self._shelf.places:
            return self._selector.matches(query)

        found = self._with_id(query.strip().capitalize())
        if not found:
            found = self._selector.matches(query)
        nearest = min((entry.distance for entry in found), default=0)
        return [entry for entry in found if entry.distance == nearest]

    def _with_id(self, id: str) -> list[Entry]:
        """A shortcut for the usual query, an id, which needs no reading of every source and other project."""
        own = [entry for entry in self._own_entries if entry.id == id and not entry.imported_from]
        return own or self._shelf.record_with_id(id)

    def successor_of(self, id: str) -> Entry | None:
        """The entry that has this id in its `Replaces`."""
        for entry in self.entries:
            if id in entry.replaces:
                return entry
        return None

    def find(self, query: str) -> Entry:
        """The one entry that `query` names."""
        found = self.matches(query)
        if not found:
            raise self.not_found(query)
        if len(found) > 1:
            raise ambiguous(query, found)
        return found[0]

    def find_own(self, query: str) -> Entry:
        """The one entry that `query` names, for a command that would change it. A read-only entry is refused."""
        entry = self.find(query)
        refuse_borrowed(entry)
        return entry

    def not_found(self, query: str) -> CtxError:
        """The refusal for a name that no entry has. It says if the entry was removed, or what was not read."""
        message = f'no entry is called "{query}"'
        removed_id = self._removed_id(query)
        if removed_id:
            return CtxError(message, f"{removed_id} was removed, as {place(self._records[removed_id])} records")
        successor = self.successor_of(query.strip().capitalize())
        if successor:
            return CtxError(message, f'{successor.id} "{successor.title}" has taken its place')
        if not self.gaps:
            return CtxError(message, self._selector.hint(query))
        unread = str(self.gaps[0])
        if len(self.gaps) > 1:
            unread += f" (and {len(self.gaps) - 1} more)"
        return CtxError(f"{message} among those that could be read", unread)

    def ids_replaced(self, queries: Iterable[str]) -> list[str]:
        """The ids for a `Replaces` field: these entries', and the ids that they replaced, so that the record lasts."""
        ids = []
        for query in split_all(queries):
            entry = self.find(query)
            refuse_personal(entry)
            ids += [entry.id, *entry.replaces]
        return list(dict.fromkeys(ids))

    def find_theme(self, query: str) -> ThemePage | None:
        """The theme that `query` names, if any does."""
        return _only_theme(_themes_fitting(self.themes.values(), query), query)

    @cached_property
    def _selector(self) -> Selector[Entry]:
        return Selector(self.entries)

    def _removed_id(self, query: str) -> str | None:
        """The id of the removed entry that `query` names, if it names one."""
        id = query.strip().capitalize()
        if id in self.removed:
            return id
        withheld = Selector(self.stored).matches(query)
        return withheld[0].id if withheld else None


def read_corpus(project: Project, kind: Kind | None = None) -> Corpus:
    """Read the entries of one kind, or of all three, for showing them."""
    return Corpus(project, kind)


def load_trees(project: Project, kind: str | None = None) -> list[Tree]:
    """The roots with their themes exactly as they are stored, for checking or changing them."""
    wanted = kind_named(kind) if kind else None
    return [load_tree(root) for root in roots_of(project, wanted)]


def entries_in(trees: Iterable[Tree]) -> list[Entry]:
    """The entries of these trees, for reading."""
    entries = []
    for tree in trees:
        entries.extend(tree.whole_entries)
    return entries


def themes_called(trees: Iterable[Tree], query: str) -> list[tuple[Tree, Path]]:
    """The theme files that `query` could name, each with its tree."""
    owners = _themes_with_trees(trees)
    return [(owners[theme], theme.page.path) for theme in _themes_fitting(owners, query)]


def find_theme(trees: Iterable[Tree], query: str) -> tuple[Tree, Path]:
    """The one theme file that `query` names, with its tree."""
    owners = _themes_with_trees(trees)
    theme = _only_theme(_themes_fitting(owners, query), query)
    if theme is None:
        raise CtxError(f'no theme is called "{query}"', _NO_THEME)
    return owners[theme], theme.page.path


def _themes_with_trees(trees: Iterable[Tree]) -> dict[ThemePage, Tree]:
    owners = {}
    for tree in trees:
        for path, name in tree.theme_names.items():
            owners[ThemePage(tree.pages[path], name, tree.slug_of(path))] = tree
    return owners


def _themes_fitting(themes: Iterable[ThemePage], query: str) -> list[ThemePage]:
    """The themes with this slug path or file path. Failing those, the ones with this name or last slug."""
    wanted = query.strip().casefold().removesuffix(".md")
    exact = []
    loose = []
    for theme in themes:
        slug = theme.slug.casefold()
        is_its_path = wanted.endswith(slug) and f"/{wanted}".endswith(f"/{theme.full_slug.casefold()}")
        if wanted == slug or is_its_path:
            exact.append(theme)
        elif wanted in (theme.name.casefold(), slug.rpartition("/")[2]):
            loose.append(theme)
    return exact or loose


def _only_theme(fitting: list[ThemePage], query: str) -> ThemePage | None:
    if not fitting:
        return None
    if len(fitting) > 1:
        slugs = ", ".join(theme.full_slug for theme in fitting)
        raise CtxError(f'"{query}" fits {slugs}', "give one of those")
    return fitting[0]
