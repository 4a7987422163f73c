"""Questions with known answers, taken from a repository's own history.

A commit that cites a decision record, in its message or in a line that it adds, is a question, and the record is
its answer. The citation and the records' titles are taken out of the question. The labels are the committers' own.
"""

import csv
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatch
from itertools import pairwise
from pathlib import Path
from posixpath import dirname
from typing import NamedTuple

# A commit of more files or citations is about too much. No record or period may dominate the figures.
_MOST_FILES = 30
_MOST_CITED = 3
_MOST_FOR_A_RECORD = 2
_MOST_FOR_A_WINDOW = 8
_FEWEST_WORDS = 3
_LONGEST_LINE = 400
_NOT_CODE = re.compile(r"(?i)\.(mdx?|rst|txt|lock|sum|svg|png)$|lock\.(json|yaml)$")
_TRAILER = re.compile(r"(?im)^\W*([\w-]+-(by|session)|change-id):.*$|^.*generated (with|by) .*$|https?://\S+")
_MORE_NUMBERS = r"(?:(?:/|, ?| and | ?[+&] ?)\d{3,4}\b)*"
_SLUG_OR_SECTION = r"(?:-[\w.-]*\.md|'s)?(?:[ .]?(?:§ ?|[A-Z])\d[\w.]*)*"
_LEFTOVERS = r"(?i)\bag?drs?\b|\(?#\d+\)?|(?<![\w.-])0\d{2,3}\b|\([\s,;]*\)"


class Source(NamedTuple):
    """A row of relevance.tsv, with the git folder of that repository."""

    name: str
    git_folder: Path
    # A glob for the records' files, and a pattern for a citation of one.
    records: str
    citation: str
    # The commits at which the project is rebuilt, oldest first, and then the last commit to be asked about.
    marks: list[str]

    def git(self, *arguments: str) -> str:
        return git(self.git_folder, *arguments)

    def is_record(self, path: str) -> bool:
        return fnmatch(path, self.records)

    def records_at(self, commit: str) -> list[str]:
        paths = self.git("ls-tree", "-r", "--name-only", commit, "--", dirname(self.records)).splitlines()
        return list(filter(self.is_record, paths))


class Query(NamedTuple):
    title: str
    message: str
    paths: list[str]
    answers: list[int]


class Window(NamedTuple):
    """The questions that were written after `cutoff` and before the next one."""

    cutoff: str
    queries: list[Query]


class _Commit(NamedTuple):
    sha: str
    time: int
    message: str
    changed: list[str]


def git(folder: Path, *arguments: str) -> str:
    """A failure gives what output there was: a mirror may lack its largest files, which is no reason to stop."""
    command = ["git", "-C", str(folder), "-c", "core.quotePath=off", *arguments]
    return subprocess.run(command, capture_output=True, check=False).stdout.decode(errors="replace")


def source_named(table: Path, name: str, git_folder: Path) -> Source:
    with table.open(encoding="utf-8") as file:
        rows = {row["name"]: row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}
    if name not in rows:
        raise SystemExit(f"{table} has no row for {name}; it has {', '.join(rows)}")
    row = rows[name]
    if not git(git_folder, "rev-parse", "--verify", "--quiet", f"{row['pinned']}^{{commit}}"):
        raise SystemExit(f"{git_folder} lacks commit {row['pinned']}; give a full clone of {row['github']}")
    marks = [*row["cutoffs"].split(","), row["pinned"]]
    return Source(name=name, git_folder=git_folder, records=row["records"], citation=row["citation"], marks=marks)


def number_of(path: str) -> int:
    return int(re.findall(r"\d+", Path(path).name)[0])


def windows_of(source: Source) -> list[Window]:
    first, last = source.marks[0], source.marks[-1]
    times = {mark: int(source.git("log", "-1", "--format=%ct", mark)) for mark in source.marks}
    commits = sorted(_commits(source, f"{first}..{last}"))  # By hash, which is a fixed shuffle.
    titles_asked: set[str] = set()
    windows = []
    for cutoff, end in pairwise(source.marks):
        ahead = set(source.git("rev-list", f"{cutoff}..{last}").split())
        within = [commit for commit in commits if commit.sha in ahead and times[cutoff] < commit.time <= times[end]]
        windows.append(Window(cutoff, _queries_among(source, cutoff, within, titles_asked)))
    return windows


def _commits(source: Source, revisions: str) -> Iterator[_Commit]:
    log = source.git("log", "--no-merges", "--no-renames", "--name-only", "--format=%x01%H%x02%at%x02%B%x02", revisions)
    for record in log.split("\x01")[1:]:
        sha, time, message, names = record.split("\x02")
        yield _Commit(sha=sha, time=int(time), message=message, changed=names.strip().splitlines())


def _queries_among(source: Source, cutoff: str, commits: list[_Commit], titles_asked: set[str]) -> list[Query]:
    records = source.records_at(cutoff)
    record_titles = _title_patterns(source, cutoff, records)
    uses: Counter[int] = Counter()
    queries = []
    for commit in commits:
        paths = [path for path in commit.changed if not _NOT_CODE.search(path) and not source.is_record(path)]
        answers = _answers_of(source, commit, paths, records)
        if not answers or min(uses[number] for number in answers) >= _MOST_FOR_A_RECORD:
            continue
        title = _cleaned(source, commit.message.partition("\n")[0], record_titles)
        if title in titles_asked or len(title.split()) < _FEWEST_WORDS:
            continue
        titles_asked.add(title)
        uses.update(answers)
        message = _cleaned(source, commit.message, record_titles)
        queries.append(Query(title=title, message=message, paths=paths, answers=answers))
        if len(queries) == _MOST_FOR_A_WINDOW:
            break
    return queries


def _answers_of(source: Source, commit: _Commit, paths: list[str], records: list[str]) -> list[int]:
    """The records that a commit cites and does not change. Nothing, if it is unfit to be a question."""
    if not 0 < len(paths) <= _MOST_FILES:
        return []
    cited = _cited_in(source, commit.message) or _newly_cited(source, commit.sha, paths)
    changed = {number_of(path) for path in commit.changed if source.is_record(path)}
    answers = (cited & set(map(number_of, records))) - changed
    if not answers or len(cited) > _MOST_CITED:
        return []
    still_there = set(records) & set(source.records_at(f"{commit.sha}^"))
    if not answers <= set(map(number_of, still_there)):
        return []
    return sorted(answers)


def _cited_in(source: Source, text: str) -> set[int]:
    numbers: set[int] = set()
    for mention in re.finditer(_mention_pattern(source), text):
        [citation, *_] = re.findall(f"(?i){source.citation}{_MORE_NUMBERS}", mention[0])
        numbers.update(map(int, re.findall(r"\d+", citation)))
    return numbers


def _mention_pattern(source: Source) -> str:
    """A citation with what trails it: `ADR-12 D3`, `ADRs 12 and 13`, `docs/adr/0012-a-slug.md`."""
    return rf"(?i:(?:[\w.-]+/)*{source.citation}){_MORE_NUMBERS}{_SLUG_OR_SECTION}"


def _newly_cited(source: Source, sha: str, paths: list[str]) -> set[int]:
    """What the added lines cite and the removed ones did not, so that moving a comment cites nothing."""
    diff = source.git("show", "-U0", "--no-renames", "--format=", sha, "--", *paths).splitlines()
    lines = [line[:_LONGEST_LINE] for line in diff if re.search(source.citation, line[:_LONGEST_LINE], re.I)]
    added = "\n".join(line for line in lines if line.startswith("+"))
    removed = "\n".join(line for line in lines if line.startswith("-"))
    return _cited_in(source, added) - _cited_in(source, removed)


def _title_patterns(source: Source, commit: str, records: list[str]) -> list[re.Pattern[str]]:
    """Each record's heading and its file's slug, however they are spaced. Two words are only a topic, and stay."""
    headings = source.git("grep", "-h", "-m1", "^# ", commit, "--", *records).splitlines()
    patterns = []
    for title in [*headings, *(Path(path).stem for path in records)]:
        words = re.findall(r"[^\W_]+", re.sub(r"(?i)^\W*(ag?dr\W*)?\d*", "", title))
        if len(words) > 2:
            patterns.append(re.compile("(?i)" + r"[\W_]+".join(words)))
    return patterns


def _cleaned(source: Source, text: str, titles: list[re.Pattern[str]]) -> str:
    text = re.sub(_mention_pattern(source), " ", _TRAILER.sub(" ", text))
    for title in titles:
        text = title.sub(" ", text)
    return " ".join(re.sub(_LEFTOVERS, " ", text).split())
