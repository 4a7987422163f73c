"""Removing an entry on purpose, or a task, goal or rule."""

import re
from dataclasses import dataclass

from ctx_knowledge.history.dropping import drop_item, is_item_id
from ctx_knowledge.history.lost_records import has_record, records_gone
from ctx_knowledge.history.restoring import past_entries
from ctx_knowledge.knowledge.borrowed.refusals import refuse_any_borrowed
from ctx_knowledge.knowledge.compose import one_line
from ctx_knowledge.knowledge.consolidation import archived_entries
from ctx_knowledge.knowledge.corpus import Corpus, read_corpus
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.gaps import refuse_left_out
from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.knowledge.removal import Unwanted, remove
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.operations.secrecy import refuse_secrets
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.project.repository import repository_top
from ctx_knowledge.project.revisions import merge_base, repository_of
from ctx_knowledge.results.entries import RemovedEntry


@dataclass(frozen=True, kw_only=True)
class RemoveEntry:
    """`ref` is a commit that has the entry, for one that was already deleted by hand."""

    id: str
    reason: str
    ref: str = "HEAD"
    allow_secret: bool = False


def remove_entry(project: Project, request: RemoveEntry) -> RemovedEntry:
    """Remove an entry, leaving only a record of its id, the date and the reason."""
    refuse_secrets(request)
    reason = one_line(request.reason)
    if not reason:
        raise CtxError("a removal needs a reason", f"give one with {option('reason')}")
    corpus = read_corpus(project)
    stored = Selector(corpus.stored)

    warnings: list[str] = []
    if is_item_id(request.id) and not stored.matches(request.id):
        removal = drop_item(project, request.id, reason, request.ref)
    else:
        unwanted = _among(stored, request.id)
        if unwanted is None:
            unwanted = _gone_from_the_pages(project, corpus, request)
        removal, warnings = remove(project, unwanted, reason)

    notes = []
    for copy in stored.matches(removal.id):
        if has_record(project, copy):
            notes.append(f"{copy.imported_from} is in a source and says the same, so it is served from now on.")
    if _is_in_git(project):
        notes.append("Any commit that had the entry still has it. If it held a secret, revoke the secret.")
    return RemovedEntry(
        id=removal.id,
        date=removal.date,
        reason=removal.reason,
        path=place(removal.path),
        warnings=corpus.warnings + warnings,
        notes=notes,
    )


def _among(stored: Selector[Entry], query: str) -> Unwanted | None:
    """The entry that `query` names, or `None`. A query that fits several different entries is refused."""
    matches = stored.matches(query)
    if not matches:
        return None
    if len({entry.id for entry in matches}) == 1:  # They are copies of one entry, and all go.
        return _unwanted(matches[0])
    return _unwanted(stored.one(query))


def _gone_from_the_pages(project: Project, corpus: Corpus, request: RemoveEntry) -> Unwanted:
    """Find an entry that no page has: one that is in the archive, was removed before, or was deleted by hand."""
    refuse_any_borrowed(corpus.matches(request.id))
    archived = _among(Selector(archived_entries(project)), request.id)
    if archived:
        return archived._replace(replaces=())  # Those now belong to the entry that took its place.

    # Removing it again clears away anything of it that is left, such as its title.
    id = request.id.strip().capitalize()
    for kind in KINDS:
        if id in corpus.removed and id.startswith(f"{kind.id_prefix}-"):
            return Unwanted(id=id, kind=kind)
    if not _is_in_git(project):
        raise corpus.not_found(request.id)
    return _deleted_by_hand(project, corpus, request)


def _deleted_by_hand(project: Project, corpus: Corpus, request: RemoveEntry) -> Unwanted:
    """Find an entry, or a source's record, in the commit `request.ref`."""
    record = _among(Selector(_deleted_records(project, request.ref)), request.id)
    if record:
        return record
    try:
        (entry,) = past_entries(project, request.ref, [request.id])
    except CtxError as error:
        if not corpus.gaps:
            raise
        raise CtxError(error.message, f"{error.remedy}, or mend {corpus.gaps[0]}", error.path, error.line) from None
    _refuse_if_only_hidden(corpus, entry)
    return _unwanted(entry)


def _deleted_records(project: Project, ref: str) -> list[Entry]:
    if not project.settings.sources:
        return []
    commit = merge_base(repository_of(project.top), ref)
    if commit is None:
        return []
    return records_gone(project, commit)


def _refuse_if_only_hidden(corpus: Corpus, entry: Entry) -> None:
    """Refuse an entry that only seems gone, behind an open fence or a sparse checkout. It would stay in its file."""
    refuse_left_out(entry.path)
    heading_line = re.compile(rf"#\s*{re.escape(entry.heading.text)}[ \t#]*(?![^\r\n])")
    first_gaps = {gap.path: gap for gap in reversed(corpus.gaps)}
    for page in corpus.pages:
        if page.path in first_gaps and heading_line.search(page.text):
            raise CtxError(f"{entry.id} is still in a page, but cannot be read as an entry", str(first_gaps[page.path]))


def _unwanted(entry: Entry) -> Unwanted:
    return Unwanted(id=entry.id, kind=entry.kind, title=entry.title, replaces=entry.replaces)


def _is_in_git(project: Project) -> bool:
    return repository_top(project.top.resolve()) is not None
