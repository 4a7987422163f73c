"""A change to a project's memory as a reviewer wants it: by entry, not by line."""

from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.history.changes import Changes, compare
from ctx_knowledge.history.past import trees_at
from ctx_knowledge.knowledge.corpus import entries_in, load_trees
from ctx_knowledge.knowledge.page import other_text
from ctx_knowledge.knowledge.removal import removals_in
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.splice import split_lines
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.revisions import merge_base, repository_of

# difflib takes quadratic time, so longer texts are shown as wholly replaced.
_MOST_LINES_MATCHED = 3000


class ThemeChange(NamedTuple):
    path: Path
    before: str | None
    after: str | None


class Diff(NamedTuple):
    """`other` is the change to each page's text that is neither an entry nor a theme's bullet."""

    base: str | None
    entries: Changes
    themes: list[ThemeChange]
    other: dict[Path, list[str]]

    @property
    def summary(self) -> str:
        changes = self.entries
        shown = " (shown)" if changes.edited else ""
        counts = [
            f"{len(changes.moved):,} moved byte-identical",
            f"{len(changes.edited):,} edited{shown}",
            f"{len(changes.removed):,} removed",
        ]
        rarer = {"added": len(changes.added), "replaced": len(changes.replaced), "LOST": len(changes.lost)}
        return ", ".join([*counts, *(f"{count:,} {word}" for word, count in rarer.items() if count)])

    def as_json(self) -> dict[str, object]:
        changes = self.entries
        return {
            "base": self.base,
            "summary": self.summary,
            "unchanged": len(changes.unchanged),
            "moved": [new.as_json() | {"from": place(old.path)} for old, new in changes.moved],
            "edited": [
                new.as_json() | {"from": place(old.path), "diff": "\n".join(line_diff(old.content, new.content))}
                for old, new in changes.edited
            ],
            "added": [entry.as_json() for entry in changes.added],
            "removed": [{"id": gone.id, "date": gone.date, "reason": gone.reason} for gone in changes.removed],
            "replaced": [old.as_json() | {"by": new.id} for old, new in changes.replaced],
            "lost": [entry.as_json() for entry in changes.lost],
            "themes": [change._asdict() | {"path": place(change.path)} for change in self.themes],
            "other": [{"path": place(path), "diff": "\n".join(lines)} for path, lines in self.other.items()],
        }


def diff_against(project: Project, ref: str) -> Diff:
    base = merge_base(repository_of(project.top), ref)
    old, new = trees_at(project, base), load_trees(project)
    before, after = _listings(old), _listings(new)
    themes = [ThemeChange(path, before.get(path), after.get(path)) for path in before | after]
    was, now = dict(_other_texts(old)), dict(_other_texts(new))
    other = {path: line_diff(was.get(path, ""), now.get(path, "")) for path in was | now}
    return Diff(
        base,
        compare(entries_in(old), entries_in(new), removals_in(project)),
        [change for change in themes if change.before != change.after],
        {path: lines for path, lines in other.items() if lines},
    )


def line_diff(before: str, after: str) -> list[str]:
    old, new = (split_lines(text) if text else [] for text in (before, after))
    if old != new and len(old) + len(new) > _MOST_LINES_MATCHED:
        return [*(f"-{line}" for line in old), *(f"+{line}" for line in new)]
    return ["…" if line[:2] == "@@" else line for line in unified_diff(old, new, n=1, lineterm="")][3:]


def _listings(trees: list[Tree]) -> dict[Path, str]:
    return {path: f"{theme.name} — {theme.gist}" for tree in trees for path, theme in tree.themes.items()}


def _other_texts(trees: list[Tree]) -> Iterator[tuple[Path, str]]:
    for tree in trees:
        for path, page in tree.pages.items():
            is_named_so = path in tree.themes and tree.themes[path].name == page.title
            yield path, other_text(page, title=not is_named_so)
