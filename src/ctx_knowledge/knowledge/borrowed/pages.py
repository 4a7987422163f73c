"""A borrowed file as a page of entries."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ctx_knowledge.knowledge.borrowed.loan import Loan
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.gaps import Gap
from ctx_knowledge.knowledge.identity import hashed_id, identity, read_heading
from ctx_knowledge.knowledge.kinds import Kind
from ctx_knowledge.knowledge.lint.damage import conflict_markers, unclosed_block
from ctx_knowledge.knowledge.page import Page, Span
from ctx_knowledge.knowledge.records.file_names import is_index_or_template
from ctx_knowledge.knowledge.records.reading import Contents, Shape, read_records
from ctx_knowledge.knowledge.records.record import Record
from ctx_knowledge.knowledge.records.rules import loading_client
from ctx_knowledge.knowledge.records.wording import entry_text
from ctx_knowledge.markdown.escapes import contained
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.project.errors import CtxError

_NO_TEXT = Outline("")
# A log that waits for its first entry may have a title and a paragraph about itself.
_MOST_WORDS_OF_AN_EMPTY_LOG = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class BorrowedPage(Page):
    """A page that has no text to edit, only the entries in `held`. `findings` say what is wrong with the file."""

    held: Sequence[Entry]
    findings: Sequence[Finding]
    other_gaps: Sequence[Gap]

    def read_entries(self, heading_has: str = "") -> Iterator[Entry]:
        return (entry for entry in self.held if heading_has in entry.heading.text)

    @property
    def gaps(self) -> list[Gap]:
        """Each comes with its remedy, since `ctx validate` here does not check another project's files."""
        own = [Gap(found.path, found.line, f"{found.message}; {found.remedy}") for found in self.findings]
        return [*own, *self.other_gaps]


def borrowed_page(
    kind: Kind, path: Path, entries: Sequence[Entry] = (), findings: Sequence[Finding] = (), gaps: Sequence[Gap] = ()
) -> BorrowedPage:
    return BorrowedPage(
        kind=kind,
        path=path,
        is_theme=False,
        outline=_NO_TEXT,
        spans=[Span("preamble", 0, 0, None)],
        bullets=[],
        themes=None,
        recent=None,
        held=entries,
        findings=findings,
        other_gaps=gaps,
    )


def unread_page(kind: Kind, path: Path, trouble: CtxError) -> BorrowedPage:
    """A page with no entries, whose one finding says why its file could not be read."""
    finding = Finding("bad-source", trouble.path or path, trouble.line or 1, trouble.message, trouble.remedy)
    return borrowed_page(kind, path, findings=[finding])


def record_id(kind: Kind, file: str, title: str = "") -> str:
    """A record's id comes from its path, so that it outlasts a new title or date. In a log, the title counts too."""
    return hashed_id(kind.id_prefix, identity(f"record {file}", title))


def page_of_records(kind: Kind, path: Path, text: str, file: str, *, is_log: bool) -> BorrowedPage:
    """Read a source's file, whose path from the project's top is `file`.

    A file that `is_log` may have many records. Any other is one record, an index or a template.
    """
    if not is_log and is_index_or_template(file):
        return borrowed_page(kind, path)
    contents = read_records(text, path, kind, None if is_log else Shape.FILES)
    namesakes: Counter[str] = Counter()
    entries = []
    for record in contents.records:
        loan = _loan_of(record, contents, kind, file)
        namesakes[loan.id] += 1
        if namesakes[loan.id] > 1:
            loan = loan._replace(id=hashed_id(kind.id_prefix, f"{loan.id} {record.timestamp} {namesakes[loan.id]}"))
        entries.append(_entry_of(record, kind, loan))
    return borrowed_page(kind, path, entries, list(_findings_in(contents, path, is_log=is_log)))


def _loan_of(record: Record, contents: Contents, kind: Kind, file: str) -> Loan:
    is_whole_file = contents.shape is Shape.FILES
    return Loan(
        id=record_id(kind, file, "" if is_whole_file else record.title),
        file=file,
        is_whole_file=is_whole_file,
        line=contents.outline.line_of(record.start),
        written=contents.outline.text[record.start : record.end],
        loaded_by=loading_client(file, contents.front_matter),
    )


def _entry_of(record: Record, kind: Kind, loan: Loan) -> Entry:
    """The entry has a text of its own, worded as an import would word it."""
    outline = Outline(entry_text(record, loan.file))
    if outline.unclosed:  # It would hide the fields.
        outline = Outline(entry_text(record._replace(body=contained(record.body, level=2)), loan.file))
    heading = outline.headings[0]
    timestamp, title = read_heading(heading.text)
    return Entry(
        kind=kind,
        path=record.path,
        outline=outline,
        heading=heading,
        end=len(outline.text),
        tail_end=len(outline.text),
        timestamp=timestamp,
        title=title,
        key=identity(timestamp, title),
        below_themes=False,
        loan=loan,
    )


def _findings_in(contents: Contents, path: Path, *, is_log: bool) -> Iterator[Finding]:
    outline = contents.outline
    for finding in conflict_markers(outline, path):
        yield finding._replace(remedy="choose by hand")
    for finding in unclosed_block(outline, path):
        yield finding._replace(code="bad-source")
    if "\0" in outline.text:
        yield Finding("bad-source", path, 1, "this has NUL bytes, so it may not be text", "save the file as UTF-8")
    elif is_log and not contents.records and len(outline.text.split()) > _MOST_WORDS_OF_AN_EMPTY_LOG:
        yield Finding("bad-source", path, 1, "no entries were found in this", "give each a heading")
