"""`.ctx-cache/`: locks and indexes. Deleting it loses nothing."""

from pathlib import Path

CACHE_NAME = ".ctx-cache"
_HOLD_NO_TEXT = (".gitignore", "graph.sqlite", "observed.json")


def cache_in(folder: Path) -> Path:
    """The cache folder inside `folder`, made if need be, and ignoring itself in git."""
    cache = folder / CACHE_NAME
    cache.mkdir(exist_ok=True)
    ignore = cache / ".gitignore"
    if not ignore.exists() or not ignore.stat().st_size:
        ignore.write_bytes(b"*\n")
    return cache


def purge(folder: Path) -> None:
    """Delete whatever in the cache may hold an entry's text. Locks, writes in progress and the graph stay."""
    for path in (folder / CACHE_NAME).glob("*"):
        if path.is_file() and path.suffix not in (".lock", ".tmp") and not path.name.startswith(_HOLD_NO_TEXT):
            path.unlink(missing_ok=True)
