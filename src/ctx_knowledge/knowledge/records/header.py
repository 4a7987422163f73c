"""What a record says of itself, such as its status and date: in front matter, a line, a bullet, a table or a section.

It is read from the record's body as an entry holds it, so a record reads the same in place and once it is imported.
"""

import re
from collections.abc import Iterable, Iterator

from ctx_knowledge.knowledge.identity import date_in
from ctx_knowledge.knowledge.records.front_matter import FrontMatter, plain_label
from ctx_knowledge.markdown.splice import with_ending

STATUS_LABELS = (
    *("status", "state", "adrstatus", "decisionstatus"),
    *("statut", "estado", "статус", "状态", "ステータス", "상태"),
)
# The better evidence of when it was decided comes first.
_DATE_LABELS = (
    *("date", "decisiondate", "datedecided", "decided", "decidedon", "decidedat", "accepted", "acceptedat"),
    *("datum", "fecha", "дата", "日期", "日付", "날짜", "created", "createdat", "datecreated", "timestamp", "proposed"),
)
_UPDATE_LABELS = ("updated", "lastupdated", "updatedat", "modified", "lastmodified")
_SECTIONS_OF_FACTS = ("metadata", "meta", "header", "statusanddate", "statusdate", "documentinformation")
_SECTIONS_OF_ONE_FACT = (*STATUS_LABELS, *_DATE_LABELS, "tags", "supersededby")

_FRONT_MATTER = re.compile(r"(`{3,})yaml\n(---.*?)\n\1(?=\n|\Z)", re.DOTALL)
_CODE_OR_COMMENT = re.compile(r"(?ms)^ {0,3}(`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^ {0,3}\1|\Z)|<!--.*?(?:-->|\Z)")
_HEADING = re.compile(r"(?m)^ {0,3}#{1,6}[ \t]+(.*)")
_LABELLED = re.compile(r"[^\w(\[]*(\w[\w -]{0,24}?)[*_` ]*[:：][*_]*(.*)")
# Between two facts on one line: `**Status**: Accepted · **Date**: 2025-03-01`.
_BETWEEN_FACTS = re.compile(r"(?i)\s(?=\*\*\w[\w -]{0,24}(?:\*\*:|:\*\*))|[|·•,;]\s(?=(?:date|status):)|<br ?/?>")
_TABLE_RULE = re.compile(r"[\s|:-]+")
_HYPHENATED_MONTH = re.compile(r"(?<=\d)-([A-Za-z]{3,9})-(?=\d)")
# A record's header is near its start, and no value is longer than this.
_LONGEST_VALUE = 400
_FIRST_PARAGRAPHS = 4


class Header:
    """The labelled facts of one record.

    `first_lines` open its first few paragraphs, and `status_lines` are those of a section called Status.
    """

    def __init__(self, body: str) -> None:
        body = with_ending(body, "\n")
        self.front_matter = FrontMatter("")
        fence = _FRONT_MATTER.match(body)
        if fence:
            self.front_matter = FrontMatter(fence[2])
        self._values = {label: self.front_matter.text(label) for label in self.front_matter.labels}

        opening, *titles_and_texts = _HEADING.split(_CODE_OR_COMMENT.sub("", body))
        paragraphs = re.split(r"\n\s*\n", opening.strip())[:_FIRST_PARAGRAPHS]
        self.first_lines = [paragraph.partition("\n")[0][:_LONGEST_VALUE] for paragraph in paragraphs]
        self.status_lines: list[str] = []
        self._read(_lines_of(opening))
        for title, text in zip(titles_and_texts[::2], titles_and_texts[1::2], strict=True):
            self._read_section(title, text)

    def value(self, labels: Iterable[str]) -> str:
        """The value of the first of these labels that has one."""
        for label in labels:
            if self._values.get(label):
                return self._values[label]
        return ""

    @property
    def date(self) -> str:
        """The day of the decision as `YYYY-MM-DD`, if it is stated. It may stand in the status."""
        return self._first_date([*_DATE_LABELS, *STATUS_LABELS])

    @property
    def updated(self) -> str:
        return self._first_date(_UPDATE_LABELS)

    @property
    def tags(self) -> list[str]:
        """The record's tags. They are separated by commas, or if there are none, by spaces."""
        listed = self.front_matter.items("tags")
        if listed:
            return listed
        written = self.value(["tags"]).replace("`", "").strip("[]")
        if "," in written:
            return [tag.strip() for tag in written.split(",")]
        return [tag for tag in written.split() if re.search(r"\w", tag)]

    def _first_date(self, labels: Iterable[str]) -> str:
        for label in labels:
            value = self._values.get(label, "")
            # The date of a supersession is not that of the decision.
            before_any_successor = re.split(r"(?i)super[sc]eded|deprecated", value)[0]
            date = date_in(_HYPHENATED_MONTH.sub(r" \1 ", before_any_successor))
            if date:
                return date
        return ""

    def _read_section(self, title: str, text: str) -> None:
        """Read a section of facts, such as "Metadata", or one that is a single fact, such as "Status".

        Other sections are passed over: a `Status:` line there is that of an option or an amendment.
        """
        name, _, in_title = title.partition(":")
        label = plain_label(name).lstrip("0123456789")
        if label in _SECTIONS_OF_FACTS:
            self._read(_lines_of(text))
            return
        if label not in _SECTIONS_OF_ONE_FACT or self._values.get(label):
            return

        lines = _lines_of(f"{in_title}\n{text}")
        self._read(lines)
        if lines:
            self._keep_first(label, lines[0])
        if label in STATUS_LABELS:
            self.status_lines = lines

    def _read(self, lines: list[str]) -> None:
        for label, value in (*_in_lines(lines), *_in_tables(lines)):
            self._keep_first(plain_label(label), value)

    def _keep_first(self, label: str, value: str) -> None:
        if not self._values.get(label):
            self._values[label] = value.strip()


def without_front_matter(body: str) -> str:
    body = with_ending(body, "\n")
    fence = _FRONT_MATTER.match(body)
    if fence:
        return body[fence.end() :]
    return body


def _lines_of(text: str) -> list[str]:
    return [line.strip()[:_LONGEST_VALUE] for line in text.split("\n") if line.strip()]


def _in_lines(lines: list[str]) -> Iterator[tuple[str, str]]:
    """The label and value of each `Label: value`, in bold, in a bullet or in a quotation."""
    for line in lines:
        if line.startswith("|"):
            continue
        for piece in _BETWEEN_FACTS.split(line):
            found = _LABELLED.match(piece)
            if found:
                yield found[1], found[2]


def _in_tables(lines: list[str]) -> Iterator[tuple[str, str]]:
    """The labels and values in a table, which has its labels in its head or in its first column."""
    rows = [line.strip("|").split("|") for line in lines if _is_table_row(line)]
    if len(rows) > 1 and _is_row_of_labels(rows[0]):
        yield from zip(rows[0], rows[1], strict=False)
    for row in rows:
        if len(row) > 1:
            yield row[0], row[1]


def _is_table_row(line: str) -> bool:
    return line.startswith("|") and not _TABLE_RULE.fullmatch(line)


def _is_row_of_labels(cells: list[str]) -> bool:
    """Two cells are usually a label and its value, unless they are Status and Date."""
    labels = {plain_label(cell) for cell in cells}
    return len(cells) > 2 or labels == {"status", "date"}
