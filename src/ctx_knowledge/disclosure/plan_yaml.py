"""Writing a drafted plan as YAML, laid out for a person or an agent to edit."""

import json
import re
from collections.abc import Iterable, Iterator

from ctx_knowledge.results import themes as results

_GUIDE = """\
# A digest plan. Nothing has moved yet.
#
# Move an entry by moving its line, or delete the line to leave it staged.
# Rename a new theme freely; delete its `slug` to have one made from the name.
# A gist is one line that tells a reader when to open the theme.
"""
_PLAIN_SCALAR = re.compile(r"[^\W\d_][\w ,;()/'+.-]*(?<! )")
_NOT_TEXT_IN_YAML = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
# What YAML refuses, or takes for a line break.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def digests_as_yaml(digests: Iterable[results.Digest]) -> str:
    """One YAML document for each digest, with the draft's advice in comments."""
    documents = ["\n".join(_digest_lines(digest)) + "\n" for digest in digests]
    return _GUIDE + "\n---\n".join(documents)


def _digest_lines(digest: results.Digest) -> Iterator[str]:
    yield f"#\n# To apply: ctx disclosure apply {_comment(digest['path'])} --plan THIS_FILE\n"
    yield f"kind: {digest['kind']}"
    yield "assignments:" if digest["assignments"] else "assignments: []"
    for assignment in digest["assignments"]:
        yield from _assignment_lines(assignment)


def _assignment_lines(assignment: results.Assignment) -> Iterator[str]:
    yield ""
    if assignment.get("needs_name"):
        yield "  # These entries share no subject. Name the theme, or move them to others."
    yield f"  - theme: {_scalar(assignment['theme'])}"
    yield f"    slug: {_scalar(assignment['slug'] or '')}"
    if assignment.get("parent"):
        yield f"    parent: {_scalar(assignment['parent'])}"
    yield f"    gist: {_scalar(assignment['gist'] or '')}"
    if assignment.get("suggestion"):
        yield f"    # The gist could also mention: {_comment(assignment['suggestion'])}"

    yield "    entries:" if assignment["entries"] else "    entries: []"
    for pick in assignment["entries"]:
        yield _pick_line(pick)


def _pick_line(pick: results.Pick) -> str:
    """All on one line, so that moving the line moves the entry."""
    value = pick["id"]
    if pick.get("tail"):
        value = f"{{id: {value}, tail: true}}"

    advice = []
    if pick.get("uncertain"):
        advice.append("unsure")
    if pick.get("alternatives"):
        advice.append(f"or: {', '.join(pick['alternatives'])}")
    if pick.get("overlaps"):
        advice.append(f"overlaps: {', '.join(pick['overlaps'])}")

    comment = pick["title"]
    if advice:
        comment += f"  ({'; '.join(advice)})"
    if pick.get("excerpt"):
        comment += f"  | {pick['excerpt']}"
    return f"      - {value}  # {_comment(comment)}"


def _scalar(text: str) -> str:
    """Bare where no YAML reader could take it for anything but text."""
    if _PLAIN_SCALAR.fullmatch(text) and text.lower() not in _NOT_TEXT_IN_YAML:
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)


def _comment(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)
