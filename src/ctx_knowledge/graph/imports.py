"""From what an import says to the files that it means. One that names no file here is a library's."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, cached_property

from ctx_knowledge.graph.classes import folder_of, is_test_module, suffix_of

_SCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts")
_MOST_OF_A_PACKAGE = 4
_GO_LIBRARY = re.compile(
    "archive|compress|container|crypto|database|encoding|go|hash|io|log|math|net|os|path|runtime|sync|testing|text"
)


class Resolver:
    def __init__(self, paths: Collection[str], roots: Collection[str]) -> None:
        self._paths, self._roots = paths, roots
        self._in_folder = cache(self._resolve)
        self._homes_of = cache(self._find_homes)

    def targets(self, path: str, spec: str) -> list[str]:
        suffix = suffix_of(path)
        # A Rust file is a folder to its own modules.
        is_module = suffix == "rs" and path.rpartition("/")[2] not in ("mod.rs", "lib.rs", "main.rs")
        return self._in_folder(path.removesuffix(".rs") if is_module else folder_of(path), suffix, spec)

    def _resolve(self, folder: str, suffix: str, spec: str) -> list[str]:
        if suffix == "go":
            return self._go_package(spec)
        readers = {"py": self._python, "pyi": self._python, "rs": self._rust, "java": self._java}
        candidates = readers.get(suffix, self._script)(folder, spec)
        return next(([path] for path in map(posixpath.normpath, candidates) if path in self._paths), [])

    def _python(self, folder: str, spec: str) -> Iterator[str]:
        name = spec.lstrip(".")
        level, parts = len(spec) - len(name), name.split(".")
        bases = [posixpath.join(folder, *[".."] * (level - 1))] if level else self._homes_of(folder, parts[0])
        for length in range(len(parts), -1 if level else 0, -1):
            for base in bases:
                module = "/".join([base or ".", *parts[:length]])
                yield from (f"{module}.py", f"{module}/__init__.py")

    def _find_homes(self, folder: str, name: str) -> list[str]:
        """Where a file in `folder` could import a top-level name from, the nearest first."""
        above = [place for place in _folders_up(folder) if posixpath.join(place, "__init__.py") not in self._paths]
        return [*(place for place in above if posixpath.join(place, name) in self._modules), *self._package_homes[name]]

    def _script(self, folder: str, spec: str) -> Iterator[str]:
        if spec.startswith("."):
            path = posixpath.join(folder, spec)
            stem = re.sub(r"\.[cm]?jsx?\Z", "", path)
            yield path
            yield from (base + suffix for base in (stem, f"{path}/index") for suffix in _SCRIPT_SUFFIXES)

    def _rust(self, folder: str, spec: str) -> Iterator[str]:
        parts = re.findall(r"\w+", spec.partition("{")[0].partition(" as ")[0])
        while parts and parts[0] in ("crate", "self", "super"):
            crates = (place for place in _folders_up(folder) if place.rpartition("/")[2] == "src")
            folder = {"crate": next(crates, folder), "self": folder, "super": folder_of(folder)}[parts.pop(0)]
        for length in range(len(parts), 0, -1):
            module = posixpath.join(folder, *parts[:length])
            yield from (f"{module}.rs", f"{module}/mod.rs")

    def _java(self, folder: str, spec: str) -> Iterator[str]:
        for name in (spec, spec.rpartition(".")[0]):
            tail = name.replace(".", "/") + ".java"
            yield from (path for path in self._java_files[tail.rpartition("/")[2]] if f"/{path}".endswith(f"/{tail}"))

    def _go_package(self, spec: str) -> list[str]:
        """The longest end of the import path that is a folder here."""
        parts = spec.split("/")
        for start in () if _GO_LIBRARY.fullmatch(parts[0]) else range(1, len(parts)):
            if files := self._go_files.get("/".join(parts[start:])):
                return sorted(files, key=lambda path: (not path.endswith(f"/{parts[-1]}.go"), path))[
                    :_MOST_OF_A_PACKAGE
                ]
        return []

    @cached_property
    def _modules(self) -> set[str]:
        """Every Python file without its suffix, and every folder above one."""
        return {place for path in self._paths if path.endswith(".py") for place in _folders_up(path[:-3])}

    @cached_property
    def _package_homes(self) -> dict[str, list[str]]:
        """For each top-level name, the folders that it could be imported from."""
        homes = defaultdict(list)
        for path in sorted(path for path in self._paths if path.endswith(".py")):
            package = folder_of(path)
            if path.endswith("/__init__.py") and posixpath.join(folder_of(package), "__init__.py") not in self._paths:
                homes[package.rpartition("/")[2]].append(folder_of(package))
            for root in (root for root in self._roots if path.startswith(f"{root}/")):
                name = path[len(root) + 1 :].partition("/")[0].removesuffix(".py")
                if root not in homes[name] and f"{root}/__init__.py" not in self._paths:
                    homes[name].append(root)
        return homes

    @cached_property
    def _java_files(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for path in sorted(path for path in self._paths if path.endswith(".java")):
            files[path.rpartition("/")[2]].append(path)
        return files

    @cached_property
    def _go_files(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for path in (path for path in self._paths if path.endswith(".go") and not is_test_module(path)):
            files[folder_of(path)].append(path)
        return files


def _folders_up(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = folder_of(folder)
    yield ""
