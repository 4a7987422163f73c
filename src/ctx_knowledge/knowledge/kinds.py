"""The three kinds of knowledge."""

from typing import NamedTuple

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.settings import USUAL_PARTS
from ctx_knowledge.results.kinds import KindName


class Kind(NamedTuple):
    """`threshold_key` is the setting that says how many staged entries are worth digesting."""

    name: KindName
    id_prefix: str
    threshold_key: str
    required_parts: tuple[str, ...]

    @property
    def plural(self) -> str:
        return f"{self.name}s"

    @property
    def file_name(self) -> str:
        return f"{self.plural.upper()}.md"


LEARNING = Kind("learning", "L", "entry_count_learnings", USUAL_PARTS["learning"])
DECISION = Kind("decision", "D", "entry_count_decisions", USUAL_PARTS["decision"])
CONVENTION = Kind("convention", "C", "convention_section_count", ())
KINDS = (LEARNING, DECISION, CONVENTION)


def kinds_or_all(kind: Kind | None) -> tuple[Kind, ...]:
    """The kinds that a filter lets through."""
    if kind is None:
        return KINDS
    return (kind,)


def kind_called(name: str) -> Kind | None:
    """The kind that `learning`, `Learnings` or `LEARNINGS.md` names, if any."""
    singular = name.strip().lower().removesuffix(".md").removesuffix("s")
    for kind in KINDS:
        if kind.name == singular:
            return kind
    return None


def kind_named(name: str) -> Kind:
    """The kind that `name` names. Unlike `kind_called`, this refuses any other name."""
    kind = kind_called(name)
    if kind is None:
        raise CtxError(f'"{name}" is not a kind', "use learning, decision or convention")
    return kind
