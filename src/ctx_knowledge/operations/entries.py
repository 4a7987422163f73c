"""Deliberate changes to an entry: editing it, and marking it as superseded."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctx_knowledge.knowledge.compose import check_parts, given_parts, tidy
from ctx_knowledge.knowledge.consolidation import consolidate, find_originals
from ctx_knowledge.knowledge.corpus import read_corpus
from ctx_knowledge.knowledge.edit import revised, rewrite, set_fields, supersede
from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.roots import root_of
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.markdown.splice import line_ending, with_ending
from ctx_knowledge.operations.secrecy import refuse_secrets
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.results.entries import ChangedEntry, EditedEntry, EntryContent


@dataclass(frozen=True, kw_only=True)
class EditEntry:
    """`text` is from a file or stdin. It is the new body, or the whole entry if it is alone and has the heading."""

    id: str
    title: str = ""
    body: str = ""
    text: str = ""
    context: str = ""
    lesson: str = ""
    application: str = ""
    rationale: str = ""
    consequence: str = ""
    replaces: Sequence[str] = ()
    consolidates: Sequence[str] = ()
    allow_secret: bool = False


def edit_entry(project: Project, request: EditEntry) -> EditedEntry:
    """Change an entry where it stands, keeping its id."""
    corpus = read_corpus(project)
    entry = corpus.find_own(request.id)
    refuse_secrets(request, stored=entry.content)

    title = request.title.strip()
    text = tidy(request.text)
    body = text or request.body.strip()
    parts = given_parts(request)
    check_parts(parts, project.settings)
    replaced = corpus.ids_replaced(request.replaces)
    originals = find_originals(project, corpus, request.consolidates)
    if not (title or body or parts or replaced or originals):
        remedy = f"give {option('title')}, {option('body')}, {option('file')} or a part such as {option('lesson')}"
        raise CtxError("there is no new text", remedy)

    text_is_alone = not (title or request.body.strip() or parts or replaced)
    is_whole_entry = text_is_alone and text.startswith(f"{'#' * entry.heading.level} ")

    def change(old: Entry) -> str:
        if is_whole_entry:
            return _as_content(old, text)
        content = revised(old, title=title, body=body, parts=parts)
        if not replaced:
            return content
        ids = dict.fromkeys([*old.replaces, *replaced])
        return set_fields(old, {"Replaces": ", ".join(ids)}, content)

    def work(_: Editor) -> Entry:
        edited = rewrite(project, entry, change)
        if originals:
            return consolidate(project, edited, originals)
        return edited

    edited = edit_pages(root_of(project, entry.kind).path, work)
    warnings = corpus.warnings
    if text and request.body.strip():
        warnings.append(f"{option('file')} gave the body, so {option('body')} was not stored")
    return EditedEntry(**edited.as_json(), consolidated=[original.id for original in originals], warnings=warnings)


@dataclass(frozen=True, kw_only=True)
class ReadEntry:
    id: str


def read_entry(project: Project, request: ReadEntry) -> EntryContent:
    """An entry's stored text, for a person to change in an editor and hand to `replace_entry`."""
    corpus = read_corpus(project)
    id = corpus.find_own(request.id).id
    stored = Selector(corpus.stored).one(id)
    return EntryContent(id=id, content=stored.content, warnings=corpus.warnings)


@dataclass(frozen=True, kw_only=True)
class ReplaceEntry:
    """`text` is the whole new entry, and `before` is the content that `read_entry` gave."""

    id: str
    text: str
    before: str
    allow_secret: bool = False


def replace_entry(project: Project, request: ReplaceEntry) -> ChangedEntry:
    """Replace a whole entry, unless it has changed since it was read."""
    refuse_secrets(request, stored=request.before)
    corpus = read_corpus(project)

    def change(old: Entry) -> str:
        if old.content != request.before:
            raise CtxError("someone changed this entry meanwhile", "edit it again", old.path, old.line)
        return _as_content(old, tidy(request.text))

    edited = rewrite(project, corpus.find(request.id), change)
    return ChangedEntry(**edited.as_json(), warnings=corpus.warnings)


def _as_content(old: Entry, text: str) -> str:
    """A whole entry's new text, in its page's line endings. If it says the same as before, no byte changes."""
    if text == tidy(old.content):
        return old.content
    return with_ending(text, line_ending(old.outline.text))


@dataclass(frozen=True, kw_only=True)
class SupersedeEntry:
    id: str
    by: str
    dry_run: bool = False


def supersede_entry(project: Project, request: SupersedeEntry) -> ChangedEntry:
    """Mark an entry as overtaken by another."""
    corpus = read_corpus(project)
    entry = corpus.find_own(request.id)
    successor = corpus.find(request.by)
    marked = supersede(project, entry, successor, dry_run=request.dry_run)
    return ChangedEntry(**marked.as_json(), warnings=corpus.warnings)
