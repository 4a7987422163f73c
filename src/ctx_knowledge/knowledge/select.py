"""Picking one entry by what a person would type."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from ctx_knowledge.knowledge.identity import identity, number_in, read_heading
from ctx_knowledge.project.errors import CtxError


class Selectable(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def timestamp(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def place(self) -> str: ...


Item = TypeVar("Item", bound=Selectable)


class Selector(Generic[Item]):
    """Finds an entry by id, id prefix, timestamp, number, title or whole heading."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._items = list(items)

    def matches(self, query: str) -> list[Item]:
        query = query.strip()
        if exact := self._by_id.get(query.lower()):
            return exact
        number = number_in(f"{query}:")
        names = [identity(*read_heading(query)).casefold(), query.strip("[]")]
        for name in [*names, f"#{number}"] if number and len(query.split()) <= 2 else names:
            if named := self._by_name.get(name):
                return named
        return [item for id in self._ids_starting(query.lower()) for item in self._by_id[id]] if query else []

    def one(self, query: str) -> Item:
        found = self.matches(query)
        if not found:
            raise CtxError(f'no entry is called "{query}"', self._hint(query))
        if len(found) > 1:
            listed = ", ".join(f'{item.id} "{item.title}" at {item.place}' for item in found[:3])
            more = f" and {len(found) - 3} more" if len(found) > 3 else ""
            twins = len({item.id for item in found}) == 1
            raise CtxError(f'"{query}" fits {listed}{more}', "run `ctx validate`" if twins else "give the whole id")
        return found[0]

    def _hint(self, query: str) -> str:
        if query.upper().startswith(("W-", "G-")):
            return "for a task or goal, use `ctx packet` or `ctx task`"
        near = [f'{item.id} "{item.title}"' for item in self._items if query.casefold() in item.title.casefold()]
        return f"did you mean {' or '.join(near[:2])}?" if near else "`ctx search WORDS` and `ctx list` give ids"

    def _ids_starting(self, prefix: str) -> list[str]:
        ids = self._sorted_ids
        starts = [prefix] if "-" in prefix else [f"{kind}-{prefix}" for kind in "cdl" if len(prefix) > 3]
        return [id for start in starts for id in ids[bisect_left(ids, start) : bisect_left(ids, start + "~")]]

    @cached_property
    def _by_id(self) -> dict[str, list[Item]]:
        by_id: dict[str, list[Item]] = {}
        for item in self._items:
            by_id.setdefault(item.id.lower(), []).append(item)
        return by_id

    @cached_property
    def _sorted_ids(self) -> list[str]:
        return sorted(self._by_id)

    @cached_property
    def _by_name(self) -> dict[str, list[Item]]:
        by_name: dict[str, list[Item]] = {}
        for item in self._items:
            names = {identity(stamp, item.title).casefold() for stamp in ("", item.timestamp)}
            if name := item.timestamp or ((number := number_in(item.title)) and f"#{number}"):
                names.add(name)
            for name in names:
                by_name.setdefault(name, []).append(item)
        return by_name
