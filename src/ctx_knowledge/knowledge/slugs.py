"""Theme names as file names that work on every system."""

import re
import unicodedata
from collections.abc import Container

from ctx_knowledge.knowledge.identity import hashed_id

# Names that Windows keeps for devices.
_RESERVED = r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?"
# File systems allow 255 bytes. The rest is for `.md`, and for the names of temporary files.
_MOST_BYTES = 200
_ROOM_FOR_COUNTER = 10


def slug_for(name: str, taken: Container[str], most: int) -> str:
    """A slug whose `slug_key` is not in `taken`, of at most `most` characters before any counter."""
    name = _simplified(name)
    base = _shortened("-".join(_words_in(name)), most)
    if not base:
        base = hashed_id("theme", name)
    if re.fullmatch(_RESERVED, base):
        base += "-theme"
    slug = base
    count = 1
    while slug_key(slug) in taken:
        count += 1
        slug = f"{base}-{count}"
    return slug


def slug_key(slug: str) -> str:
    """A slug in the form in which macOS and Windows compare file names. Two with one key would be one file there."""
    return unicodedata.normalize("NFC", slug).casefold()


def slug_fault(slug: str) -> str | None:
    """What is wrong with a slug that was given by hand, in words that follow it. `None` if nothing is."""
    if not slug:
        return "is empty"
    if not _is_plain_name(slug):
        return "is not a plain file name"
    if slug.lower().endswith(".md"):
        return "ends in .md, which is added for you"
    if re.fullmatch(_RESERVED, slug):
        return "is a name that Windows reserves"
    if len(slug.encode()) > _MOST_BYTES:
        return f"is over {_MOST_BYTES} bytes long"
    return None


def _simplified(name: str) -> str:
    """In lower case, without accents or apostrophes, and with `C++` and `C#` spelt out so that they differ."""
    name = name.casefold().replace("+", " plus ")
    name = re.sub(r"(?<=\w)#", " sharp ", name)
    # Accents go from Latin letters only. In other scripts the marks make the word.
    return re.sub(r"(?<=[a-z])[\u0300-\u036f]+|['’]", "", unicodedata.normalize("NFKD", name))


def _words_in(name: str) -> list[str]:
    characters = [char if _is_word(char) else " " for char in unicodedata.normalize("NFC", name)]
    return "".join(characters).split()


def _shortened(slug: str, most: int) -> str:
    """Cut to `most` characters, after a whole word if possible, and to what a file name can hold. 0 is no limit."""
    if most and len(slug) > most:
        whole_words, _, _ = slug[: most + 1].rpartition("-")
        slug = whole_words or slug[:most]
    return slug.encode()[: _MOST_BYTES - _ROOM_FOR_COUNTER].decode(errors="ignore")


def _is_plain_name(slug: str) -> bool:
    if not _is_word(slug[0]) or slug.endswith("."):
        return False
    return all(_is_word(char) or char in "-_.+" for char in slug)


def _is_word(char: str) -> bool:
    """A letter, digit or mark. The marks that only choose how an emoji looks do not count."""
    is_variation_selector = "\ufe00" <= char <= "\ufe0f"
    return unicodedata.category(char)[0] in "LNM" and not is_variation_selector
