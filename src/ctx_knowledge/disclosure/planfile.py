"""Reading a plan from JSON or YAML text, and saving a draft of one."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from zlib import crc32

from ctx_knowledge.disclosure.plan import Assignment, Pick, Plan
from ctx_knowledge.knowledge.kinds import Kind, kind_called
from ctx_knowledge.project.documents import Document, Fields, as_switch
from ctx_knowledge.project.encoding import MAX_BYTES, encode
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.options import option
from ctx_knowledge.project.trust import require_trusted
from ctx_knowledge.project.whole_files import replace_file
from ctx_knowledge.results import themes as results

# Whatever `ctx digest --json` prints is a plan, and so are the entries that `ctx disclosure inspect` lists.
_PLAN_KEYS = results.AppliedDigest.__annotations__.keys()
_ASSIGNMENT_KEYS = results.Assignment.__annotations__.keys()
_PICK_KEYS = {*results.Pick.__annotations__, "line"}

# What comes before the checksum on a draft's last line.
_SEAL = b"\n# Drafted as "
# An unquoted value with ` #` in it, which YAML takes for the start of a comment.
_CUT_SHORT = re.compile(r"""(?im)^[ -]*(?:gist|theme|title): +[^"'\s#][^#\n]* #\S""")


class PlanFile:
    """The plans in one text, which may hold one for each root."""

    def __init__(self, plan: str | Mapping[str, object], path: Path) -> None:
        if not isinstance(plan, str):
            plan = _as_json_text(plan, path)
        self._source = Document(plan, path)
        self._plans = [self._plan(value) for value in self._values()]

    @property
    def stated_kind(self) -> Kind | None:
        """The kind that the first plan says it is for."""
        kind, _ = self._plans[0]
        return kind

    @property
    def stated_kinds(self) -> list[Kind]:
        """Each kind that some plan says it is for."""
        return list(dict.fromkeys(kind for kind, _ in self._plans if kind))

    @property
    def text(self) -> str:
        return self._source.text

    def plan_for(self, kind: Kind) -> Plan:
        """The plans for `kind`, and those that state no kind, as one."""
        other_kinds = []
        assignments: list[Assignment] = []
        for stated, its_assignments in self._plans:
            if stated and stated != kind:
                other_kinds.append(stated.plural)
            else:
                assignments += its_assignments
        if len(other_kinds) == len(self._plans):
            message = f"this plan is for {' and '.join(other_kinds)}, not {kind.plural}"
            raise self._source.refusal("kind", message, "apply it to that root")
        return Plan(tuple(assignments), self._source)

    def _values(self) -> list[object]:
        """Each plan in the text, as plain data."""
        source = self._source
        values = source.values()
        cut_short = _CUT_SHORT.search(source.text)
        if cut_short:
            raise source.refusal(cut_short[0], "YAML would drop this line from its ` #` on", "put the text in quotes")

        # For several roots, `ctx digest --json` prints one object with a list of plans.
        if len(values) == 1 and isinstance(values[0], dict) and "plans" in values[0]:
            values = source.list_of(values[0], "plans")
        if not values:
            raise source.refusal("", "the plan is empty", "draft one with `ctx digest FILE --out PLAN`")
        return values

    def _plan(self, value: object) -> tuple[Kind | None, list[Assignment]]:
        fields = self._source.fields(value, "plan", _PLAN_KEYS, hint="give it `kind` and `assignments`")
        name = self._text(fields, "kind") or ""
        kind = kind_called(name)
        if name and kind is None:
            raise self._source.refusal(name, f'"{name}" is not a kind', "use learning, decision or convention")
        return kind, [self._assignment(item) for item in self._source.list_of(fields, "assignments")]

    def _assignment(self, value: object) -> Assignment:
        hint = "give it `theme`, `gist` and `entries`, and if need be `slug` and `parent`"
        fields = self._source.fields(value, "assignment", _ASSIGNMENT_KEYS, hint=hint)
        return Assignment(
            theme=self._text(fields, "theme") or "",
            slug=self._text(fields, "slug"),
            gist=self._text(fields, "gist"),
            entries=tuple(self._pick(item) for item in self._source.list_of(fields, "entries")),
            parent=self._text(fields, "parent") or "",
            suggestion=str(fields.get("suggestion") or ""),
        )

    def _pick(self, value: object) -> Pick:
        if isinstance(value, str):
            return Pick(id=value.strip())
        hint = "give an id, or a `timestamp` and `title`, and put a title that holds `: ` in quotes"
        fields = self._source.fields(value, "entry", _PICK_KEYS, hint=hint)
        return Pick(
            id=self._text(fields, "id") or "",
            timestamp=self._text(fields, "timestamp"),
            title=self._text(fields, "title"),
            tail=bool(self._source.switch_of(fields, "tail")),
            excerpt=str(fields.get("excerpt") or ""),
            alternatives=_advice(fields, "alternatives"),
            uncertain=bool(as_switch(fields.get("uncertain"))),
            overlaps=_advice(fields, "overlaps"),
        )

    def _text(self, fields: Fields, key: str) -> str | None:
        text = self._source.text_of(fields, key)
        if text is None:
            return None
        return text.strip()


def _as_json_text(plan: object, path: Path) -> str:
    """A dictionary is read as its JSON would be, so that both get the same checks."""
    try:
        return json.dumps(plan)
    except (TypeError, ValueError, RecursionError) as error:
        raise CtxError(f"the plan is not plain data: {error}", "use only text, lists and dictionaries", path) from None


def _advice(fields: Fields, key: str) -> tuple[str, ...]:
    """A list that moves nothing, so a fault in it is no reason to refuse the plan."""
    value = fields.get(key)
    if not isinstance(value, list):
        return ()
    return tuple(str(item) for item in value)


def save_draft(path: Path, text: str, *, replace: bool) -> None:
    """Write a plan file. Its last line is a checksum, so that only an untouched draft is replaced unasked."""
    require_trusted(path)
    suffixes = {path.suffix.lower(), path.resolve().suffix.lower()}
    if suffixes & {".md", ".markdown"}:
        raise CtxError("a plan is YAML, not Markdown", "give it a name such as plan.yaml", path)
    if path.is_file() and not replace and not _is_empty_or_untouched(path):
        raise CtxError("this file is not an untouched draft", f"choose another name, or add {option('force')}", path)
    replace_file(path, _sealed(encode(text, path)))


def _is_empty_or_untouched(path: Path) -> bool:
    with path.open("rb") as file:
        saved = file.read(2 * MAX_BYTES)
    draft, _, _ = saved.rpartition(_SEAL)
    return saved in (b"", _sealed(draft))


def _sealed(draft: bytes) -> bytes:
    """The draft with its checksum as a last line."""
    return b"%b%b%08x\n" % (draft, _SEAL, crc32(draft))
