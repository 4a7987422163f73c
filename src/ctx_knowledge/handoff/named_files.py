"""The files and folders that a piece of prose names, by their whole paths or by the ends of them."""

import os
import re
from pathlib import Path

from ctx_knowledge.project.git import GitUnavailable, run_git, split_paths
from ctx_knowledge.recall.mentions import paths_in

_MOST_NAMES = 40


def files_named_in(text: str, top: Path) -> list[str]:
    """Paths from `top`. A name that fits several files, such as `main.go`, gives none of them."""
    names = [name for name in paths_in(text)[:_MOST_NAMES] if not name.startswith(".git/")]
    exact = {name for name in names if os.path.lexists(top / name)}
    endings = _tracked_by_ending(top, set(names) - exact)
    paths = []
    for name in names:
        if name in exact:
            paths.append(name)
        elif len(endings[name]) == 1:
            paths.extend(endings[name])
    return list(dict.fromkeys(paths))


def _tracked_by_ending(top: Path, names: set[str]) -> dict[str, set[str]]:
    """For each name, the files and folders in git whose paths end in it."""
    endings: dict[str, set[str]] = {name: set() for name in names}
    if not names:
        return endings
    try:
        tracked = split_paths(run_git(top, "ls-files", "-z").output)
    except GitUnavailable:
        return endings

    # Searching one text is far quicker than a loop over the files for each name.
    listing = "\0" + "/\0".join(tracked) + "/"
    for name in names:
        for found in re.finditer(re.escape(f"/{name}/"), listing):
            start = listing.rindex("\0", 0, found.start()) + 1
            endings[name].add(listing[start : found.end() - 1])
    return endings
