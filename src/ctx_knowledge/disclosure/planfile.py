"""Plans as JSON or YAML text."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from zlib import crc32

from ctx_knowledge.disclosure.plan import Assignment, Pick, Plan
from ctx_knowledge.knowledge.kinds import Kind, kind_called
from ctx_knowledge.project.documents import parse_documents
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import encode

_KEYS = {
    "plan": (
        "kind",
        "assignments",
        "path",
        "held",
        "sizes",
        "applied",
        "moved",
        "themes",
        "notes",
        "changed",
        "relinked",
    ),
    "assignment": ("theme", "slug", "gist", "entries", "parent", "suggestion"),
    "entry": ("id", "timestamp", "title", "tail", "line", "alternatives", "uncertain"),
}
_GUIDE = """\
# A digest plan. Nothing has moved yet.
#
# Move an entry by moving its line, or delete the line to leave it staged.
# Rename a new theme freely; delete its `slug` to have one made from the name.
# A gist is one line that tells a reader when to open the theme.
"""
_SEAL = b"\n# Drafted as "
_CUT_SHORT = re.compile(r"""(?im)^[ -]*(?:gist|theme|title): +[^"'\s#][^#\n]* #\S""")
# What YAML refuses, or takes for a line break.
_UNPRINTABLE = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"


def read_plan(text: str, path: Path, kind: Kind) -> Plan:
    """The plan for `kind`. A file may hold one for each root."""
    source = Plan(None, (), path, text)
    documents = parse_documents(text, path)
    if found := _CUT_SHORT.search(text):
        raise source.refusal(found[0], "YAML would drop this line from its ` #` on", "put the text in quotes")
    if len(documents) == 1 and isinstance(documents[0], dict) and "plans" in documents[0]:
        documents = _list(documents[0], "plans", source)
    if not documents:
        raise source.refusal("", "the plan is empty", "draft one with `ctx digest FILE --out PLAN`")
    plans = [_plan(document, source) for document in documents]
    fitting = [plan for plan in plans if plan.kind in (kind, None)]
    if not fitting:
        kinds = " and ".join(plan.kind.plural for plan in plans if plan.kind)
        raise source.refusal("kind", f"this plan is for {kinds}, not {kind.plural}", "apply it to that root")
    return fitting[0]._replace(assignments=tuple(item for plan in fitting for item in plan.assignments))


def plans_as_yaml(plans: Iterable[tuple[str, Plan]]) -> str:
    """One document a plan, each given with the page that it applies to."""
    return _GUIDE + "\n---\n".join("\n".join(_plan_lines(page, plan)) + "\n" for page, plan in plans)


def save_plans(path: Path, text: str, *, replace: bool) -> None:
    """Write a plan file. Its last line vouches for the rest, so that only an untouched draft is replaced unasked."""
    if path.suffix.lower() in (".md", ".markdown") or path.resolve().suffix.lower() == ".md":
        raise CtxError("a plan is YAML, not Markdown", "give it a name such as plan.yaml", path)
    old = path.read_bytes() if path.is_file() else b""
    if old and not replace and _sealed(old.rpartition(_SEAL)[0]) != old:
        raise CtxError("this file is not an untouched draft", "choose another name, or add --force", path)
    path.write_bytes(_sealed(encode(text, path)))


def _sealed(draft: bytes) -> bytes:
    return b"%b%b%08x\n" % (draft, _SEAL, crc32(draft))


def _plan(document: object, source: Plan) -> Plan:
    fields = _fields(document, "plan", source)
    name = _text(fields, "kind", source)
    if name and not kind_called(name):
        raise source.refusal(name, f'"{name}" is not a kind', "use learning, decision or convention")
    assignments = tuple(_assignment(item, source) for item in _list(fields, "assignments", source))
    return source._replace(kind=kind_called(name or ""), assignments=assignments)


def _assignment(item: object, source: Plan) -> Assignment:
    fields = _fields(item, "assignment", source)
    theme, slug, gist, parent = (_text(fields, key, source) for key in ("theme", "slug", "gist", "parent"))
    picks = tuple(_pick(entry, source) for entry in _list(fields, "entries", source))
    return Assignment(theme or "", slug, gist, picks, parent or "")


def _pick(item: object, source: Plan) -> Pick:
    if isinstance(item, str):
        return Pick(item.strip())
    fields = _fields(item, "entry", source)
    id, timestamp, title = (_text(fields, key, source) for key in ("id", "timestamp", "title"))
    return Pick(id or "", timestamp, title, str(fields.get("tail")).lower() in ("true", "yes"))


def _fields(item: object, what: str, source: Plan) -> dict[str, object]:
    shape = "an id, or a `timestamp` and `title`" if what == "entry" else "`" + "`, `".join(_KEYS[what][:2]) + "`"
    if not isinstance(item, dict):
        about = item if isinstance(item, str) else ""
        raise source.refusal(about, f"this {what} is not a set of `key: value` lines", f"give it {shape}")
    for key in item:
        if key not in _KEYS[what]:
            remedy = "put a title that holds `: ` in quotes" if what == "entry" else "check its spelling"
            raise source.refusal(key, f"`{key}` is not a key of this {what}", remedy)
    return item


def _text(fields: dict[str, object], key: str, source: Plan) -> str | None:
    value = fields.get(key)
    if value is not None and not isinstance(value, str):
        raise source.refusal(key, f"`{key}` is not text", "put it in quotes")
    return value and value.strip()


def _list(fields: dict[str, Any], key: str, source: Plan) -> list[object]:
    value = fields.get(key) or []
    if not isinstance(value, list):
        raise source.refusal(key, f"`{key}` is not a list", "start each of its lines with `- `")
    return [item for item in value if item is not None]


def _plan_lines(page: str, plan: Plan) -> Iterator[str]:
    yield f"#\n# To apply: ctx disclosure apply {_comment(page)} --plan THIS_FILE\n"
    yield f"kind: {plan.kind.name if plan.kind else ''}"
    yield "assignments:" if plan.assignments else "assignments: []"
    for assignment in plan.assignments:
        yield f"\n  - theme: {_scalar(assignment.theme)}"
        yield f"    slug: {_scalar(assignment.slug or '')}"
        if assignment.parent:
            yield f"    parent: {_scalar(assignment.parent)}"
        yield f"    gist: {_scalar(assignment.gist or '')}"
        if assignment.suggestion:
            yield f"    # The gist could also mention: {_comment(assignment.suggestion)}"
        yield "    entries:" if assignment.entries else "    entries: []"
        for pick in assignment.entries:
            name = f"{{id: {pick.id}, tail: true}}" if pick.tail else pick.id
            others = f" or: {', '.join(pick.alternatives)}" if pick.alternatives else ""
            doubt = f"  (unsure{';' * bool(others)}{others})" if pick.uncertain else others and f"  ({others[1:]})"
            yield f"      - {name}  # {_comment(f'{pick.title}{doubt}')}"


def _scalar(text: str) -> str:
    """Bare where no YAML reader could take it for anything but text."""
    plain = re.fullmatch(r"[^\W\d_][\w ,;()/'+.-]*(?<! )", text)
    if plain and text.lower() not in ("y", "n", "yes", "no", "on", "off", "true", "false", "null"):
        return text
    return re.sub(_UNPRINTABLE, lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def _comment(text: str) -> str:
    return re.sub(_UNPRINTABLE, " ", text)
