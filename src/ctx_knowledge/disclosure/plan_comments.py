"""Reading back what a drafted plan says only in its comments: the page that it is for, and its advice.

`plan_yaml.py` writes these. They move nothing, so a comment that was edited or deleted is no fault.
"""

import re
from pathlib import Path

from ctx_knowledge.disclosure.plan import Assignment, Pick, Plan

# The page's path as a plan in YAML gives it, or as one in JSON does.
_PAGE = re.compile(r"""(?m)^# To apply: ctx disclosure apply (.+) --plan THIS_FILE|"path": "([^"\\]+)",\s*"sizes":""")
_PICK_LINE = re.compile(r"(?m)^ *- (?:\{id: )?(?P<id>[LDC]-\w+)[^#\n]*#(?P<comment>.*)")
_ADVICE = re.compile(
    r"  \((?P<unsure>unsure(?:; )?)?(?:or: (?P<or>[^;)]+)(?:; )?)?(?:overlaps: (?P<overlaps>[^;)]+))?\)"
)
_THEME_LINE = re.compile(r"(?m)^ *slug: (?P<slug>\S+)\s*\n(?:.*\n){1,2} *# The gist could also mention: (?P<words>.*)")


def drafted_pages(text: str) -> list[Path]:
    """The pages that the plans in a text were drafted for, from the folder where that was done."""
    return [Path(in_yaml or in_json) for in_yaml, in_json in _PAGE.findall(_with_line_feeds(text))]


def with_advice(plan: Plan) -> Plan:
    """The plan with the advice that its YAML has in comments. A plan in JSON has that already."""
    text = _with_line_feeds(plan.source.text)
    comments = {line["id"]: line["comment"] for line in _PICK_LINE.finditer(text)}
    suggestions = {line["slug"]: line["words"].strip() for line in _THEME_LINE.finditer(text)}

    def advised(assignment: Assignment) -> Assignment:
        picks = tuple(_advised(pick, comments.get(pick.id, "")) for pick in assignment.entries)
        suggestion = suggestions.get(assignment.slug or "", assignment.suggestion)
        return assignment._replace(entries=picks, suggestion=suggestion)

    return plan._replace(assignments=tuple(map(advised, plan.assignments)))


def _with_line_feeds(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _advised(pick: Pick, comment: str) -> Pick:
    advice = _ADVICE.search(comment)
    if not advice:
        return pick
    return pick._replace(
        uncertain=bool(advice["unsure"]),
        alternatives=_listed(advice["or"]),
        overlaps=_listed(advice["overlaps"]),
    )


def _listed(text: str | None) -> tuple[str, ...]:
    if not text:
        return ()
    return tuple(text.split(", "))
