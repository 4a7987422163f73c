"""Finding the surfaces of entries and tasks that no longer match the code. A surface is a file, folder or glob."""

from collections.abc import Iterable, Iterator, Sequence

from ctx_knowledge.checks.absences import sparse_checkout
from ctx_knowledge.knowledge.anchors import surfaces_of
from ctx_knowledge.knowledge.decay import Drift, Surfaces
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry, unchecked
from ctx_knowledge.project.errors import CtxError, as_refusal
from ctx_knowledge.project.files import status_of
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.patterns import is_glob
from ctx_knowledge.project.system import quoted
from ctx_knowledge.project.trust import require_trusted
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.invariants import at_item
from ctx_knowledge.work.item import Item


def stale_anchors(project: Project, entries: Sequence[Entry], files: Surfaces, *, changes: bool) -> list[Finding]:
    """The surfaces of entries that are gone or renamed. With `changes`, also those edited since they were checked."""
    findings: list[Finding] = []
    for entry in entries:
        if entry.values("Surface") and entry.is_current:
            findings += _of_entry(project, entry, files, changes=changes)

    if _any_is_gone(findings) and files.renames.obstacle:
        what = "whether a surface that is gone was renamed"
        findings.append(unchecked(what, files.renames.obstacle, project.context))

    if changes and any(_was_checked_and_is_left_out(entry, files) for entry in entries):
        what = "whether every checked surface is as it was"
        findings.append(unchecked(what, sparse_checkout(), project.context))
    return findings


def moved_task_surfaces(board: Board, files: Surfaces) -> Iterator[Finding]:
    """The surfaces of open tasks that were renamed. A missing one may be a file that the task has yet to make."""
    for item in board.live:
        if item.is_open:
            yield from _of_task(item, files)


def checks_of(entry: Entry) -> list[str]:
    """The values of an entry's `Checked` fields."""
    return entry.texts("Checked")


def revalidate_or_retire(entry: Entry, surfaces: Sequence[str]) -> str:
    """What to do about an entry whose files are not as they were."""
    argument = "PATH"
    if surfaces:
        argument = quoted(",".join(surfaces))
    return f"if it still holds, run `ctx revalidate {entry.id} --surface {argument}`; if not, `ctx stale {entry.id}`"


def _of_entry(project: Project, entry: Entry, files: Surfaces, *, changes: bool) -> Iterator[Finding]:
    checks = checks_of(entry) if changes else []
    surfaces = surfaces_of(entry)
    drifts: list[Drift] = []
    for surface in surfaces:
        try:
            _require_visible(project, surface, files)
            drifts += files.drift([surface], checks)
        except (CtxError, OSError) as error:
            obstacle = as_refusal(error)
            message = f"has the surface {surface}, which was not looked at: {obstacle.message}"
            yield at_entry("unchecked", entry, message, obstacle.remedy)
    if not drifts:
        return

    remedy = revalidate_or_retire(entry, _present_names(surfaces, drifts))
    for drift in drifts:
        finding = at_entry("stale-anchor", entry, f"has drifted: {drift}", remedy, subject=_subject(drift, files))
        yield finding._replace(drift=drift)


def _any_is_gone(findings: list[Finding]) -> bool:
    return any(finding.drift and finding.drift.fate == "gone" for finding in findings)


def _was_checked_and_is_left_out(entry: Entry, files: Surfaces) -> bool:
    """Whether the entry has a `Checked` field that cannot be compared, because a sparse checkout lacks its files."""
    if not checks_of(entry) or not entry.is_current:
        return False
    return any(map(files.is_left_out, surfaces_of(entry)))


def _require_visible(project: Project, surface: str, files: Surfaces) -> None:
    """Raise if a surface is outside the project, or in a folder that cannot be read."""
    if files.leads_outside(surface):
        if "\0" not in surface:
            require_trusted(project.top / surface)  # If a link is the cause, this says which.
        raise CtxError("it is outside the project", "give a path from the project's top")
    if not files.exists(surface) and not is_glob(surface):
        status_of(project.top / surface)  # A folder that is closed to us makes its files look gone.


def _subject(drift: Drift, files: Surfaces) -> str:
    """What a dismissal must name. For a change that includes the fingerprint, so the next change is reported again."""
    if drift.fate == "changed":
        return f"{drift.path}@{files.fingerprint(drift.path)[:8]}"
    return drift.path


def _of_task(item: Item, files: Surfaces) -> Iterator[Finding]:
    renames = [drift for drift in files.drift(item.surfaces) if drift.new_path]
    if not renames:
        return
    surfaces = ",".join(_present_names(item.surfaces, renames))
    remedy = f"run `ctx task set {item.id} --surface {quoted(surfaces)}`"
    for drift in renames:
        finding = at_item("stale-anchor", item, f"has a surface that moved: {drift}", remedy)
        yield finding._replace(drift=drift)


def _present_names(surfaces: Iterable[str], drifts: list[Drift]) -> list[str]:
    """The surfaces as they are called now, without those that `drifts` say are gone."""
    drift_of = {drift.path: drift for drift in drifts}
    names = []
    for surface in surfaces:
        drift = drift_of.get(surface)
        if drift is None or drift.fate == "changed":
            names.append(surface)
        elif drift.new_path:
            names.append(drift.new_path)
    return names
