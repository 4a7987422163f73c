"""Finding the item that a user means. Every reading is returned, so that the caller can refuse to guess."""

import re
from collections.abc import Mapping, Sequence

from ctx_knowledge.work.item import Item, is_id

_RANDOM_ID = re.compile(r"[gw]-(?!\d+\Z)[a-z2-7]{6}")
# The prefix, its dash and three characters. Anything shorter that ends in a digit was meant as a whole id.
_SHORTEST_START = 5
_LIST_NUMBER = re.compile(r"\s*(\d+)[.)]")
# `3. Glaze`, `1.2 Glaze`, `#3 Glaze` or `**Task 3** Glaze`, but not `3 shelves`.
_TITLE_NUMBER = re.compile(r"(?i)[*_`\[(]*+(?:(?:task |step |#)(\d+(?:\.\d+)*+)\b|(\d+(?:\.\d+)++)\b|(\d+)[.):\]])")
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_WORD = re.compile(r"\w+")
# This allows one wrong letter in a word of five.
_LEAST_LIKENESS = 0.8


def items_meant(query: str, items: Sequence[Item], live: Sequence[Item], numbers: Mapping[Item, int]) -> list[Item]:
    """What a query that is no item's whole id may mean. `items` has the archived ones as well as the `live` ones."""
    wanted = " ".join(query.casefold().split())
    if not wanted:
        return []
    if is_id(wanted):
        return [item for item in items if _is_start_of_id(wanted, item.id.casefold())]

    if _NUMBER.fullmatch(wanted):
        numbered = _with_number(wanted, live, numbers)
        # A number such as `1.2` may also be a word of a title. A whole number is never taken for one.
        if numbered or wanted.isdecimal():
            return numbered
    return _by_title(wanted, items, live)


def items_near(query: str, items: Sequence[Item]) -> list[Item]:
    """The items whose titles have all of the words, in any order or with a slip. These are only ever suggested."""
    from difflib import get_close_matches  # Only a refusal needs it.

    wanted = _WORD.findall(query.casefold())
    if not wanted or is_id(query.strip().casefold()):
        return []
    near = []
    for item in items:
        words = _WORD.findall(item.title.casefold())
        if all(get_close_matches(word, words, n=1, cutoff=_LEAST_LIKENESS) for word in wanted):
            near.append(item)
    return _open_if_any(near)


def _with_number(number: str, live: Sequence[Item], numbers: Mapping[Item, int]) -> list[Item]:
    """The items that have this number in `ctx task list`, or that their author gave it."""
    found = []
    for item in live:
        if number == str(numbers.get(item)) or number in _written_numbers(item):
            found.append(item)
    return found


def _by_title(wanted: str, items: Sequence[Item], live: Sequence[Item]) -> list[Item]:
    """The live items with this whole title, or else the archived ones, or else the live ones with these words."""
    same_title = _titled(wanted, live)
    if same_title:
        return _open_if_any(same_title)

    archived = _titled(wanted, items)
    if archived:
        return archived
    return _with_words(wanted, live)


def _titled(title: str, items: Sequence[Item]) -> list[Item]:
    return [item for item in items if item.title.casefold() == title]


def _is_start_of_id(start: str, id: str) -> bool:
    """`W-1` is not short for `W-10`, nor `W-login` for `W-login-page`."""
    next_character = id[len(start) : len(start) + 1]
    if not id.startswith(start) or not next_character.isalnum():
        return False
    if start[-1].isdigit():
        return len(start) >= _SHORTEST_START and _RANDOM_ID.fullmatch(id) is not None
    return True


def _written_numbers(item: Item) -> list[str]:
    """The numbers that its author gave an item: in place of its bullet, and at the start of its title."""
    numbers = []
    in_list = _LIST_NUMBER.match(item.source, item.start, item.box)
    if in_list:
        numbers.append(in_list[1])
    in_title = _TITLE_NUMBER.match(item.title)
    if in_title:
        numbers += [number for number in in_title.groups() if number]
    return numbers


def _with_words(words: str, items: Sequence[Item]) -> list[Item]:
    """The items whose titles have these words, of which the last may be cut short.

    Open items are preferred, unless only finished ones have the last word in full.
    """
    pattern = _pattern_for(words)
    found = _matching(pattern, items)
    in_full = _matching(pattern + "(?![a-z])", found)
    if in_full and not any(item.is_open for item in in_full):
        return in_full
    return _open_if_any(found)


def _matching(pattern: str, items: Sequence[Item]) -> list[Item]:
    return [item for item in items if re.search(pattern, item.title.casefold())]


def _pattern_for(words: str) -> str:
    """It matches from the start of a word, and never a part of a number. Scripts without spaces match anywhere."""
    pattern = re.escape(words)
    if words[0].isdigit():
        pattern = r"(?<!\d)(?<!\d\.)" + pattern
    elif words[0].isascii() and words[0].isalpha():
        pattern = "(?<![a-z])" + pattern
    if words[-1].isdigit():
        pattern += r"(?!\.?\d)"
    elif re.search(r"\d\.\Z", words):
        pattern += r"(?!\d)"
    return pattern


def _open_if_any(items: list[Item]) -> list[Item]:
    pending = [item for item in items if item.is_open]
    if pending:
        return pending
    return items
