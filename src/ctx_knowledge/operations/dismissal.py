"""Recording on an entry that a warning or concern about it was looked at, and needs nothing done."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctx_knowledge.checks.concerns import Concern
from ctx_knowledge.checks.dismissals import DISMISSIBLE, is_dismissed, with_dismissal
from ctx_knowledge.checks.triage import triage
from ctx_knowledge.knowledge.compose import one_line
from ctx_knowledge.knowledge.corpus import read_corpus
from ctx_knowledge.knowledge.edit import rewrite
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import ERRORS
from ctx_knowledge.operations.secrecy import refuse_secrets
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.results.health import Dismissed


@dataclass(frozen=True, kw_only=True)
class Dismiss:
    """`code` is that of a warning, or the type of a concern."""

    id: str
    code: str
    reason: str
    allow_secret: bool = False


def dismiss(project: Project, request: Dismiss) -> Dismissed:
    """Settle every concern of one type that an entry has now. They return if its text changes."""
    refuse_secrets(request)
    code = _dismissible(request.code)
    reason = one_line(request.reason)
    if not reason:
        raise CtxError("a dismissal needs a reason", f"give one with {option('reason')}")
    corpus = read_corpus(project)
    entry = corpus.find_own(request.id)

    settled = _open_concerns(project, entry, [code])
    if settled:
        entry = _record(project, entry, settled, reason)
    elif not is_dismissed(entry, code):
        raise _nothing_to_dismiss(entry, code, _open_concerns(project, entry, DISMISSIBLE))
    return Dismissed(
        id=entry.id,
        title=entry.title,
        path=place(entry.path),
        line=entry.line,
        code=code,
        settled=[concern.message for concern in settled],
        warnings=corpus.warnings,
    )


def _dismissible(typed: str) -> str:
    code = typed.strip().lower().replace("_", "-")
    if code in ERRORS:
        raise CtxError(f"{code} is an error, which cannot be dismissed", "`ctx validate` says how to mend it")
    if code not in DISMISSIBLE:
        message = f'"{typed}" is nothing that can be dismissed on an entry'
        raise CtxError(message, f"give one of {', '.join(DISMISSIBLE)}")
    return code


def _open_concerns(project: Project, entry: Entry, types: Sequence[str]) -> list[Concern]:
    """The concerns of these types that are about this entry."""
    of_types = [concern for concern in triage(project, types) if concern.type in types]
    return [concern for concern in of_types if _subjects(concern, entry)]


def _subjects(concern: Concern, entry: Entry) -> list[str]:
    return [subject for about, subject in concern.subjects if about.id == entry.id]


def _record(project: Project, entry: Entry, concerns: list[Concern], reason: str) -> Entry:
    subjects = []
    for concern in concerns:
        subjects += _subjects(concern, entry)
    return rewrite(project, entry, lambda stored: with_dismissal(stored, concerns[0].type, subjects, reason))


def _nothing_to_dismiss(entry: Entry, code: str, its_own: list[Concern]) -> CtxError:
    remedy = "`ctx triage` lists what needs attention"
    if its_own:
        types = dict.fromkeys(concern.type for concern in its_own)
        remedy = f"it has {', '.join(types)}"
    return CtxError(f"{entry.id} has no open concern of the type {code}", remedy, entry.path, entry.line)
