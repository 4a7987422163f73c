"""Other projects' entries: those of the projects that enclose this one, and those that the user lists under `also`.

Hooks import this module, and most projects borrow from none, so what only borrowing needs is loaded late.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ctx_knowledge.knowledge.borrowed.place import BorrowedPlace
from ctx_knowledge.knowledge.borrowed.sources import sources_of
from ctx_knowledge.knowledge.gaps import absent_roots, unread_theme
from ctx_knowledge.knowledge.kinds import LEARNING
from ctx_knowledge.knowledge.places import Place, places_of
from ctx_knowledge.knowledge.removed import removed_ids
from ctx_knowledge.project.errors import CtxError, as_refusal
from ctx_knowledge.project.locate import CONTEXT_NAME, Project, enclosing_top, is_project_top
from ctx_knowledge.project.settings import load_settings
from ctx_knowledge.project.trust import require_trusted
from ctx_knowledge.project.user import load_user_settings, user_settings_path

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.borrowed.loan import Origin
    from ctx_knowledge.knowledge.borrowed.pages import BorrowedPage


class OuterPlace(BorrowedPlace):
    """One of another project's places. Its entries are served as that project would serve them."""

    def __init__(self, inner: Place, context: Path, origin: "Origin", removed: frozenset[str]) -> None:
        inner_basis = inner.basis if isinstance(inner, BorrowedPlace) else inner.kind.name
        basis = (origin, sorted(removed), inner_basis)
        super().__init__(inner.kind, context, basis, origin)
        self.origin: Origin = origin
        self._inner = inner
        self._removed = removed

    def stamps_of_targets(self) -> dict[str, str]:
        if str(self.path) in self._troubles:  # It could not be listed.
            return {}
        try:
            return self._inner.stamps_of_targets()
        except (CtxError, OSError):  # The next listing makes a gap of that.
            return {}

    def _stamps(self) -> dict[str, str]:
        return self._inner.stamps()

    def _text_of(self, path: Path) -> str:
        return self._inner.text_of(path)

    def _parse(self, path: Path, text: str) -> "BorrowedPage":
        from ctx_knowledge.knowledge.borrowed.loan import Loan
        from ctx_knowledge.knowledge.borrowed.pages import borrowed_page
        from ctx_knowledge.knowledge.serving import served_entries

        page = self._inner.parse(path, text)
        entries = []
        for entry in served_entries(page, self._removed):
            loan = entry.loan or Loan(id=entry.id)
            entries.append(entry.on_loan(loan._replace(origin=self.origin)))

        gaps = self._inner.gaps(page)
        for bullet in page.bullets:
            theme = os.path.normpath(path.parent / bullet.link)
            if bullet.link and not os.path.lexists(theme):
                gaps.append(unread_theme(bullet.name, Path(theme)))
        return borrowed_page(self.kind, path, entries, gaps=gaps)


class UnreadPlace(BorrowedPlace):
    """Stands for a project or a file that should have been read, so that answers say that it was not."""

    def __init__(self, path: Path, trouble: Exception, origin: "Origin") -> None:
        self._trouble = as_refusal(trouble)
        super().__init__(LEARNING, self._trouble.path or path, basis=origin, origin=origin)

    def _stamps(self) -> dict[str, str]:
        raise self._trouble

    def _text_of(self, path: Path) -> str:
        raise self._trouble

    def _parse(self, path: Path, text: str) -> "BorrowedPage":
        raise self._trouble


def outer_places(project: Project) -> list[BorrowedPlace]:
    """The places of other projects, the nearest first."""
    top = project.top.resolve()
    is_personal_by_context = dict.fromkeys(enclosing_contexts(project), False)
    places: list[BorrowedPlace] = []
    try:
        for context in _personal_contexts(project):
            is_personal_by_context.setdefault(context, True)
    except (CtxError, OSError) as error:
        path = user_settings_path()
        places.append(UnreadPlace(path, error, _origin_of(path, top, distance=1, is_personal=True)))

    for distance, (context, is_personal) in enumerate(is_personal_by_context.items(), start=1):
        origin = _origin_of(context, top, distance=distance, is_personal=is_personal)
        try:
            places += _places_in(other_project(context, reader=top), origin)
        except (CtxError, OSError) as error:
            places.append(UnreadPlace(context, error, origin))
    return places


def enclosing_contexts(project: Project) -> Iterator[Path]:
    """The context folders of the projects around this one, outwards, as far as one that does not inherit."""
    reader = project.top.resolve()
    top = enclosing_top(reader) if project.settings.inherit else None
    while top:
        yield top / CONTEXT_NAME
        try:
            if not load_settings(top, reader=reader).inherit:
                return
        except (CtxError, OSError):  # Opening that project will say why.
            return
        top = enclosing_top(top)


def enclosing_constitutions(project: Project) -> list[Path]:
    """Where the projects around this one have theirs, the nearest first. Some may be missing."""
    paths = []
    for context in enclosing_contexts(project):
        with suppress(CtxError, OSError):  # A project that cannot be opened is a gap among the places.
            paths.append(other_project(context, reader=project.top).file("CONSTITUTION.md"))
    return paths


def other_project(context: Path, reader: Path) -> Project:
    """Open another project for the one whose top is `reader`. Nothing is written there, not even to its cache."""
    require_trusted(context)
    if not context.is_dir() and not is_project_top(context.parent):
        raise CtxError("this context folder is not there", f"mend `also` in {user_settings_path()}", context)
    return Project(context, load_settings(context.parent, reader=reader))


def _personal_contexts(project: Project) -> Iterator[Path]:
    """The context folders under `also` in the user's settings. As with `--dir`, a project's top means its folder."""
    for folder in load_user_settings(reader=project.top).also:
        context = folder
        if is_project_top(folder):
            context = folder / CONTEXT_NAME
        if context.resolve() != project.context.resolve():
            yield context.parent.resolve() / context.name


def _places_in(project: Project, origin: "Origin") -> list[BorrowedPlace]:
    removed = removed_ids(project)
    places: list[BorrowedPlace] = []
    for inner in (*places_of(project), *sources_of(project)):
        places.append(OuterPlace(inner, project.context, origin, removed))
    if not origin.is_personal:
        for gap in absent_roots(project):
            places.append(UnreadPlace(gap.path, CtxError(gap.message, "run `ctx validate` there"), origin))
    return places


def _origin_of(context: Path, top: Path, *, distance: int, is_personal: bool) -> "Origin":
    from ctx_knowledge.knowledge.borrowed.loan import Origin

    their_top = context.parent
    way_here = ""
    if top.is_relative_to(their_top):
        way_here = top.relative_to(their_top).as_posix()
    try:
        way_there = Path(os.path.relpath(their_top, top)).as_posix()
    except ValueError:  # It is on another Windows drive.
        way_there = their_top.as_posix()
    name = f"{way_there}/{context.name}"
    if is_personal:
        name = context.as_posix()
    return Origin(name=name, distance=distance, way_there=way_there, way_here=way_here, is_personal=is_personal)
