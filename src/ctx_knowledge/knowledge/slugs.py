"""Theme names as file names that work on every system."""

import re
import unicodedata
from collections.abc import Container

from ctx_knowledge.knowledge.identity import hashed_id

_RESERVED = r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?"
_MOST_BYTES = 200


def slug_for(name: str, taken: Container[str], most: int) -> str:
    """A slug whose `slug_key` is not in `taken`, of at most `most` characters before any counter."""
    name = re.sub(r"(?<=\w)#", " sharp ", re.sub(r"\+", " plus ", name.casefold()))
    # Accents go from Latin letters only. In other scripts the marks make the word.
    name = re.sub(r"(?<=[a-z])[\u0300-\u036f]+|['’]", "", unicodedata.normalize("NFKD", name))
    words = "".join(char if _is_word(char) else " " for char in unicodedata.normalize("NFC", name)).split()
    base = "-".join(words)
    if most and len(base) > most:
        base = base[: most + 1].rpartition("-")[0] or base[:most]
    base = base.encode()[: _MOST_BYTES - 10].decode(errors="ignore") or hashed_id("theme", name)
    if re.fullmatch(_RESERVED, base):
        base += "-theme"
    slug, count = base, 1
    while slug_key(slug) in taken:
        count += 1
        slug = f"{base}-{count}"
    return slug


def slug_key(slug: str) -> str:
    """What macOS and Windows compare."""
    return unicodedata.normalize("NFC", slug).casefold()


def slug_fault(slug: str) -> str | None:
    if not slug:
        return "is empty"
    if not _is_word(slug[0]) or slug.endswith(".") or not all(_is_word(char) or char in "-_.+" for char in slug):
        return "is not a plain file name"
    if slug.lower().endswith(".md"):
        return "ends in .md, which is added for you"
    if re.fullmatch(_RESERVED, slug):
        return "is a name that Windows reserves"
    if len(slug.encode()) > _MOST_BYTES:
        return f"is over {_MOST_BYTES} bytes long"
    return None


def _is_word(char: str) -> bool:
    return unicodedata.category(char)[0] in "LNM" and not "\ufe00" <= char <= "\ufe0f"
