"""What ties an entry to the code and to the work: surfaces, tags, provenance, and paths that it mentions."""

import re
from fnmatch import fnmatchcase

from ctx_knowledge.knowledge.entry import Entry

_CODE_SPAN = re.compile(r"(?<!`)`([^`\s]{3,200})`(?!`)")
_PATH = re.compile(r"[\w.@+-]+(?:/[\w.@+\[\]-]+)*/?")
_EXTENSION = re.compile(r"\w\.[a-z][a-z0-9]{0,5}\Z|\A\.\w+\Z|[a-z]file\Z")


def surfaces_of(entry: Entry) -> list[str]:
    return [normal_path(value) for value in entry.values("Surface")]


def tags_of(entry: Entry) -> list[str]:
    return [normal_tag(value) for value in entry.values("Tags")]


def mentions_in(text: str) -> list[str]:
    """What looks like a path in backticks. Whether it is one is for the file system to say."""
    spans = (re.sub(r":\d[\d:-]*\Z", "", span).removeprefix("./") for span in _CODE_SPAN.findall(text))
    paths = (span for span in spans if _PATH.fullmatch(span) and ("/" in span or _EXTENSION.search(span)))
    return list(dict.fromkeys(path.rstrip("/") for path in paths if ".." not in path))


def normal_path(path: str) -> str:
    return re.sub(r"\A(?:\./)+|/+\Z", "", path.strip().replace("\\", "/")) or "."


def normal_tag(tag: str) -> str:
    return " ".join(tag.lstrip("#").casefold().split())


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path


def covers(surface: str, path: str) -> bool:
    """Whether `path` is the surface, is inside it, or fits its pattern."""
    if surface in (path, ".") or path.startswith(f"{surface}/"):
        return True
    # Brackets are literal, as they are in many web frameworks' file names.
    pattern = surface.replace("[", "[[]")
    return is_glob(surface) and any(fnmatchcase(path, form) for form in (pattern, pattern.replace("**/", "")))


def meets(first: str, second: str) -> bool:
    """Whether two surfaces can name the same file. A pattern reaches into the folder that it starts with."""
    if covers(first, second) or covers(second, first):
        return True
    for pattern, other in ((first, second), (second, first)):
        folder, deep, _ = pattern.partition("**")
        if deep and other.startswith(folder) and not _EXTENSION.search(other):
            return True
    return False
