"""What a repository may reach outside itself."""

from typing import TypedDict


class TrustedPath(TypedDict):
    """`through` is the tracked link or `.ctxrc` that leads to `path`, where that is known."""

    path: str
    through: str | None


class Trusted(TypedDict):
    """`changed` has the paths that were added, or with `remove` taken away."""

    repository: str
    configuration: str
    changed: list[TrustedPath]
    trusted: list[str]
    warnings: list[str]
