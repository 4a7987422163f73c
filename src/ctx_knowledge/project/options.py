"""The name of a request's field, in the words of the front end that is in use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Spelling = Callable[[str], str]


def as_flag(name: str) -> str:
    """`json_file` as `--json-file`."""
    return "--" + name.replace("_", "-")


_spelling: ContextVar[Spelling] = ContextVar("spelling", default=as_flag)


def option(name: str) -> str:
    """What to call a field in a message. `name` is its flag without the dashes: `from`, `surface`, `dry_run`."""
    return _spelling.get()(name)


@contextmanager
def options_spelt(spelling: Spelling) -> Iterator[None]:
    """Have messages name fields as `spelling` does, for a front end that has no flags."""
    token = _spelling.set(spelling)
    try:
        yield
    finally:
        _spelling.reset(token)
