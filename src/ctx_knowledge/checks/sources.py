"""What can be wrong with a project's sources: the folders and logs of records that ctx reads where they are.

They are other people's files, so only what would mislead a reader is reported.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ctx_knowledge.checks.memos import Memo
from ctx_knowledge.knowledge.borrowed.sources import SourcePlace, sources_of
from ctx_knowledge.knowledge.borrowed.twins import Claim, claims_of, unseen_changes
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.tree import Tree, parse_in
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.locate import Project


class _Numbered(NamedTuple):
    """A record that has a number, such as `ADR-12`."""

    number: str
    title: str
    line: int


class _Summary(NamedTuple):
    """What the checks need of a file that had no finding."""

    stamp: str
    numbered: list[_Numbered]
    claims: list[Claim]


class SourceReview(NamedTuple):
    records: int
    findings: list[Finding]


def review_sources(project: Project, trees: Sequence[Tree]) -> SourceReview:
    """Files that cannot be read whole, numbers that are used twice, and changes that an imported copy hides."""
    memo = Memo(project.top, "records.json", _summary_from, settings=project.settings.sources)
    known = memo.load()
    summaries: dict[str, _Summary] = {}
    findings: list[Finding] = []
    for source in sources_of(project):
        for path, stamp in sorted(source.stamps().items()):
            if stamp and path in known and known[path].stamp == stamp:
                summaries[path] = known[path]
            else:
                summaries[path] = _summarised(source, Path(path), stamp, findings)

    if summaries != known:
        memo.save(summaries)
    findings += [*_duplicate_numbers(summaries), *_changed_records(summaries, trees)]
    return SourceReview(records=sum(len(summary.claims) for summary in summaries.values()), findings=findings)


def _summarised(source: SourcePlace, path: Path, stamp: str, findings: list[Finding]) -> _Summary:
    """A file that adds to `findings` gets no stamp, and so is read again next time."""
    page = source.page_at(path)
    findings += page.findings
    summary = _Summary(stamp="" if page.findings else stamp, numbered=[], claims=[])
    for record in page.entries:
        summary.claims.extend(claims_of(record, to_id=False))
        if record.number:
            summary.numbered.append(_Numbered(record.number, record.title, record.line))
    return summary


def _summary_from(stamp: str, numbered: list[Any], claims: list[Any]) -> _Summary:
    """JSON gives lists where the summary had tuples."""
    return _Summary(
        stamp=stamp,
        numbered=[_Numbered(*record) for record in numbered],
        claims=[Claim(*claim) for claim in claims],
    )


def _duplicate_numbers(summaries: dict[str, _Summary]) -> Iterator[Finding]:
    """The records whose number an earlier one has. Each folder, and each log, may count from 1."""
    owners: dict[tuple[str, str], tuple[str, _Numbered]] = {}
    for path, summary in summaries.items():
        is_one_record = len(summary.claims) == 1
        series = str(Path(path).parent) if is_one_record else path
        for record in summary.numbered:
            key = (series, record.number.removeprefix("adr"))
            owner_path, owner = owners.setdefault(key, (path, record))
            if (owner_path, owner.title, owner.line) != (path, record.title, record.line):
                owner_place = place(Path(owner_path), owner.line)
                message = f'"{record.title}" has the same number as "{owner.title}" at {owner_place}'
                yield Finding("duplicate-number", Path(path), record.line, message, "renumber the newer one")


def _changed_records(summaries: dict[str, _Summary], trees: Sequence[Tree]) -> Iterator[Finding]:
    """The records that have changed since they were imported. Readers get the copy, so they miss the change."""
    claims: list[Claim] = []
    for entry in _imported_entries(trees):
        claims.extend(claims_of(entry, to_id=False))
    if not claims:
        return
    for summary in summaries.values():
        claims += summary.claims
    for record, copy in unseen_changes(claims):
        message = f"this differs from its imported copy {copy.id}, which is served in its place"
        remedy = f"make the two agree, or run `ctx remove {copy.id} --reason TEXT` to have this served"
        yield Finding("changed-record", Path(record.path), 1, message, remedy)


def _imported_entries(trees: Sequence[Tree]) -> list[Entry]:
    """The entries that were imported, also in the theme files that the other checks passed over."""
    entries = []
    for tree in trees:
        entries += tree.entries
        for path in tree.skimmed:
            text = read_if_present(path) or ""
            if "imported" in text.lower():
                entries += parse_in(tree.root, path, text).entries
    return [entry for entry in entries if entry.imported_from]
