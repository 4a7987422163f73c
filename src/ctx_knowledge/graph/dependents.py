"""What depends on a file: by importing it, by being compiled with it, or by having it run first."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ctx_knowledge.graph.classes import class_of, folder_of, is_test_module, name_of
from ctx_knowledge.graph.reading import Graph

# Python and pytest run these before any file in their folder or beneath it.
_RUN_FIRST = ("conftest.py", "__init__.py")


class Dependent(NamedTuple):
    """`path` depends on `used`, which is a file that the walk started from or an earlier dependent.

    `shared` is the first file on the way that many files share without choosing to, such as `conftest.py`. It is
    empty if there is a way round all of those.
    """

    path: str
    used: str
    shared: str


class Dependents:
    """One walk from some files to all that depends on them."""

    def __init__(self, graph: Graph, starts: Iterable[str]) -> None:
        self._graph = graph
        self._starts = dict.fromkeys(starts)
        self._direct: deque[Dependent] = deque()
        self._by_shared: deque[Dependent] = deque()
        # What depends on one file of a Go package depends on them all, so each is looked at once.
        self._go_packages: set[str] = set()
        self._go_test_packages: set[str] = set()
        # After the walk: for each dependent, all the files that it was reached from.
        self.reached_from: dict[str, list[str]] = defaultdict(list)

    def walk(self) -> Iterator[Dependent]:
        """Each dependent once, nearest first. Those that are reached only through a shared file come last."""
        seen = set(self._starts)
        for path in self._starts:
            self._queue_users_of(path, shared="")
        while self._direct or self._by_shared:
            queue = self._direct or self._by_shared
            dependent = queue.popleft()
            self.reached_from[dependent.path].append(dependent.used)
            if dependent.path not in seen:
                seen.add(dependent.path)
                self._queue_users_of(dependent.path, dependent.shared)
                yield dependent

    def _queue_users_of(self, path: str, shared: str) -> None:
        """Queue what depends directly on `path`. `shared` is the first shared file on the way there, if any."""
        if not shared and self._is_shared_helper(path):
            shared = path

        queue = self._by_shared if shared else self._direct
        for user in self._importers(path):
            queue.append(Dependent(user, used=path, shared=shared))

        for user in self._run_with(path):
            self._by_shared.append(Dependent(user, used=path, shared=shared or path))

    def _is_shared_helper(self, path: str) -> bool:
        """A helper that the walk starts from is what was asked about, so its importers count as direct."""
        return path not in self._starts and _is_test_helper(path)

    def _importers(self, path: str) -> list[str]:
        """The files that import this one. In Go, the tests of its package and the files that import that."""
        if not path.endswith(".go"):
            return self._graph.sources_of(path, "inferred_import")
        folder = folder_of(path)
        if is_test_module(path) or folder in self._go_packages:
            return []
        self._go_packages.add(folder)
        importers = self._graph.column(
            "SELECT DISTINCT source FROM artifacts JOIN edges ON target = path"
            " WHERE folder = ? AND path GLOB '*.go' AND layer = 'inferred_import' ORDER BY source",
            folder,
        )
        return self._go_tests_in(folder) + importers

    def _run_with(self, path: str) -> list[str]:
        """The files that never run without this one, though they do not name it."""
        folder = folder_of(path)
        if name_of(path) in _RUN_FIRST:
            beneath = self._graph.paths.under(folder or ".")
            return [other for other in beneath if other.endswith(".py")]
        if path.endswith("_test.go") and folder not in self._go_test_packages:
            self._go_test_packages.add(folder)
            return self._go_tests_in(folder)
        return []

    def _go_tests_in(self, folder: str) -> list[str]:
        return self._graph.column("SELECT path FROM artifacts WHERE folder = ? AND path GLOB '*_test.go'", folder)


def _is_test_helper(path: str) -> bool:
    """Whether this is code for tests to share, such as `conftest.py` or `tests/support.py`."""
    return not is_test_module(path) and class_of(path) == "test"
