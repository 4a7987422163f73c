"""Cutting a text to a number of bytes."""

import re

from ctx_knowledge.project.encoding import size_of
from ctx_knowledge.project.secrets import masked

_FENCE = r"`{3,}|~{3,}"


def shortened(text: str, most: int) -> str:
    """At most `most` bytes of a text, ending in `…` if that is not all of it."""
    text = masked(text)
    if size_of(text) <= most:
        return text
    text = without_fences(text)
    room = max(0, most - size_of("…"))
    start = text.encode(errors="replace")[:room].decode(errors="ignore")

    # End at a space, unless that would lose half of the text.
    whole_words = start.rpartition(" ")[0]
    if len(whole_words) > len(start) / 2:
        start = whole_words
    return start.rstrip(",;: \n") + "…"


def without_fences(text: str) -> str:
    """The text without code fences. If a cut left a code block open, it would swallow whatever follows."""
    if not re.search(_FENCE, text):
        return text
    return " ".join(re.sub(_FENCE, "", text).split())
