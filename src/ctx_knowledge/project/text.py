"""Users' text, made fit to show."""

import re

from ctx_knowledge.project.secrets import masked

# Control characters but tab and newline, the marks that reorder text on screen, and halves of characters.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_PLAIN = b"\n" + bytes(range(ord(" "), ord("~") + 1))


def visible(text: str) -> str:
    """Text that ctx volunteers, with its secrets masked and its unsafe characters escaped."""
    return harmless(masked(text))


def harmless(text: str) -> str:
    """Unsafe characters as `\\u` escapes, which inside JSON strings are still the same characters."""
    # Most text has none, and the pattern is slow to compile. Bytes are the quickest way to pass over plain ASCII.
    unusual = text.encode(errors="surrogatepass").translate(None, _PLAIN)
    if unusual.decode(errors="surrogatepass").isprintable():
        return text
    return re.sub(_UNSAFE, lambda found: f"\\u{ord(found[0]):04x}", text.replace("\r\n", "\n"))


def clipped(text: str, most: int) -> str:
    """At most this many characters, cut between words where it can be, with an ellipsis for what was cut."""
    text = masked(text)
    if len(text) <= most:
        return text
    kept = text[:most].rpartition(" ")[0]
    if not kept:
        kept = text[: most - 1]
    return kept.rstrip(",;:") + "…"


def some_of(names: list[str], most: int = 8) -> str:
    """`a, b and 3 more`."""
    shown = ", ".join(names[:most])
    if len(names) > most:
        return f"{shown} and {len(names) - most:,} more"
    return shown
