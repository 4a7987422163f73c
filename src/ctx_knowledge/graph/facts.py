"""What is read out of one source file."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Symbol(NamedTuple):
    """The kind `call` is a use of the name. Any other kind defines it."""

    name: str
    kind: str
    line: int


@dataclass
class Facts:
    """`imports` are as the file spells them. `scope` holds the surfaces of a test's `CROSSCUTTING_SCOPE`."""

    symbols: list[Symbol] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)
    scope: list[str] = field(default_factory=list)
    has_errors: bool = False
