"""Progress of long work. The core only counts; whoever runs it decides whether that is shown."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
# Called with what is being done, how much of it is done, and how much there is.
reporter: ContextVar[Callable[[str, int, int], None]] = ContextVar("reporter", default=lambda *_: None)


def tracked(items: Iterable[Item], total: int, doing: str) -> Iterator[Item]:
    """Give each item, and report the progress after it. `doing` is a label such as "Reading files"."""
    report = reporter.get()
    for done, item in enumerate(items, 1):
        yield item
        report(doing, done, total)
