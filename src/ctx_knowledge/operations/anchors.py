"""Tying an entry to files, tags and work, and taking trust in it away and back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ctx_knowledge.knowledge.anchors import Anchors, surface_value, tag_value, typed_anchors
from ctx_knowledge.knowledge.compose import one_line
from ctx_knowledge.knowledge.corpus import read_corpus
from ctx_knowledge.knowledge.decay import Surfaces
from ctx_knowledge.knowledge.edit import Change, extend_fields, rewrite, set_fields
from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.glossary import unknown_tags
from ctx_knowledge.knowledge.roots import Root, root_of
from ctx_knowledge.operations.secrecy import refuse_secrets
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.project.trust import require_trusted
from ctx_knowledge.results.entries import ChangedEntry


@dataclass(frozen=True, kw_only=True)
class AnchorEntry:
    id: str
    sources: Sequence[str] = ()
    surfaces: Sequence[str] = ()
    tags: Sequence[str] = ()
    allow_secret: bool = False


def anchor_entry(project: Project, request: AnchorEntry) -> ChangedEntry:
    """Add work items, files and tags to those that an entry has."""
    refuse_secrets(request)
    anchors = typed_anchors(project, sources=request.sources, surfaces=request.surfaces, tags=request.tags)
    if not any(anchors):
        remedy = f"give {option('surface')}, {option('tags')} or {option('from')}"
        raise CtxError("there is nothing to anchor it to", remedy)
    corpus = read_corpus(project)
    entry = corpus.find_own(request.id)
    warnings = corpus.warnings + anchor_warnings(project, anchors)

    def work(_: Editor) -> Entry:
        fields = anchor_fields(project, anchors)
        return rewrite(project, entry, lambda old: extend_fields(old, fields))

    anchored = edit_pages(guards_for(project, root_of(project, entry.kind), anchors), work)
    return ChangedEntry(**anchored.as_json(), warnings=warnings)


@dataclass(frozen=True, kw_only=True)
class DropSource:
    """`id` names the entry, and `source` is the id of a work item in its `From` field."""

    id: str
    source: str


def drop_source(project: Project, request: DropSource) -> ChangedEntry:
    """Forget that an entry came from a work item."""

    def change(old: Entry) -> str:
        sources = old.values("From")
        kept = [value for value in sources if _work_id_in(value) != request.source.casefold()]
        if kept == sources:
            remedy = f"`ctx show {old.id}` gives its sources"
            raise CtxError(f"{old.id} is not from {request.source}", remedy, old.path, old.line)
        return set_fields(old, {"From": ", ".join(kept) or None})

    return _change_entry(project, request.id, change)


@dataclass(frozen=True, kw_only=True)
class MarkStale:
    id: str
    reason: str = ""
    allow_secret: bool = False


def mark_stale(project: Project, request: MarkStale) -> ChangedEntry:
    """Stop trusting an entry. It stays in its file, but packets leave it out."""
    refuse_secrets(request)
    value = date.today().isoformat()
    if request.reason.strip():
        value += f", {one_line(request.reason)}"
    return _change_entry(project, request.id, lambda old: set_fields(old, {"Stale": value}))


@dataclass(frozen=True, kw_only=True)
class RevalidateEntry:
    id: str
    surfaces: Sequence[str] = ()


def revalidate_entry(project: Project, request: RevalidateEntry) -> ChangedEntry:
    """Trust an entry again. This needs at least one path, and each must exist."""
    surfaces = project.relative_paths(request.surfaces)
    if not surfaces:
        raise CtxError("revalidating needs a surface", f"give a path that exists with {option('surface')}")
    files = Surfaces(project.top)
    for path in surfaces:
        require_trusted(project.top / path)
        _refuse_absent(files, path)

    fields = {
        "Surface": surface_value(surfaces),
        "Stale": None,
        "Checked": files.audit_line(surfaces),
    }
    return _change_entry(project, request.id, lambda old: set_fields(old, fields))


def _refuse_absent(files: Surfaces, path: str) -> None:
    if files.is_left_out(path):
        remedy = "bring it in with `git sparse-checkout add`, so that it can be checked"
        raise CtxError(f"a sparse checkout leaves out some or all of {path}", remedy)
    if not files.exists(path):
        raise CtxError(f"the surface path does not exist: {path}", "name a file that the entry is true of today")


def guards_for(project: Project, root: Root, anchors: Anchors) -> list[Path]:
    """The files to lock for giving these anchors to an entry. Naming a task may write its id into TASKS.md."""
    if anchors.sources:
        return [root.path, project.file("TASKS.md")]
    return [root.path]


def anchor_fields(project: Project, anchors: Anchors) -> dict[str, str]:
    """The anchors as an entry's fields. Call it under the locks of `guards_for`."""
    fields = {"From": "", "Surface": surface_value(anchors.surfaces), "Tags": tag_value(anchors.tags)}
    if anchors.sources:
        from ctx_knowledge.work.changes import written_ids

        fields["From"] = ", ".join(written_ids(project, anchors.sources))
    return {name: value for name, value in fields.items() if value}


def _absence_warning(files: Surfaces, path: str) -> str:
    warning = f"{path} does not exist, so it routes nothing yet"
    meant = files.spelt_like(path)
    if meant:
        warning += f"; did you mean {meant}?"
    return warning


def anchor_warnings(project: Project, anchors: Anchors) -> list[str]:
    """Warnings of surfaces that do not exist, and of tags that the glossary lacks."""
    files = Surfaces(project.top)
    warnings = []
    for path in anchors.surfaces:
        if files.leads_outside(path):
            warnings.append(f"{path} leads out of the repository, so it is not looked at; see `ctx trust`")
        elif not files.exists(path):
            warnings.append(_absence_warning(files, path))
    for tag, remedy in unknown_tags(project, anchors.tags).items():
        warnings.append(f'unknown-tag: "{tag}" is not in GLOSSARY.md; {remedy}')
    return warnings


def _change_entry(project: Project, query: str, change: Change) -> ChangedEntry:
    corpus = read_corpus(project)
    changed = rewrite(project, corpus.find(query), change)
    return ChangedEntry(**changed.as_json(), warnings=corpus.warnings)


def _work_id_in(source: str) -> str:
    """`w-01` from a value such as `W-01 (the first attempt)`."""
    return re.split(r"[\s(]", source)[0].casefold()
