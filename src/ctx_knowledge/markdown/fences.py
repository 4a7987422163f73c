"""Text as a code block."""

import re


def fenced(text: str, language: str) -> str:
    """A code block that nothing in `text` can close."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}{language}\n{text}\n{fence}"
