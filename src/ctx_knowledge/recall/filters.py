"""Narrowing a search or a list by kind, theme, tag and date."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ctx_knowledge.knowledge.anchors import normal_tag
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.recall.index import Index, Indexed, IndexedTheme

_DATE = r"\d{4}(-(0\d|1[0-2])(-[0-3]\d(-\d{6})?)?)?"


class Filters(NamedTuple):
    """Dates are inclusive, and may stop at the year or the month."""

    kind: str | None = None
    theme: str | None = None
    tags: Sequence[str] = ()
    since: str | None = None
    until: str | None = None


class _Condition(NamedTuple):
    sql: str
    values: list[str]


def rows_passing(index: Index, filters: Filters) -> set[int] | None:
    """The rows of the entries that pass the filters, or `None` if there is no filter."""
    if not any(filters):
        return None
    where, values = _condition_for(index, filters)
    found = index.database.execute(f"SELECT row FROM entries JOIN places USING (row) WHERE {where}", values)
    return {row for (row,) in found}


def entries_passing(index: Index, filters: Filters, limit: int) -> list[Indexed]:
    """Newest first, then those with no date in the order of their pages. A `limit` of 0 gives them all."""
    where, values = _condition_for(index, filters)
    return index.entries(where, values, order=f"date DESC, path, line LIMIT {limit or -1}")


def count_passing(index: Index, filters: Filters) -> int:
    return _count(index, _condition_for(index, filters))


def count_undated(index: Index, filters: Filters) -> int:
    """How many entries a filter by date leaves out only because they have none."""
    if not filters.since and not filters.until:
        return 0
    where, values = _condition_for(index, filters._replace(since=None, until=None))
    return _count(index, _Condition(f"date = '' AND {where}", values))


def _count(index: Index, condition: _Condition) -> int:
    query = f"SELECT count(DISTINCT row) FROM entries JOIN places USING (row) WHERE {condition.sql}"
    return int(index.database.execute(query, condition.values).fetchone()[0])


def _condition_for(index: Index, filters: Filters) -> _Condition:
    conditions = [_Condition("1", [])]
    if filters.kind:
        conditions.append(_Condition("kind = ?", [filters.kind]))
    if filters.theme:
        conditions.append(_in_theme(index, filters.theme))
    for tag in filters.tags:
        has_tag = "row IN (SELECT row FROM anchors WHERE sort = 'tag' AND value = ?)"
        conditions.append(_Condition(has_tag, [normal_tag(tag)]))
    if filters.since:
        conditions.append(_Condition("date >= ?", [_checked_date(filters.since)]))
    if filters.until:  # `~` sorts after every day of that month or year.
        conditions.append(_Condition("date != '' AND date < ? || '~'", [_checked_date(filters.until)]))
    return _joined("AND", conditions)


def _in_theme(index: Index, name: str) -> _Condition:
    wanted = name.casefold()
    themes = [theme for theme in index.themes if wanted in _names_of(theme)]
    if themes:
        under = "kind = ? AND instr(theme || '/', ?) = 1"
        return _joined("OR", [_Condition(under, [theme.kind.name, f"{theme.slug}/"]) for theme in themes])
    if wanted == "staging":
        return _Condition("theme = ''", [])
    raise CtxError(f'no theme is called "{name}"', "`ctx theme list` names them")


def _names_of(theme: IndexedTheme) -> list[str]:
    return [name.casefold() for name in (theme.slug, theme.name, theme.path.stem)]


def _checked_date(date: str) -> str:
    if not re.fullmatch(_DATE, date):
        raise CtxError(f'"{date}" is not a date', "write it as YYYY-MM-DD, YYYY-MM or YYYY")
    return date


def _joined(operator: str, conditions: list[_Condition]) -> _Condition:
    values = []
    for condition in conditions:
        values.extend(condition.values)
    sql = f" {operator} ".join(f"({condition.sql})" for condition in conditions)
    return _Condition(sql, values)
