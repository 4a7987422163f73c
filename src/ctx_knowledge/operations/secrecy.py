"""Refusing a request that would store a secret."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.options import option
from ctx_knowledge.project.secrets import secrets_in

# These fields name what is stored already, perhaps by a title that has the secret which is to go.
_LOOKUPS = ("id", "theme", "into", "before", "replaces", "supersedes", "consolidates")


class Storing(Protocol):
    """A request whose text is written to a file."""

    @property
    def allow_secret(self) -> bool: ...


def refuse_secrets(request: Storing, *, stored: str = "") -> None:
    """Refuse a secret in any field of a request, unless it is allowed or is in the `stored` text already."""
    if request.allow_secret:
        return
    for name, text in _texts_in(vars(request)):
        refuse_secret_in(text, f"the {name}", stored=stored)


def refuse_secret_in(text: str, what: str, *, stored: str = "", path: Path | None = None, line: int = 0) -> None:
    """Refuse a text that has a secret. The refusal calls the text `what`, and never quotes it."""
    for start, end, sort in secrets_in(text):
        if text[start:end] not in stored:
            remedy = f"say where it is kept instead, or give {option('allow_secret')} if it is no secret"
            raise CtxError(f"secret: {what} holds what looks like {sort}", remedy, path, line)


def _texts_in(fields: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    for name, value in fields.items():
        if name in _LOOKUPS:
            continue
        if isinstance(value, str):
            yield name, value
        elif isinstance(value, Mapping):
            yield from _texts_in(value)
        elif isinstance(value, Sequence):
            yield name, "\n".join(map(str, value))
