"""Paths in prose, whether or not they are in backticks."""

import re

_ADDRESS = r"\b[a-z]{2,10}://\S+"
_RUN = r"[\w.@+\[\]/\\-]{3,}"
_FILE_NAME = r"[\w.@+\[\]-]*[\w\]]{2}\.[a-z][a-z0-9]{0,5}|\.[a-z][\w.-]{2,}|[A-Z][a-z]+file"
_LONGEST_PATH = 200


def paths_in(text: str) -> list[str]:
    """What looks like a path or a file's name. Whether it is one is for the project's files to say."""
    # Leaving out plain words first is much quicker than any pattern.
    words = [word for word in text.split() if not word.isalpha() or word.endswith("file")]
    paths = []
    for run in re.findall(_RUN, re.sub(_ADDRESS, " ", " ".join(words))):
        if len(run) > _LONGEST_PATH:
            continue
        path = _trimmed(run)
        if _looks_like_path(path):
            paths.append(path)
    return list(dict.fromkeys(paths))


def _trimmed(run: str) -> str:
    """Without Markdown's escapes, a link's brackets, a full stop, or the dots of a relative path."""
    path = re.sub(r"\\(?=[_\[\]])", "", run).replace("\\", "/")
    path = path.rstrip(".]").lstrip("[@")
    return re.sub(r"\A(?:\.{0,3}/)+", "", path).rstrip("/")


def _looks_like_path(path: str) -> bool:
    if ".." in path:
        return False
    return "/" in path or re.fullmatch(_FILE_NAME, path) is not None
