"""The three kinds of knowledge."""

from typing import NamedTuple

from ctx_knowledge.project.errors import CtxError


class Kind(NamedTuple):
    name: str
    id_prefix: str
    threshold_key: str
    required_parts: tuple[str, ...]

    @property
    def plural(self) -> str:
        return f"{self.name}s"

    @property
    def file_name(self) -> str:
        return f"{self.plural.upper()}.md"


LEARNING = Kind("learning", "L", "entry_count_learnings", ("context", "lesson", "application"))
DECISION = Kind("decision", "D", "entry_count_decisions", ("context", "rationale", "consequence"))
CONVENTION = Kind("convention", "C", "convention_section_count", ())
KINDS = (LEARNING, DECISION, CONVENTION)


def kind_called(name: str) -> Kind | None:
    """The kind that `learning`, `Learnings` or `LEARNINGS.md` names."""
    singular = name.strip().lower().removesuffix(".md").removesuffix("s")
    return next((kind for kind in KINDS if kind.name == singular), None)


def kind_named(name: str) -> Kind:
    if kind := kind_called(name):
        return kind
    raise CtxError(f'"{name}" is not a kind', "use learning, decision or convention")
