"""What a check learned of each file, kept in the cache as JSON so that an unchanged file is not read again."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from ctx_knowledge.knowledge import findings
from ctx_knowledge.project.cache import cache_in, cache_path
from ctx_knowledge.project.stamps import stamp_of

Row = TypeVar("Row")


class Memo(Generic[Row]):
    """One row for each path. `make_row` takes a stored row's values. The rows hold only for the same `settings`."""

    def __init__(self, top: Path, name: str, make_row: Callable[..., Row], settings: object = None) -> None:
        self._top = top
        self._name = name
        self._make_row = make_row
        # The stamp changes whenever ctx is installed again, which may bring new checks.
        self._version = ascii([stamp_of(findings.__file__), settings])

    def load(self) -> dict[str, Row]:
        """There are no rows if the file is damaged, or is of another version."""
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            stored = json.loads((cache_path(self._top) / self._name).read_bytes())[self._version]
            return {path: self._make_row(*values) for path, values in stored.items()}
        return {}

    def save(self, rows: Mapping[str, Row]) -> None:
        """The write need not be atomic, since half a file reads as none."""
        with suppress(OSError):
            (cache_in(self._top) / self._name).write_text(json.dumps({self._version: rows}), encoding="ascii")
