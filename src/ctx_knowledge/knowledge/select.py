"""Picking one entry by what a person would type."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from ctx_knowledge.knowledge.identity import identity, number_in, read_heading
from ctx_knowledge.project.errors import CtxError

# Without its `L-`, a shorter start of an id would too often be an ordinary word.
_SHORTEST_BARE_PREFIX = 4
# `ADR 12` is a number. Anything longer is a title, even if it opens with one.
_MOST_WORDS_IN_A_NUMBER = 2
_MOST_LISTED = 3
_MOST_SUGGESTED = 2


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
        """The entries with this id. Failing those the ones with this name, and then those whose id starts so."""
        query = query.strip()
        if query.lower() in self._by_id:
            return self._by_id[query.lower()]
        for name in _readings_of(query):
            if name in self._by_name:
                return self._by_name[name]
        return self._with_id_starting(query.lower())

    def one(self, query: str) -> Item:
        """The entry that `query` names. None, or several, is a refusal."""
        found = self.matches(query)
        if not found:
            raise CtxError(f'no entry is called "{query}"', self.hint(query))
        if len(found) > 1:
            raise ambiguous(query, found)
        return found[0]

    def hint(self, query: str) -> str:
        """What to try when `query` names nothing."""
        if query.upper().startswith(("W-", "G-")):
            return "for a task or goal, use `ctx packet` or `ctx task`"
        near = [item for item in self._items if query.casefold() in item.title.casefold()]
        if not near:
            return "`ctx search WORDS` and `ctx list` give ids"
        suggestions = " or ".join(f'{item.id} "{item.title}"' for item in near[:_MOST_SUGGESTED])
        return f"did you mean {suggestions}?"

    def _with_id_starting(self, prefix: str) -> list[Item]:
        if "-" in prefix:
            starts = [prefix]
        elif len(prefix) >= _SHORTEST_BARE_PREFIX:
            starts = [f"{letter}-{prefix}" for letter in "cdl"]
        else:
            return []
        found = []
        for start in starts:
            first = bisect_left(self._sorted_ids, start)
            after_last = bisect_left(self._sorted_ids, start + "~")  # `~` sorts after every character of an id.
            for id in self._sorted_ids[first:after_last]:
                found.extend(self._by_id[id])
        return found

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
            for name in _names_of(item):
                by_name.setdefault(name, []).append(item)
        return by_name


def _names_of(item: Selectable) -> set[str]:
    """An entry's title, its whole heading, its timestamp and its number."""
    names = {identity("", item.title).casefold()}
    if item.timestamp:
        names.add(identity(item.timestamp, item.title).casefold())
        names.add(item.timestamp)
    number = number_in(item.title)
    if number:
        names.add(f"#{number}")
    return names


def _readings_of(query: str) -> list[str]:
    """The query as a heading or title, as a timestamp and as a number, each spelt as `_names_of` spells it."""
    timestamp, title = read_heading(query)
    readings = [identity(timestamp, title).casefold(), query.strip("[]")]
    number = number_in(f"{query}:")
    if number and len(query.split()) <= _MOST_WORDS_IN_A_NUMBER:
        # adr-tools titles a record "7. Use tea", and people cite that as ADR-7.
        bare = number.removeprefix("adr")
        readings += [f"#{number}", f"#{bare}", f"#adr{bare}"]
    return readings


def ambiguous(query: str, found: list[Item]) -> CtxError:
    listed = ", ".join(f'{item.id} "{item.title}" at {item.place}' for item in found[:_MOST_LISTED])
    if len(found) > _MOST_LISTED:
        listed += f" and {len(found) - _MOST_LISTED} more"
    message = f'"{query}" fits {listed}'
    if len({item.id for item in found}) == 1:
        return CtxError(message, "run `ctx validate`")
    return CtxError(message, "give the whole id")
