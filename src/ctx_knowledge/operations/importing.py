"""Bringing in a log that is not made of `##` entries."""

from dataclasses import dataclass
from pathlib import Path

from ctx_knowledge.importing.importer import add_records
from ctx_knowledge.importing.sources import Source, read_source
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.kinds import Kind, kind_named
from ctx_knowledge.knowledge.records.file_names import kind_by_name
from ctx_knowledge.knowledge.records.reading import Shape as Shape
from ctx_knowledge.knowledge.roots import Root, root_of
from ctx_knowledge.markdown.links import relative_links
from ctx_knowledge.operations.secrecy import refuse_secret_in
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.project.text import some_of
from ctx_knowledge.project.trust import require_trusted
from ctx_knowledge.results.importing import Imported


@dataclass(frozen=True, kw_only=True)
class ImportLog:
    """`file` is a log, or a folder with one record a file. `kind` and `shape` are worked out if they are left out."""

    file: Path
    kind: str | None = None
    shape: str | None = None
    apply: bool = False
    allow_secret: bool = False


def import_log(project: Project, request: ImportLog) -> Imported:
    """Add a log's records to a root, or without `apply` say what would be added. A second run adds nothing."""
    root = root_of(project, _kind_of(request))
    _refuse_own_pages(root, request.file)
    source = read_source(request.file, root.kind, _shape_of(request))
    if not source.records:
        raise _no_records(source, request.file)
    if not request.allow_secret:
        for record, line in source.records:
            refuse_secret_in(f"{record.title}\n{record.body}", "this record", path=record.path, line=line)
    added = add_records(project, root, source, dry_run=not request.apply)

    warnings = [f"{place(left.path)} was not read: {left.reason}" for left in source.unread]
    if not request.file.resolve().is_relative_to(project.top.resolve()):
        warnings += _about_links(added.entries)
    return Imported(
        applied=request.apply,
        shape=source.shape.value,
        kind=root.kind.name,
        path=place(root.path),
        entries=[entry.as_json() for entry in added.entries],
        present=added.present,
        left=[left.as_json() for left in sorted(source.left + source.unread + added.changed)],
        warnings=warnings,
    )


def _about_links(entries: list[Entry]) -> list[str]:
    linking = [entry.id for entry in entries if relative_links(entry.text)]
    if not linking:
        return []
    return [f"links that lead out of the project are kept as written, so check those in {some_of(linking)}"]


def kind_in_name(file: Path) -> Kind | None:
    """The kind that a name such as `adr`, `.cursor/rules` or `LEARNINGS.old.md` gives."""
    return kind_by_name(file.absolute().as_posix())


def _kind_of(request: ImportLog) -> Kind:
    if request.kind:
        return kind_named(request.kind)
    kind = kind_in_name(request.file)
    if kind is None:
        remedy = f"give {option('kind')} learning, decision or convention"
        raise CtxError("the file's name does not say what it holds", remedy, request.file)
    return kind


def _shape_of(request: ImportLog) -> Shape | None:
    if not request.shape:
        return None
    try:
        return Shape(request.shape)
    except ValueError:
        raise CtxError(f'"{request.shape}" is not a shape', f"use one of {', '.join(Shape)}") from None


def _refuse_own_pages(root: Root, file: Path) -> None:
    require_trusted(file)
    real = file.resolve()
    if real == root.path or real.is_relative_to(root.folder):
        remedy = f"rename it, say to {file.stem}.old.md, and import that"
        raise CtxError("an import leaves its source alone, and this is where it would write", remedy, file)


def _no_records(source: Source, file: Path) -> CtxError:
    if source.unread:
        first = source.unread[0]
        return CtxError(f"no entries were found, and this was not read: {first.reason}", "mend that first", first.path)
    return CtxError("no entries were found", f"say what marks one with {option('shape')}", file)
