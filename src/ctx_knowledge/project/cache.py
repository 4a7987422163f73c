"""`.ctx-cache/`: locks and indexes. Deleting it loses nothing."""

import os
from pathlib import Path
from zlib import crc32

from ctx_knowledge.project.repository import git_folder, repository_top

CACHE_NAME = ".ctx-cache"
# The files that may hold an entry's text. ctx deletes nothing that it does not name itself.
_DATABASES_OF_TEXT = ("entries.sqlite", "vectors.sqlite", "citations.sqlite", "hooks.sqlite")
_FILES_OF_TEXT = (
    "view.html",
    "review.html",
    "summaries.json",
    "records.json",
    "lost-learnings.md",
    "lost-decisions.md",
    "lost-conventions.md",
    "lost-tasks.md",
)
DATABASE_SUFFIXES = ("", "-journal", "-wal", "-shm")


def cache_path(folder: Path) -> Path:
    """Where the cache of `folder` is, or would be.

    A clone can commit links under the usual name. Then the cache is kept elsewhere, and they are left alone.
    """
    usual = folder / CACHE_NAME
    if _has_no_links(usual):
        return usual

    real = folder.resolve()
    name = f"{crc32(os.fsencode(real)):08x}"
    top = repository_top(real)
    if top:
        return git_folder(top) / "ctx-cache" / name

    import platformdirs

    return platformdirs.user_cache_path("ctx", appauthor=False) / name


def cache_in(folder: Path) -> Path:
    """The cache of `folder`. It is made if need be, with a `.gitignore` that keeps it out of git."""
    cache = cache_path(folder)
    cache.mkdir(parents=cache.name != CACHE_NAME, exist_ok=True)
    ignore = cache / ".gitignore"
    if not ignore.exists() or ignore.stat().st_size == 0:
        ignore.write_bytes(b"*\n")
    return cache


def purge(folder: Path) -> list[Path]:
    """Delete whatever in the cache may hold an entry's text. Returns what would not go, as on Windows an open file."""
    cache = cache_path(folder)
    names = list(_FILES_OF_TEXT)
    for database in _DATABASES_OF_TEXT:
        names += [database + suffix for suffix in DATABASE_SUFFIXES]
    left = []
    for name in names:
        try:
            (cache / name).unlink(missing_ok=True)
        except OSError:
            left.append(cache / name)
    return left


def delete_database(path: Path) -> None:
    for suffix in DATABASE_SUFFIXES:
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def _has_no_links(folder: Path) -> bool:
    """Whether the folder is absent, or is a real one with no symbolic link anywhere in it."""
    if folder.is_symlink():
        return False
    try:
        items = list(os.scandir(folder))
    except FileNotFoundError:
        return True
    except OSError:
        return False
    for item in items:
        if item.is_symlink():
            return False
        if item.is_dir() and not _has_no_links(Path(item.path)):
            return False
    return True
