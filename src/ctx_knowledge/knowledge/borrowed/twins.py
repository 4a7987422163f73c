"""Counting once what is in two places: a record and its imported copy, or an entry that two projects have.

Each entry makes claims to some names: its id, or the record that it is or was copied from. Entries that claim one name
are twins, and a verdict hides one of them or gives it another id. The index keeps the claims, so that it can decide
again without reading the pages that have not changed.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ctx_knowledge.knowledge.borrowed.loan import Loan
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.identity import hashed_id

# An import writes none of these, unless the record has them itself.
_FIELDS_OF_LATER_WORK = ("From", "Surface", "Tags", "Stale", "Checked", "Replaces", "Dismissed")
_HIDDEN = ""

# For each page, the entries that are not served as they are: each id with the one to serve it under, or none.
Verdicts = dict[str, dict[str, str]]


class Claim(NamedTuple):
    """An entry's claim to a `name`, with all that a verdict needs to know of the entry.

    `role` is `record`, `copy`, or `entry` for a claim to an id. `words` and `imported_as` are fingerprints of its
    text, now and at its import.
    """

    name: str
    path: str
    id: str
    role: str
    distance: int
    words: str
    fields: str
    imported_as: str
    is_retired: bool


def claims_of(entry: Entry, *, to_id: bool) -> Iterator[Claim]:
    """An entry's claims. `to_id` adds one to its id, which is needed only where other projects are read."""
    file = entry.record_file
    if not file and not to_id:
        return

    from ctx_knowledge.knowledge.records.wording import fingerprint_of, plain_title

    fields = [field.value for field in entry.fields if field.name in _FIELDS_OF_LATER_WORK]
    claim = Claim(
        name=entry.id,
        path=str(entry.path),
        id=entry.id,
        role="entry",
        distance=entry.distance,
        words=fingerprint_of(entry),
        fields="\n".join(fields),
        imported_as=entry.imported_as,
        is_retired=entry.superseded,
    )
    if to_id:
        yield claim

    as_file = f"{entry.distance} {file}"
    as_part_of_log = f"{as_file}\n{plain_title(entry)}"
    if entry.loan and entry.loan.is_whole_file:
        yield claim._replace(name=as_file, role="record")
    elif entry.loan and entry.loan.file:
        yield claim._replace(name=as_part_of_log, role="record")
    elif file:  # A copy does not say which of the two it came from.
        yield claim._replace(name=as_file, role="copy")
        yield claim._replace(name=as_part_of_log, role="copy")


def verdicts_on(claims: Iterable[Claim]) -> Verdicts:
    """Decide which twins are hidden, and which are shown under another id."""
    listed = list(claims)
    verdicts: Verdicts = defaultdict(dict)
    for record, copy in _records_with_copies(listed):
        if _is_overtaken(copy, record):
            verdicts[copy.path][copy.id] = _HIDDEN
            verdicts[record.path][record.id] = copy.id  # That is the id which people have cited.
        else:
            verdicts[record.path][record.id] = _HIDDEN
    for nearer, farther in _sharing_an_id(listed):
        new_id = _HIDDEN
        if farther.words != nearer.words:
            new_id = hashed_id(farther.id[0], f"{farther.id} {farther.distance}")
        verdicts[farther.path].setdefault(farther.id, new_id)
    return dict(verdicts)


def unseen_changes(claims: Iterable[Claim]) -> Iterator[tuple[Claim, Claim]]:
    """Each record that may have changed since its import, with the copy that is served in its place."""
    for record, copy in _records_with_copies(list(claims)):
        if record.words not in (copy.words, copy.imported_as) and not _is_overtaken(copy, record):
            yield record, copy


def as_judged(entries: Iterable[Entry], verdicts: Mapping[str, str]) -> list[Entry]:
    """The entries of one page that are served, given its verdicts."""
    served = []
    for entry in entries:
        if not verdicts or entry.id not in verdicts:
            served.append(entry)
        elif verdicts[entry.id] != _HIDDEN:
            loan = entry.loan or Loan(id=entry.id)
            served.append(entry.on_loan(loan._replace(id=verdicts[entry.id])))
    return served


def _is_overtaken(copy: Claim, record: Claim) -> bool:
    """Whether the record has moved on, and the copy has nothing that would be missed."""
    if record.is_retired and not copy.is_retired:
        return True
    is_untouched = copy.words == copy.imported_as and copy.fields in ("", record.fields)
    return is_untouched and record.words != copy.words


def _records_with_copies(claims: list[Claim]) -> Iterator[tuple[Claim, Claim]]:
    """Pair each record with its copy. Those that share a title are paired by their words, and then in order."""
    records = _by_name(claims, "record")
    for name, copies in _by_name(claims, "copy").items():
        unpaired = []
        for record in records.get(name, ()):
            alike = [copy for copy in copies if record.words in (copy.words, copy.imported_as)]
            if alike:
                copies.remove(alike[0])
                yield record, alike[0]
            else:
                unpaired.append(record)
        yield from zip(unpaired, copies, strict=False)


def _sharing_an_id(claims: list[Claim]) -> Iterator[tuple[Claim, Claim]]:
    for nearest, *others in _by_name(claims, "entry").values():
        for other in others:
            if other.distance > nearest.distance:
                yield nearest, other


def _by_name(claims: list[Claim], role: str) -> dict[str, list[Claim]]:
    """The nearest first, and otherwise in an order that does not depend on how the claims were gathered."""
    by_name = defaultdict(list)
    for claim in sorted(claims, key=lambda claim: (claim.distance, claim.path, claim.id)):
        if claim.role == role:
            by_name[claim.name].append(claim)
    return by_name
