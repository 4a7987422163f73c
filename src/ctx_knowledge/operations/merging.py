"""Merging pages and checklists: for git while it merges, and for a person afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ctx_knowledge.history import conflicts, following
from ctx_knowledge.history.merge import merge
from ctx_knowledge.history.present import read_present
from ctx_knowledge.knowledge.lint.damage import conflict_markers
from ctx_knowledge.knowledge.roots import find_file
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import is_present, read_text
from ctx_knowledge.project.git import unmerged
from ctx_knowledge.project.locate import Project, project_above
from ctx_knowledge.project.revisions import repositories_of
from ctx_knowledge.project.system import quoted
from ctx_knowledge.project.writer import Writer, exclusively
from ctx_knowledge.results.history import MergedFile, Resolved, ResolvedFile
from ctx_knowledge.setup.git_setup import CONFLICT_STATUS

__all__ = ["CONFLICT_STATUS", "MergeFile", "Resolve", "merge_file", "resolve"]


@dataclass(frozen=True, kw_only=True)
class MergeFile:
    """Git's scratch copies of the three versions of the file at `path`."""

    base: Path
    ours: Path
    theirs: Path
    marker_size: int
    path: Path


@dataclass(frozen=True, kw_only=True)
class Resolve:
    files: Sequence[Path] = ()
    dry_run: bool = False


def merge_file(request: MergeFile) -> MergedFile:
    """Merge one file for git, into `ours`."""
    file = conflicts.mergeable(request.path)
    base, ours, theirs = map(read_text, (request.base, request.ours, request.theirs))
    merged = merge(file.layout, base, ours, theirs, request.marker_size)
    warnings = conflicts.removal_warnings(file, merged)
    conflicts.write_for_git(request.ours, merged)  # Last, so that nothing can fail once the file has changed.
    return MergedFile(conflicts=merged.conflicts, warnings=warnings)


def resolve(project: Project | None, request: Resolve) -> Resolved:
    """Merge conflicted files again, entry by entry. A file that is refused does not hold up the others."""
    paths = [find_file(project, path) for path in request.files]
    if not paths:
        paths = _conflicted_files(project)
    if not paths:
        return Resolved(files=[], refused=_unlisted_conflicts(project), warnings=[])

    files, unknown = _mergeable_among(project, paths)
    if not files:
        return Resolved(files=[], refused=unknown, warnings=[])

    def under_lock(writer: Writer) -> Resolved:
        result = Resolved(files=[], refused=list(unknown), warnings=[])
        bases = {path: following.text_before_the_move(file) for path, file in files.items()}
        for path, file in files.items():
            if bases[path] is None:
                _merge_again(writer, path, file, result)
        # Files of the inbox whose content has moved come last, since following it writes to the other files.
        for path, base in bases.items():
            if base is not None:
                _follow(path, files[path], base, result)
        return result

    return exclusively([file.guard for file in files.values()], under_lock, dry_run=request.dry_run)


def _merge_again(writer: Writer, path: Path, file: conflicts.Mergeable, result: Resolved) -> None:
    try:
        text = read_text(file.path)
        merged = conflicts.merge_again(file, text)
    except CtxError as error:
        result["refused"].append(str(error))
        return
    writer.write(file.path, text, merged.text)
    result["files"].append(ResolvedFile(path=place(path), conflicts=merged.conflicts))
    result["warnings"] += conflicts.removal_warnings(file, merged)


def _follow(path: Path, file: conflicts.Mergeable, base: str, result: Resolved) -> None:
    """Carry one branch's change to a file of the inbox over to where the other branch moved its content."""
    try:
        following.follow(file, base, dry_run=True)
    except CtxError as error:
        result["refused"].append(str(error))
        return
    following.follow(file, base)  # An error here is the disk's, and undoes the whole command.
    result["files"].append(ResolvedFile(path=place(path), conflicts=0))


def _mergeable_among(
    project: Project | None, paths: Sequence[Path]
) -> tuple[dict[Path, conflicts.Mergeable], list[str]]:
    """The files that can be merged, and why each of the others cannot."""
    files = {}
    reasons = []
    for path in paths:
        try:
            if not is_present(path):
                raise CtxError("no such file", "check the path", path)
            files[path] = conflicts.mergeable(path, project)
        except CtxError as error:
            reasons.append(str(error))
    return files, reasons


def _conflicted_files(project: Project | None) -> list[Path]:
    """The pages and checklists that git has in conflict, here or where the project keeps its memory."""
    paths = unmerged(Path.cwd())
    if project:
        for top in repositories_of(project):
            paths += unmerged(top)
    return [path for path in dict.fromkeys(paths) if is_present(path) and _is_mergeable(path, project)]


def _is_mergeable(path: Path, project: Project | None) -> bool:
    project_above(path.parent)  # Settings that cannot be read are a refusal, and no sign of another sort of file.
    try:
        conflicts.mergeable(path, project)
    except CtxError:
        return False
    return True


def _unlisted_conflicts(project: Project | None) -> list[str]:
    """The conflicts that git's list of unmerged pages does not show: in a submodule, or markers left in a file."""
    if project is None:
        return []
    if project.context.resolve() in unmerged(project.top.resolve()):
        remedy = "merge the two in it, run this again, and `git add` it"
        return [str(CtxError("the two sides have this submodule at different commits", remedy, project.context))]
    reasons = []
    for path, outline in read_present(project).outlines.items():
        if conflict_markers(outline, path):
            remedy = f"to keep both sides, run `ctx resolve {quoted(place(path))}`"
            reasons.append(str(CtxError("this has conflict markers, though git has no conflict in it", remedy, path)))
    return reasons
