"""What is read out of one source file."""

from dataclasses import dataclass, field


@dataclass
class Facts:
    """A symbol is a name, a kind and a line. The kind `call` is a use of the name, and any other defines it."""

    symbols: list[tuple[str, str, int]] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)
    scope: list[str] = field(default_factory=list)
    has_errors: bool = False
