"""The names that an entry goes by, and finding those names in text.

A name is spelt one way however it was written: `l-7dwpvrdg` for an id, `adr12` for `ADR-012` and `adr 12`.
"""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

# Numbers with these prefixes are always looked for. Others are, once an entry has one.
USUAL_PREFIXES = ("adr", "decision")
_PREFIXES_OF_BARE_NUMBERS = {
    "decision": USUAL_PREFIXES,
    "learning": ("learning", "lesson"),
    "convention": ("convention", "rule"),
}
# A folder such as `rfcs/` gives its name to the numbered files in it. These are too plain to.
_PLAIN_FOLDERS = ("doc", "log", "note", "src")
# A shorter prefix, as in `D4`, counts only in capitals.
_SHORTEST_WORD = 3

# Each pattern opens with a literal and then looks back, which is many times quicker on large files.
_ID = r"-(?:(?<=(?<![\w-])[LDC]-)[a-z0-9]{2,40}|(?<=(?<![\w-])[LDCldc]-)[A-Za-z2-7]{8})(?![A-Za-z0-9])"
_NUMBER = r"{prefix}(?<![^\W_]{prefix})(?<!#{prefix})(s?){gap}(\d{{1,8}})((?:[-.]\d{{1,8}})*)(?![^\W_])"
_WORD_GAP, _LETTER_GAP = "[-_/ ]?#?", "-?"
_FURTHER_NUMBER = r"(/|,? and |, ?| ?[+&] ?)(\d{1,4})(?![^\W_])"
_NUMBERED_FILE = r"(?i)(?:([a-z]{2,8})(?:[-_ ]|(?=\d{3})))?(\d{1,4})(?![^\W_]|-\d\d-\d\d)"


def names_in(text: str, prefixes: Collection[str]) -> set[str]:
    """Every id in a text, and every number that has one of these prefixes."""
    return {name for _, name in citations_in(text, prefixes)}


def first_lines(text: str, prefixes: Collection[str]) -> dict[str, int]:
    """The line on which each name is first cited."""
    lines: dict[str, int] = {}
    line = 1
    counted_to = 0
    for offset, name in sorted(citations_in(text, prefixes)):
        line += text.count("\n", counted_to, offset)
        counted_to = offset
        lines.setdefault(name, line)
    return lines


def citations_in(text: str, prefixes: Collection[str]) -> Iterator[tuple[int, str]]:
    """The offset and name of each citation."""
    for found in re.finditer(_ID, text):
        start = found.start() - 1
        yield start, text[start : found.end()].lower()
    lowered = text.replace("İ", "I").lower()  # That one letter grows longer, and would shift the offsets.
    for prefix in prefixes:
        if len(prefix) < _SHORTEST_WORD:
            yield from _numbers_in(text, prefix.upper(), _LETTER_GAP)
        elif prefix in lowered:
            yield from _numbers_in(lowered, prefix, _WORD_GAP)


def is_id(name: str) -> bool:
    """Whether a name is an id such as `l-7dwpvrdg`, and not a number such as `adr12`."""
    return name[1:2] == "-"


def prefix_of(name: str) -> str:
    """The letters that open a number: `adr` of `adr12`."""
    return name[: len(name) - len(name.lstrip("abcdefghijklmnopqrstuvwxyz"))]


def numbers_of(kind: str, title_number: str, origin: str) -> set[str]:
    """The numbers by which an entry is cited: its title's, and its `origin` file's unless the two disagree."""
    file = PurePosixPath(origin)
    numbers = set()
    if title_number:
        numbers.add(title_number)
    named = re.match(_NUMBERED_FILE, file.name)
    if named:
        digits = str(int(named[2]))
        agrees_with_title = title_number == prefix_of(title_number) + digits
        if agrees_with_title or not title_number:
            numbers.add((named[1] or "").lower() + digits)

    names = set()
    for number in numbers:
        if prefix_of(number):
            names.add(number)
        else:
            names.update(prefix + number for prefix in _prefixes_for(kind, file.parent.name))
    return names


def heading_name(digest: str) -> str:
    """The name by which a commit that wrote a heading refers to its entry."""
    return f"heading:{digest}"


def file_name(path: str) -> str:
    """The name by which a commit that changed a file refers to the entry that was imported from it."""
    return f"file:{path}"


def _prefixes_for(kind: str, folder: str) -> list[str]:
    """The words by which a bare number may be cited, given its entry's kind and the name of its file's folder."""
    prefixes = list(_PREFIXES_OF_BARE_NUMBERS[kind])
    singular = folder.lower().removesuffix("s")
    if re.fullmatch("[a-z]{3,4}", singular) and singular not in _PLAIN_FOLDERS:
        prefixes.append(singular)
    return prefixes


def _numbers_in(text: str, prefix: str, gap: str) -> Iterator[tuple[int, str]]:
    for found in re.finditer(_NUMBER.format(prefix=prefix, gap=gap), text):
        plural, digits, parts = found.groups()
        name = f"{prefix.lower()}{int(digits)}"
        yield found.start(), name
        if parts:  # `ADR-12.3` may be a number of its own, or a section of ADR 12.
            yield found.start(), name + parts
        for number in _further_numbers(text, found.end(), is_plural=bool(plural)):
            yield found.start(), f"{prefix.lower()}{number}"


def _further_numbers(text: str, offset: int, *, is_plural: bool) -> Iterator[int]:
    """The rest of `ADR-12/13`, `ADRs 12 and 13` or `ADR-0012, 0013`, but not the 30 of `ADR-12, 30 files`."""
    pattern = re.compile(_FURTHER_NUMBER)
    while True:
        found = pattern.match(text, offset)
        if not found:
            return
        separator, digits = found.groups()
        if not (is_plural or separator == "/" or digits.startswith("0")):
            return
        yield int(digits)
        offset = found.end()
