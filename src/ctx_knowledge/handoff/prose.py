"""Text as a briefing gives it: without the comments that templates leave."""

import re

from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import Edit, splice, with_ending


def without_comments(text: str) -> str:
    blocks = Outline(text).blocks if "<!--" in text else []
    return splice(
        text, (Edit(b.start, b.end, "") for b in blocks if text[b.start : b.end].strip().endswith("-->"))
    ).strip("\n")


def rules_in(constitution: str) -> list[str]:
    """Each paragraph and bullet on a line. A bullet under a line such as `Do not:` keeps those words."""
    text = with_ending(constitution[Outline(constitution).body_start :], "\n")
    rules, lead = [], ""
    for piece in re.split(r"\n\s*\n|\n(?=[-*+] |\d+[.)] |#)", re.sub(r"(?m)^#+ .*", "\n", without_comments(text))):
        marker = re.match(r"\s*(?:[-*+]|\d+[.)]) +(?:\[.\] )?", piece)
        rule = " ".join(piece[marker.end() if marker else 0 :].split())
        if not marker:
            lead = f"{rule} " if rule.endswith(":") and len(rule) < 40 else ""
        if re.search(r"[^\W_]", rule) and (marker or not lead):
            rules.append(lead + rule)
    return rules
