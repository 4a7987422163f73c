"""Surfaces: files, folders and globs, relative to the project's top."""

import re
from fnmatch import fnmatchcase


def normal_path(path: str) -> str:
    """With forward slashes, and without `./` before it or `/` after. The top is `.`."""
    trimmed = re.sub(r"\A(?:\./)+|/+\Z", "", path.strip().replace("\\", "/"))
    return trimmed or "."


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path


def may_meet(first: str, second: str) -> bool:
    """A quick test that most unrelated surfaces fail: two that have a file in common begin alike."""
    one, other = _opening(first), _opening(second)
    return "." in (first, second) or one.startswith(other) or other.startswith(one)


def _opening(surface: str) -> str:
    return surface.partition("*")[0].partition("?")[0]


def covers(surface: str, path: str) -> bool:
    """Whether `path` is the surface, is inside it, or fits its pattern."""
    if surface in (path, ".") or path.startswith(f"{surface}/"):
        return True
    if not is_glob(surface):
        return False
    # Compiling a pattern is slow, and a hook has many to try. Most fail on how they begin or end.
    ending = surface.rpartition("*")[2].rpartition("?")[2].removeprefix("/")
    if not path.startswith(_opening(surface)) or not path.endswith(ending):
        return False
    # Brackets are literal, as they are in many web frameworks' file names.
    pattern = surface.replace("[", "[[]")
    return fnmatchcase(path, pattern) or fnmatchcase(path, pattern.replace("**/", ""))
