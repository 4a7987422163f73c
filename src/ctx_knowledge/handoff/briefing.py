"""`ctx agent`: as much of the project's memory as a budget holds, and what did not fit."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from ctx_knowledge.handoff.prose import rules_in, without_comments
from ctx_knowledge.handoff.relevance import RECENT, rank_entries
from ctx_knowledge.knowledge.templates import FILE_NAMES
from ctx_knowledge.markdown.escapes import contained
from ctx_knowledge.markdown.splice import with_ending
from ctx_knowledge.project.errors import CtxError, counted, place
from ctx_knowledge.project.files import read_if_present, size_of, tokens_in
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.text import clipped, visible
from ctx_knowledge.recall.index import Index, Indexed, with_index
from ctx_knowledge.work.checklist import parse_checklist
from ctx_knowledge.work.item import Item

HEADINGS = {
    "constitution": "Constitution",
    "tasks": "Open tasks",
    "conventions": "Conventions",
    "themes": "Themes",
    "decisions": "Decisions",
    "learnings": "Learnings",
    "summaries": "Titles only",
}
_WHOLE = ("conventions", "decisions", "learnings")
_LONGEST_TASK = 240
# The most that each part takes before the others have had their turn, as a share of the budget.
_RULES, _RELEVANT, _THEMES = 0.4, 0.3, 0.2
_WHOLE_ENTRIES = 0.75
_MISSES = 40


class Request(NamedTuple):
    budget: int
    as_json: bool = False
    query: str = ""
    paths: Sequence[str] = ()


def briefing(project: Project, request: Request) -> str:
    """The whole text to print, which is never more than the budget."""
    path = project.file("TASKS.md")
    items = parse_checklist(read_if_present(path) or "", path).items
    tasks = sorted((item for item in items if item.is_open), key=lambda item: (not item.in_progress, item.urgency))
    rules = rules_in(read_if_present(project.file("CONSTITUTION.md")) or "")
    return with_index(project, lambda index: _Briefing(index, request, rules, tasks).text())


class _Briefing:
    def __init__(self, index: Index, request: Request, rules: list[str], tasks: list[Item]) -> None:
        self._index, self._request = index, request
        self._ranked = rank_entries(index, tasks, request.query, request.paths)
        top = index.project.top.resolve()
        themes = sorted(index.themes, key=lambda theme: theme.slug.count("/"))
        self._lines = {
            "constitution": rules,
            "tasks": [f"{t.id} {clipped(t.title, _LONGEST_TASK)}{' (in progress)' * t.in_progress}" for t in tasks],
            "themes": [f"{t.name} — {t.gist} → {place(t.path, start=top)}" for t in themes],
        }
        self._gaps, self._withheld = len(index.gaps), len(index.entries("stale OR superseded"))
        self._shown: dict[str, list[str]] = {name: [] for name in HEADINGS}
        self._whole: set[Indexed] = set()
        self._titled: dict[Indexed, str] = {}
        # With nothing shown the counts of what is left out are at their longest, so this is the most they need.
        least = size_of(self._render(request.budget))
        self._room = 4 * request.budget - least
        if self._room < 0:
            message = f"a budget of {request.budget} cannot even say what it leaves out"
            raise CtxError(message, f"give --budget {tokens_in(least) + 2} or more")

    def text(self) -> str:
        settings, whole = self._index.project.settings, self._room
        relevant = [entry for entry, reason in self._ranked.items() if reason != RECENT]
        conventions = [entry for entry in self._ranked if entry.kind == "convention"]
        dated = [entry for entry in self._ranked if entry.kind != "convention"]
        self._take_lines("constitution", _RULES * whole)
        self._take_entries(relevant, _RELEVANT * whole, conventions=settings.convention_budget_pct > 0)
        self._take_lines("themes", _THEMES * whole)
        self._take_lines("tasks", settings.task_budget_pct * whole)
        used = sum(map(size_of, self._shown["conventions"]))
        self._take_entries(conventions, settings.convention_budget_pct * whole - used)
        self._take_lines("constitution", self._room)
        everything_fits = sum(entry.size + 80 for entry in dated if entry not in self._whole) < self._room
        self._take_entries(dated, self._room * (1 if everything_fits else _WHOLE_ENTRIES))
        self._take_lines("themes", self._room / 2)
        self._take_titles()
        # What room is left goes to whatever was held to its share.
        self._take_entries(self._ranked, self._room, conventions=settings.convention_budget_pct > 0)
        self._take_lines("themes", self._room)
        self._take_lines("tasks", self._room if settings.task_budget_pct else 0)
        used = tokens_in(size_of(self._render(self._request.budget)))
        return self._render(tokens_in(size_of(self._render(used))))

    def _take(self, part: str, text: str, most: float) -> int:
        """Show `text` if it costs no more than `most`, and give what it cost."""
        cost = self._cost(part, text)
        if not (self._shown[part] or self._request.as_json):
            cost += len(HEADINGS[part]) + 6
        if cost > min(most, self._room):
            return 0
        self._shown[part].append(text)
        self._room -= cost
        return cost

    def _cost(self, part: str, text: str) -> int:
        return size_of(visible(json.dumps(text, ensure_ascii=False) if self._request.as_json else text)) + (
            2 if self._request.as_json else 6 if part in _WHOLE else 3
        )

    def _take_lines(self, part: str, most: float) -> None:
        for line in self._lines[part][len(self._shown[part]) :]:
            if not (cost := self._take(part, line, most)):
                return
            most -= cost

    def _take_entries(self, entries: Iterable[Indexed], most: float, conventions: bool = True) -> None:
        misses = 0
        for entry in (e for e in entries if e not in self._whole and (conventions or e.kind != "convention")):
            cost = entry.size < most + 500 and self._take(f"{entry.kind}s", self._entry_text(entry), most)
            most, misses = most - cost, misses + (not cost)
            if cost:
                self._whole.add(entry)
                if title := self._titled.pop(entry, None):
                    self._shown["summaries"].remove(title)
                    self._room += self._cost("summaries", title)
            elif misses > _MISSES:
                return

    def _take_titles(self) -> None:
        for entry in (entry for entry in self._ranked if entry not in self._whole):
            title = f"{entry.id} {clipped(entry.title, _LONGEST_TASK)}"
            if not self._take("summaries", title, self._room):
                return
            self._titled[entry] = title

    def _entry_text(self, entry: Indexed) -> str:
        body = without_comments(with_ending(self._index.content(entry), "\n").partition("\n")[2])
        reason = self._ranked[entry]
        about = ", ".join(filter(None, (entry.id, entry.date[:10], None if reason == RECENT else reason)))
        return f"{entry.title} ({about})\n\n{contained(body, 2)}".strip()

    def _left_out(self) -> Iterator[tuple[int, str]]:
        ways = {
            "constitution": ("rule", "read CONSTITUTION.md"),
            "tasks": ("task", "`ctx task list`"),
            "themes": ("theme", "`ctx theme list`"),
        }
        for part, (noun, way) in ways.items():
            if count := len(self._lines[part]) - len(self._shown[part]):
                yield count, f"{counted(count, noun)} ({way})"
        if count := len(self._ranked) - len(self._whole):
            yield (count, f"the text of {counted(count, 'entry')} (`ctx list`, `ctx search WORDS`, `ctx show ID`)")
        if self._withheld:
            yield 0, f"{counted(self._withheld, 'entry')} withheld as stale or superseded (`ctx list`)"
        if self._gaps:
            yield 0, f"whatever {counted(self._gaps, 'fault')} in the files may hide (`ctx validate`)"

    def _render(self, tokens_used: int) -> str:
        left_out = list(self._left_out())
        ending = f"Left out: {'; '.join(text for _, text in left_out)}." if left_out else "Nothing was left out."
        if not self._request.as_json:
            return visible("".join(["# Project briefing\n", *_markdown(self._shown), f"\n{ending}\n"]))
        project = self._index.project
        report = {
            "generated": datetime.now().astimezone().isoformat(timespec="seconds"),
            "budget": self._request.budget,
            "tokens_used": tokens_used,
            "read_order": [place(p, start=project.top) for p in map(project.file, FILE_NAMES) if p.exists()],
            **self._shown,
            "instruction": ending,
            "omitted": sum(count for count, _ in left_out),
        }
        return visible(json.dumps(report, ensure_ascii=False)) + "\n"


def _markdown(shown: dict[str, list[str]]) -> Iterator[str]:
    for part, texts in shown.items():
        if texts and part in _WHOLE:
            yield f"\n## {HEADINGS[part]}\n" + "".join(f"\n### {text}\n" for text in texts)
        elif texts:
            yield f"\n## {HEADINGS[part]}\n\n" + "".join(f"- {text}\n" for text in texts)
