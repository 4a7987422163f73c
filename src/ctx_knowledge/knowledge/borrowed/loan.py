"""What is known of a borrowed entry besides its text."""

from fnmatch import fnmatchcase
from posixpath import normpath
from typing import NamedTuple

from ctx_knowledge.project.patterns import is_glob


class Origin(NamedTuple):
    """The other project that an entry is from.

    `name` is its context folder as `--dir` would take it, and `distance` is 1 for the nearest. `way_there` is the path
    from our top to its top, and `way_here` the path back, if it encloses us. It `is_personal` if the user's own `also`
    setting lists it.
    """

    name: str
    distance: int
    way_there: str
    way_here: str
    is_personal: bool

    def placed(self, path: str) -> str:
        """A path or pattern from its top, as seen from ours. One that covers the whole of our project is `.`."""
        if _fits_at_any_depth(path):
            return path
        if self.way_here:
            inside = _seen_from(self.way_here, path)
            if inside is not None:
                return inside
        return normpath(f"{self.way_there}/{path}")


class Loan(NamedTuple):
    """Where a borrowed entry comes from, and the `id` that it is shown under.

    A record has a `file`, given from its own project's top. It starts on `line` there, and `written` is its exact
    text. `loaded_by` is the client that gives it to its agent with no help from us.
    """

    id: str
    origin: Origin | None = None
    file: str = ""
    is_whole_file: bool = False
    line: int = 0
    written: str = ""
    loaded_by: str = ""


def _fits_at_any_depth(pattern: str) -> bool:
    """Whether a pattern is like `**/tests` or `*.py`."""
    if pattern.startswith("**"):
        return True
    return pattern.startswith("*") and "/" not in pattern


def _seen_from(subfolder: str, path: str) -> str | None:
    """What is left of a path or pattern inside `subfolder`, or `None` if it leads somewhere else."""
    parts = [part for part in path.split("/") if part != "."]
    for folder in subfolder.split("/"):
        if not parts or parts[0] == "**":
            break
        first_part = parts.pop(0)
        if not _fits(folder, first_part):
            return None

    if parts in ([], ["**"]):
        return "."
    return "/".join(parts)


def _fits(folder: str, part: str) -> bool:
    if is_glob(part):
        return fnmatchcase(folder, part.replace("[", "[[]"))
    return folder == part
