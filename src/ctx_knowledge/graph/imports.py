"""Finding the files that an import statement means. An import that names no file here is taken for a library's."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from ctx_knowledge.graph.classes import folder_of, is_test_module, name_of, suffix_of, upwards

_SCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts")
_RUST_FOLDER_FILES = ("mod.rs", "lib.rs", "main.rs")
# Go imports a whole package. A few of its files stand for it, so that a large one does not swamp an answer.
_MOST_OF_A_PACKAGE = 4
# Folders of Go's own library, whose subfolders (`net/http`) a project may well have too.
_GO_LIBRARY = re.compile(
    "archive|compress|container|crypto|database|encoding|go|hash|io|log|math|net|os|path|runtime|sync|testing|text"
)


class Resolver:
    """Finds imported files among `paths`. A `spec` is an import as it was written, such as `..a.b` or `./b.js`."""

    def __init__(self, paths: Iterable[str], roots: Iterable[str]) -> None:
        self._paths = set(paths)
        self._roots = set(roots)
        self._resolve_once = cache(self._resolve)
        self._import_folders = cache(self._find_import_folders)

    def targets(self, path: str, spec: str) -> list[str]:
        """The files that `path` means by `spec`."""
        suffix = suffix_of(path)
        folder = folder_of(path)
        if suffix == "rs" and name_of(path) not in _RUST_FOLDER_FILES:
            folder = path.removesuffix(".rs")  # A Rust file is a folder to its own modules.
        return self._resolve_once(folder, suffix, spec)

    def _resolve(self, folder: str, suffix: str, spec: str) -> list[str]:
        if suffix == "go":
            return self._go_package(spec)
        if suffix in ("py", "pyi"):
            candidates = self._python_candidates(folder, spec)
        elif suffix == "rs":
            candidates = _rust_candidates(folder, spec)
        elif suffix == "java":
            candidates = self._java_candidates(spec)
        else:
            candidates = _script_candidates(folder, spec)
        for candidate in candidates:
            path = posixpath.normpath(candidate)
            if path in self._paths:
                return [path]
        return []

    def _python_candidates(self, folder: str, spec: str) -> Iterator[str]:
        """The longest module path comes first: `a.b` is the module `a/b.py` before it is a name in `a.py`."""
        name = spec.lstrip(".")
        dots = len(spec) - len(name)
        parts = name.split(".")
        module_paths = [parts[:length] for length in range(len(parts), 0, -1)]
        if dots:
            steps_up = [".."] * (dots - 1)
            bases = [posixpath.join(folder, *steps_up)]
            module_paths.append([])  # A name in the package's own `__init__.py`.
        else:
            bases = self._import_folders(folder, parts[0])

        for module_path in module_paths:
            for base in bases:
                module = "/".join([base or ".", *module_path])
                yield f"{module}.py"
                yield f"{module}/__init__.py"

    def _find_import_folders(self, folder: str, name: str) -> list[str]:
        """Where a file in `folder` could import a top-level name from, the nearest first."""
        above = [place for place in upwards(folder) if not self._is_package(place)]
        folders = [place for place in above if posixpath.join(place, name) in self._python_modules]
        return folders + list(self._project_wide_folders[name])

    def _is_package(self, folder: str) -> bool:
        return posixpath.join(folder, "__init__.py") in self._paths

    @cached_property
    def _python_modules(self) -> set[str]:
        """Every Python file without its suffix, and every folder above one."""
        modules = set()
        for path in self._ending_in(".py"):
            modules.update(upwards(path.removesuffix(".py")))
        return modules

    @cached_property
    def _project_wide_folders(self) -> dict[str, dict[str, None]]:
        """For each top-level name, the folders from which any file could import it, as an ordered set.

        Those are the folder above an outermost package, and a source root that is no package itself.
        """
        folders: dict[str, dict[str, None]] = defaultdict(dict)
        for path in self._ending_in(".py"):
            folder = folder_of(path)
            if path.endswith("/__init__.py") and not self._is_package(folder_of(folder)):
                folders[name_of(folder)][folder_of(folder)] = None
            for place in upwards(path.removesuffix(".py")):
                parent = folder_of(place)
                if parent in self._roots and not self._is_package(parent):
                    folders[name_of(place)][parent] = None
        return folders

    def _java_candidates(self, spec: str) -> Iterator[str]:
        """`a.B.c` is the class `a/B/c.java`, or a member of `a/B.java`."""
        for name in (spec, spec.rpartition(".")[0]):
            tail = name.replace(".", "/") + ".java"
            if tail in self._java_files:
                yield self._java_files[tail]

    @cached_property
    def _java_files(self) -> dict[str, str]:
        """Java files by each end of their path: `a/b/C.java` is also found as `b/C.java` and `C.java`."""
        files: dict[str, str] = {}
        for path in self._ending_in(".java"):
            parts = path.split("/")
            for start in range(len(parts)):
                files.setdefault("/".join(parts[start:]), path)
        return files

    def _go_package(self, spec: str) -> list[str]:
        """A few files of the imported package, the one named after it first.

        The package is the longest end of the import path that is a folder here.
        """
        parts = spec.split("/")
        if _GO_LIBRARY.fullmatch(parts[0]):
            return []
        for start in range(1, len(parts)):
            files = self._go_files.get("/".join(parts[start:]))
            if files:
                ranked = sorted(files, key=lambda path: name_of(path) != f"{parts[-1]}.go")
                return ranked[:_MOST_OF_A_PACKAGE]
        return []

    @cached_property
    def _go_files(self) -> dict[str, list[str]]:
        """The files of each Go package, without its tests."""
        files = defaultdict(list)
        for path in self._ending_in(".go"):
            if not is_test_module(path):
                files[folder_of(path)].append(path)
        return files

    def _ending_in(self, suffix: str) -> list[str]:
        return sorted(path for path in self._paths if path.endswith(suffix))


def _script_candidates(folder: str, spec: str) -> Iterator[str]:
    """For JavaScript and TypeScript, where `./b.js` may mean `b.ts` and `./b` may mean `b/index.js`."""
    if not spec.startswith("."):
        return
    path = posixpath.join(folder, spec)
    yield path
    stem = re.sub(r"\.[cm]?jsx?\Z", "", path)
    for base in (stem, f"{path}/index"):
        for suffix in _SCRIPT_SUFFIXES:
            yield base + suffix


def _rust_candidates(folder: str, spec: str) -> Iterator[str]:
    """The longest module path comes first, since the last parts of a `use` may be names inside a module."""
    module_path = spec.partition("{")[0].partition(" as ")[0]
    parts = re.findall(r"\w+", module_path)
    while parts and parts[0] in ("crate", "self", "super"):
        keyword = parts.pop(0)
        if keyword == "crate":
            folder = _crate_root(folder)
        elif keyword == "super":
            folder = folder_of(folder)

    for length in range(len(parts), 0, -1):
        module = posixpath.join(folder, *parts[:length])
        yield f"{module}.rs"
        yield f"{module}/mod.rs"


def _crate_root(folder: str) -> str:
    for place in upwards(folder):
        if name_of(place) == "src":
            return place
    return folder
