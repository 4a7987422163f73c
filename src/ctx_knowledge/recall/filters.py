"""Narrowing a search or a list by kind, theme, tag and date."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ctx_knowledge.knowledge.anchors import normal_tag
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.recall.index import Index


class Filters(NamedTuple):
    """Dates are inclusive, and may stop at the year or the month."""

    kind: str | None = None
    theme: str | None = None
    tags: Sequence[str] = ()
    since: str | None = None
    until: str | None = None


def rows_passing(index: Index, filters: Filters) -> set[int] | None:
    if not any(filters):
        return None
    where, values = condition_for(index, filters)
    return {
        row
        for (row,) in index.database.execute(f"SELECT row FROM entries JOIN places USING (row) WHERE {where}", values)
    }


def condition_for(index: Index, filters: Filters) -> tuple[str, list[object]]:
    tests: list[tuple[str, Sequence[object]]] = [("1", [])]
    if filters.kind:
        tests.append(("kind = ?", [filters.kind]))
    if filters.theme:
        wanted = filters.theme.casefold()
        themes = [t for t in index.themes if wanted in (t.slug.casefold(), t.name.casefold(), t.path.stem.casefold())]
        if not themes and wanted != "staging":
            raise CtxError(f'no theme is called "{filters.theme}"', "`ctx theme list` names them")
        under = " OR ".join(["kind = ? AND instr(theme || '/', ?) = 1"] * len(themes)) or "theme = ''"
        tests.append((f"({under})", [value for theme in themes for value in (theme.kind.name, f"{theme.slug}/")]))
    tests += [
        ("row IN (SELECT row FROM anchors WHERE sort = 'tag' AND value = ?)", [normal_tag(t)]) for t in filters.tags
    ]
    for date, test in ((filters.since, "date >= ?"), (filters.until, "date != '' AND date < ? || '~'")):
        if date and not re.fullmatch(r"\d{4}(-(0\d|1[0-2])(-[0-3]\d(-\d{6})?)?)?", date):
            raise CtxError(f'"{date}" is not a date', "write it as YYYY-MM-DD, YYYY-MM or YYYY")
        tests += [(test, [date])] if date else []
    return " AND ".join(test for test, _ in tests), [value for _, values in tests for value in values]


def warnings_for(index: Index, filters: Filters) -> list[str]:
    if not (filters.since or filters.until):
        return index.gaps
    where, values = condition_for(index, filters._replace(since=None, until=None))
    undated = len(index.entries(f"date = '' AND {where}", values))
    return index.gaps + [f"left out for having no date: {undated:,}"] * bool(undated)
