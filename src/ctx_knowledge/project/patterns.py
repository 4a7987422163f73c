"""Surfaces: files, folders and globs, relative to the project's top."""

import re
from fnmatch import fnmatchcase


def normal_path(path: str) -> str:
    return re.sub(r"\A(?:\./)+|/+\Z", "", path.strip().replace("\\", "/")) or "."


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path


def covers(surface: str, path: str) -> bool:
    """Whether `path` is the surface, is inside it, or fits its pattern."""
    if surface in (path, ".") or path.startswith(f"{surface}/"):
        return True
    # Brackets are literal, as they are in many web frameworks' file names.
    pattern = surface.replace("[", "[[]")
    return is_glob(surface) and any(fnmatchcase(path, form) for form in (pattern, pattern.replace("**/", "")))
