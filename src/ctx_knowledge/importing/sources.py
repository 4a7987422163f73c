"""Reading a log or a folder for an import, and accounting for all of its text."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.editing import refuse_damaged
from ctx_knowledge.knowledge.kinds import Kind
from ctx_knowledge.knowledge.records.file_names import is_index_or_template, is_markdown
from ctx_knowledge.knowledge.records.reading import Shape, read_records
from ctx_knowledge.knowledge.records.record import WORD, Record
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import is_present, list_folder, read_text
from ctx_knowledge.project.git import GitUnavailable, left_out
from ctx_knowledge.project.secrets import masked
from ctx_knowledge.project.trust import require_trusted
from ctx_knowledge.results import importing as results

_QUOTED_LENGTH = 60


class Left(NamedTuple):
    """Lines of a source that were not taken."""

    path: Path
    line: int
    last_line: int
    reason: str

    def as_json(self) -> results.Left:
        return results.Left(path=place(self.path), line=self.line, last_line=self.last_line, reason=self.reason)


class Source(NamedTuple):
    """What was read for an import.

    `records` pairs each record with the line that it starts on. `left` is text that holds no record, and `unread` is
    what could not be read, and may hold some.
    """

    shape: Shape
    records: list[tuple[Record, int]]
    left: list[Left]
    unread: list[Left]


def read_source(path: Path, kind: Kind, shape: Shape | None = None) -> Source:
    """Read a log, or all the files under a folder."""
    if not path.is_dir():
        _refuse_if_not_checked_out(path)
        return _read_file(path, kind, shape)
    source = Source(shape or Shape.FILES, records=[], left=[], unread=_not_checked_out(path))
    for file in _files_under(path, source.unread):
        if not is_markdown(file.name):
            source.left.append(_whole(file, "not Markdown"))
        elif is_index_or_template(file.as_posix()):
            source.left.append(_whole(file, "named like an index or a template"))
        else:
            read = _read_file(file, kind, source.shape)
            source.records.extend(read.records)
            source.left.extend(read.left)
    return source


def _files_under(folder: Path, unread: list[Left]) -> Iterator[Path]:
    """The files that are not hidden, in the order of their paths. Links that are not followed go into `unread`."""
    for item in list_folder(folder):
        path = folder / item.name
        if item.name.startswith("."):
            continue
        if item.is_dir(follow_symlinks=False):
            yield from _files_under(path, unread)
            continue
        try:
            require_trusted(path)
        except CtxError as error:
            unread.append(_whole(path, f"{error.message}; {error.remedy}"))
            continue
        if item.is_file():
            yield path
        elif item.is_dir():
            unread.append(_whole(path, "this is a link to a folder; import that folder by its own name"))
        else:
            unread.append(_whole(path, "this leads to no file"))


def _refuse_if_not_checked_out(path: Path) -> None:
    if is_present(path):
        return
    absent = _not_checked_out(path)
    if absent:
        raise CtxError(absent[0].reason, "bring its folder in with `git sparse-checkout add`", absent[0].path)


def _not_checked_out(folder: Path) -> list[Left]:
    """The files at or under `folder` that a sparse checkout keeps off the disk."""
    real = folder.resolve()
    try:
        absent = sorted(path for path in left_out(real) if path.is_relative_to(real))
    except GitUnavailable as error:
        return [_whole(folder, f"{error.message}, so any file that the sparse checkout leaves out is missed")]
    return [_whole(folder / path.relative_to(real), "a sparse checkout leaves this file out") for path in absent]


def _whole(path: Path, reason: str) -> Left:
    return Left(path, line=1, last_line=1, reason=reason)


def _read_file(path: Path, kind: Kind, shape: Shape | None) -> Source:
    outline, shape, records, _ = read_records(read_text(path), path, kind, shape)
    refuse_damaged(outline, path)
    with_lines = [(record, outline.line_of(record.start)) for record in records]
    return Source(shape, with_lines, left=list(_between(records, outline, path)), unread=[])


def _between(records: list[Record], outline: Outline, path: Path) -> Iterator[Left]:
    """The stretches before, between and after the records that have a word in them."""
    starts = [0, *(record.end for record in records)]
    ends = [*(record.start for record in records), len(outline.text)]
    for start, end in zip(starts, ends, strict=True):
        lines = [(offset, line) for offset, _, line in outline.lines(start, end) if WORD.search(line)]
        if not lines:
            continue
        first_offset, first_line = lines[0]
        last_offset, _ = lines[-1]
        reason = f'outside any entry, from "{masked(first_line).strip()[:_QUOTED_LENGTH]}"'
        yield Left(path, outline.line_of(first_offset), outline.line_of(last_offset), reason)
