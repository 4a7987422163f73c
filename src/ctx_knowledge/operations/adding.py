"""Adding a learning, decision, convention or discovery."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.add import Added, add
from ctx_knowledge.knowledge.anchors import Anchors, typed_anchors
from ctx_knowledge.knowledge.compose import PARTS, Draft, check_draft, given_parts, one_line
from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.gaps import absent_roots
from ctx_knowledge.knowledge.kinds import CONVENTION, LEARNING, Kind, kind_named
from ctx_knowledge.knowledge.roots import Root, root_of
from ctx_knowledge.markdown.fields import split_all
from ctx_knowledge.operations.secrecy import refuse_secrets
from ctx_knowledge.operations.similar import find_lookalikes
from ctx_knowledge.project.documents import Document, parse_json
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.results.entries import AddedEntry, DeclaredTheme

DISCOVERY = "discovery"
_JSON_KEYS = ("title", "body", *PARTS, "priority", "section", "provenance")
_PROVENANCE_KEYS = ("session_id", "branch", "commit")


@dataclass(frozen=True, kw_only=True)
class AddEntry:
    """`kind` is learning, decision, convention or discovery. The first line of `text` is the title.

    Each value in a list may itself be several, with commas between. The entries in `supersedes` are marked, those
    in `consolidates` go to the archive, and those in `replaces` are only named.
    """

    kind: str
    text: str
    context: str = ""
    lesson: str = ""
    application: str = ""
    rationale: str = ""
    consequence: str = ""
    section: str = ""
    priority: str = ""
    session_id: str = ""
    branch: str = ""
    commit: str = ""
    sources: Sequence[str] = ()
    surfaces: Sequence[str] = ()
    tags: Sequence[str] = ()
    replaces: Sequence[str] = ()
    supersedes: Sequence[str] = ()
    consolidates: Sequence[str] = ()
    allow_secret: bool = False


class _Outcome(NamedTuple):
    """An add, with the ids of the entries that it superseded or consolidated."""

    added: Added
    superseded: Sequence[str] = ()
    consolidated: Sequence[str] = ()


def add_entry_or_theme(project: Project, request: AddEntry) -> AddedEntry | DeclaredTheme:
    """As in the Go ctx, adding to the section `Themes` declares a theme."""
    if request.section.strip("# ").lower() == "themes" and request.kind != DISCOVERY:
        return _declare_theme(root_of(project, kind_named(request.kind)), request)
    return add_entry(project, request)


def add_entry(project: Project, request: AddEntry) -> AddedEntry:
    """Add an entry, or a rule to a convention's section, unless the very same is there. Say which are like it."""
    refuse_secrets(request)
    is_discovery = request.kind == DISCOVERY
    if is_discovery:
        kind = LEARNING
    else:
        kind = kind_named(request.kind)
    root = root_of(project, kind)
    draft = _draft_of(request)
    anchors = typed_anchors(project, sources=request.sources, surfaces=request.surfaces, tags=request.tags)
    check_draft(kind, draft, project.settings)
    if is_discovery:
        _check_discovery(anchors)

    warnings = _not_stored(kind.name, _unused_options(kind, request))
    warnings += [f"{gap}; a new one was started" for gap in absent_roots(project, kind)]
    lookalikes = find_lookalikes(project, draft)
    if any(anchors) or request.replaces or request.supersedes or request.consolidates:
        from ctx_knowledge.operations.anchors import anchor_warnings

        warnings += anchor_warnings(project, anchors)
        outcome = _add_with_references(project, root, draft, anchors, request)
    else:
        outcome = _Outcome(edit_pages(root.path, lambda editor: add(editor, project, root, draft)))

    added = outcome.added
    entry = added.entry
    return AddedEntry(
        id=entry.id,
        kind=entry.kind.name,
        timestamp=entry.timestamp,
        title=entry.title,
        path=place(entry.path),
        line=entry.line,
        page=place(entry.path, start=root.path.parent),
        existing=added.existing,
        similar=lookalikes.besides({entry.id, *entry.replaces, *outcome.superseded}),
        superseded=list(outcome.superseded),
        consolidated=list(outcome.consolidated),
        warnings=warnings + _section_warnings(added),
        notes=_digest_notes(added) + lookalikes.caveats,
    )


def _digest_notes(added: Added) -> list[str]:
    """A note if the add has made a page long enough to digest. Of several pages, only the first is named."""
    if not added.due:
        return []
    due = added.due[0]
    return [f"{place(due.path)} is worth digesting: {due.message}; {due.remedy}"]


def _section_warnings(added: Added) -> list[str]:
    warnings = [str(gap) for gap in added.gaps]
    if added.near_miss:
        meant = f'"{added.near_miss.title}" at {added.near_miss.place}'
        warnings.append(f'"{added.entry.title}" is a new section; did you mean {meant}?')
    return warnings


def _draft_of(request: AddEntry) -> Draft:
    provenance = {"Session": request.session_id, "Branch": request.branch, "Commit": request.commit}
    return Draft(
        text=request.text,
        parts=given_parts(request),
        section=request.section.strip(),
        fields=tuple((name, one_line(value)) for name, value in provenance.items() if value.strip()),
        is_discovery=request.kind == DISCOVERY,
    )


def _check_discovery(anchors: Anchors) -> None:
    if not anchors.sources:
        raise CtxError(f"a discovery needs {option('from')}", "name the task or goal that showed it")
    if not anchors.surfaces and not anchors.tags:
        raise CtxError("a discovery needs an anchor", f"give {option('surface')} or {option('tags')}, or both")


def _unused_options(kind: Kind, request: AddEntry) -> dict[str, str]:
    if kind is CONVENTION:
        return {"priority": request.priority}
    return {"priority": request.priority, "section": request.section}


def _not_stored(what: str, unused: dict[str, str]) -> list[str]:
    """A warning that names those of the `unused` options which were given."""
    given = [option(name) for name, value in unused.items() if value.strip()]
    if not given:
        return []
    return [f"a {what} has no place for {', '.join(given)}, so that was not stored"]


def _add_with_references(project: Project, root: Root, draft: Draft, anchors: Anchors, request: AddEntry) -> _Outcome:
    """Add an entry that refers to work, files, tags or other entries. A plain add needs none of these imports."""
    from ctx_knowledge.knowledge.corpus import read_corpus
    from ctx_knowledge.knowledge.edit import extend_fields, rewrite
    from ctx_knowledge.operations.anchors import anchor_fields, guards_for

    def add_anchored(editor: Editor) -> Added:
        fields = anchor_fields(project, anchors)
        if request.replaces:
            fields["Replaces"] = ", ".join(read_corpus(project).ids_replaced(request.replaces))
        if root.kind is not CONVENTION:
            return add(editor, project, root, draft._replace(fields=(*fields.items(), *draft.fields)))
        # A convention's bullet has no fields of its own, so they go to its section.
        if project.settings.inbox:
            return add(editor, project, root, draft._replace(section_fields=tuple(fields.items())))
        added = add(editor, project, root, draft)
        section = rewrite(project, added.entry, lambda old: extend_fields(old, fields))
        return added._replace(entry=section, existing=added.existing and section.content == added.entry.content)

    def work(editor: Editor) -> _Outcome:
        if request.supersedes or request.consolidates:
            return _add_in_place_of_others(project, request, lambda: add_anchored(editor))
        return _Outcome(add_anchored(editor))

    return edit_pages(guards_for(project, root, anchors), work)


def _add_in_place_of_others(project: Project, request: AddEntry, add_it: Callable[[], Added]) -> _Outcome:
    """Add an entry, and supersede or consolidate others. They are found first, since it may share a title with one."""
    from ctx_knowledge.knowledge.consolidation import consolidate, find_originals
    from ctx_knowledge.knowledge.corpus import read_corpus
    from ctx_knowledge.knowledge.edit import supersede

    corpus = read_corpus(project)
    overtaken = list(dict.fromkeys(corpus.find_own(query) for query in split_all(request.supersedes)))
    originals = find_originals(project, corpus, request.consolidates)
    added = add_it()
    for entry in overtaken:
        supersede(project, entry, added.entry)
    if originals:
        consolidate(project, added.entry, originals)
    moved = read_corpus(project, added.entry.kind).find(added.entry.id)  # Its line and its fields may have changed.
    return _Outcome(
        added._replace(entry=moved),
        superseded=[entry.id for entry in overtaken],
        consolidated=[entry.id for entry in originals],
    )


def _declare_theme(root: Root, request: AddEntry) -> DeclaredTheme:
    from ctx_knowledge.disclosure.themes import declare_theme

    refuse_secrets(request)
    unused = given_parts(request) | {
        "priority": request.priority,
        "session_id": request.session_id,
        "branch": request.branch,
        "commit": request.commit,
        "from": "".join(request.sources),
        "surface": "".join(request.surfaces),
        "tags": "".join(request.tags),
        "replaces": "".join(request.replaces),
        "supersedes": "".join(request.supersedes),
        "consolidates": "".join(request.consolidates),
    }
    return DeclaredTheme(
        kind=root.kind.name,
        path=place(root.path),
        themes=declare_theme(root, request.text).themes,
        page=root.path.name,
        warnings=_not_stored("theme", unused),
        notes=[],
    )


def read_json_fields(text: str, path: Path) -> dict[str, str]:
    """The values in a `--json-file` that are not empty, by name, including those under `provenance`."""
    document = Document(text, path)
    fields = _known_fields(document, parse_json(text, path), _JSON_KEYS)
    fields |= _known_fields(document, fields.pop("provenance", None) or {}, _PROVENANCE_KEYS)
    texts = {key: document.text_of(fields, key) or "" for key in fields}
    return {key: value for key, value in texts.items() if value.strip()}


def _known_fields(document: Document, value: object, known: Sequence[str]) -> dict[str, object]:
    listed = ", ".join(known)
    fields = document.fields(value, "JSON", hint=f"give an object with keys from: {listed}")
    for key in fields:
        if key not in known:
            raise document.refusal(key, f'unknown key "{key}"', f"use {listed}")
    return dict(fields)
