"""The documentation gate: each name listed by `documented` in `.ctxrc` must be mentioned in its document.

It cannot tell whether what the document says is true.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.checks.absences import paths_left_out, sparse_checkout
from ctx_knowledge.checks.globs import files_matching, fixed_part
from ctx_knowledge.checks.timed_search import Search, run_searches
from ctx_knowledge.knowledge.findings import Finding, unchecked
from ctx_knowledge.project.errors import CtxError, as_refusal, place
from ctx_knowledge.project.files import read_if_present, read_text
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.settings import Documented
from ctx_knowledge.project.trust import SETTINGS_NAME, require_trusted_setting

_WORD = re.compile(r"[\w-]+")


class _Pair(NamedTuple):
    """One item of `documented`, with its document and sources read. `doc` is `None` if there is no such file."""

    setting: Documented
    doc: str | None
    sources: list[Path]
    search: Search | None


def documentation_findings(project: Project) -> list[Finding]:
    """The names that are not mentioned.

    A pair that cannot be checked is an error, or the gate would let anything by. A sparse checkout is only a warning.
    """
    pairs, findings = _read_pairs(project)
    answers = iter(run_searches([pair.search for pair in pairs if pair.search]))
    for pair in pairs:
        names_by_source = next(answers) if pair.search else _file_stems(pair)
        if isinstance(names_by_source, CtxError):
            findings.append(_unchecked(project, pair.setting, names_by_source).as_error())
        else:
            findings += _undocumented(project, pair, _origins(pair, names_by_source))
    return findings


def _read_pairs(project: Project) -> tuple[list[_Pair], list[Finding]]:
    """The pairs that can be read, and a finding for each of the others."""
    pairs = []
    findings = []
    left_out = paths_left_out(project)
    for setting in project.settings.documented:
        try:
            if _is_partly_left_out(project, setting, left_out):
                findings.append(_unchecked(project, setting, sparse_checkout()))
            else:
                pairs.append(_read_pair(project, setting))
        except (CtxError, OSError) as error:
            findings.append(_unchecked(project, setting, as_refusal(error)).as_error())
    return pairs, findings


def _file_stems(pair: _Pair) -> list[list[str]]:
    """Without a pattern, each source file gives one name: its own, without the suffix."""
    return [[path.stem] for path in pair.sources]


def _unchecked(project: Project, setting: Documented, obstacle: CtxError) -> Finding:
    return unchecked(f"the names that {setting.doc} must mention", obstacle, project.top / SETTINGS_NAME)


def _is_partly_left_out(project: Project, setting: Documented, left_out: set[Path]) -> bool:
    if not left_out:
        return False
    needed = [project.top / setting.doc]
    if setting.source:
        needed.append(fixed_part(project.top, setting.source))
    absent = [Path(os.path.normpath(path)) for path in needed if not path.exists()]
    return not left_out.isdisjoint(absent)


def _read_pair(project: Project, setting: Documented) -> _Pair:
    doc_path = project.top / setting.doc
    require_trusted_setting(project.top, doc_path)
    sources = []
    if setting.source:
        sources = files_matching(project.top, setting.source)
    search = None
    if setting.pattern and sources:
        texts = [read_text(path).replace("\r\n", "\n") for path in sources]
        search = Search(setting.pattern, texts)
    return _Pair(setting, read_if_present(doc_path), sources, search)


def _origins(pair: _Pair, names_by_source: list[list[str]]) -> dict[str, str]:
    """Each name, with the first file that has it."""
    origins = dict.fromkeys(pair.setting.names, SETTINGS_NAME)
    for source, names in zip(pair.sources, names_by_source, strict=True):
        origin = place(source)
        for name in names:
            origins.setdefault(name, origin)
    return origins


def _undocumented(project: Project, pair: _Pair, origins: dict[str, str]) -> Iterator[Finding]:
    setting = pair.setting
    if not origins:
        yield _bad_pair(project, f"the pattern for {setting.doc} finds no name in {setting.source}")
        return
    if pair.doc is None:
        yield _bad_pair(project, f"{setting.doc} is not there")
        return

    doc = _Doc(pair.doc)
    for name, origin in origins.items():
        mention = setting.mention.replace("{name}", name)
        if not doc.has(mention):
            message = f'"{mention}", from {origin}, is not mentioned'
            yield Finding("undocumented", project.top / setting.doc, 1, message, "describe it here")


def _bad_pair(project: Project, message: str) -> Finding:
    return Finding("undocumented", project.top / SETTINGS_NAME, 1, message, "mend that pair of `documented`")


class _Doc:
    """A document with the places of its words, so that it is not read once for each of thousands of names."""

    def __init__(self, text: str) -> None:
        self._text = " ".join(text.split())
        self._starts: defaultdict[str, list[int]] = defaultdict(list)
        for word in _WORD.finditer(self._text):
            self._starts[word[0]].append(word.start())

    def has(self, phrase: str) -> bool:
        """Whether the phrase is there, and not as part of a longer word."""
        words = list(_WORD.finditer(phrase))
        if not words:
            return re.search(rf"(?<![\w-]){re.escape(phrase)}(?![\w-])", self._text) is not None
        rarest = min(words, key=lambda word: len(self._starts[word[0]]))
        places = self._starts[rarest[0]]
        return any(self._has_at(phrase, start - rarest.start()) for start in places)

    def _has_at(self, phrase: str, start: int) -> bool:
        if start < 0 or not self._text.startswith(phrase, start):
            return False
        end = start + len(phrase)
        neighbours = self._text[max(0, start - 1) : start] + self._text[end : end + 1]
        return not _WORD.search(neighbours)
