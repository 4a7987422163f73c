"""Leaving out a rule file's front matter where it would tell an agent nothing."""

import re

# A record keeps its front matter in a fence, directly below its title.
_OPENING = r"(?P<title>[^\r\n]*)\s+```yaml\r?\n(?P<keys>---\s[^`]*?)\n```(?=[\r\n]|\Z)"
# These say when a client loads the rule. The entry's `Surface` field has the same patterns.
_LOADING_LABELS = ("globs", "paths", "applyto", "alwaysapply")


def without_rule_settings(content: str) -> str:
    """An entry without its front matter, if that only repeats the title and says when the rule is loaded."""
    if "```yaml" not in content:  # A hook then need not compile the pattern.
        return content
    opening = re.match(_OPENING, content)
    if opening and _says_nothing_more(opening["keys"], opening["title"]):
        return opening["title"] + content[opening.end() :]
    return content


def _says_nothing_more(keys: str, title: str) -> bool:
    from ctx_knowledge.knowledge.records.front_matter import FrontMatter  # Most entries have none.

    front_matter = FrontMatter(keys)
    for label in front_matter.labels:
        value = front_matter.text(label)
        if label == "description" and value.rstrip(".") in title:
            continue
        # A pattern that opens with `!` excludes files, which `Surface` cannot say.
        if label not in _LOADING_LABELS or "!" in value:
            return False
    return bool(front_matter.labels)
