"""`.ctx-cache/`: locks and indexes. Deleting it loses nothing."""

from pathlib import Path

CACHE_NAME = ".ctx-cache"


def cache_in(folder: Path) -> Path:
    """The cache folder inside `folder`, made if need be, and ignoring itself in git."""
    cache = folder / CACHE_NAME
    cache.mkdir(exist_ok=True)
    ignore = cache / ".gitignore"
    if not ignore.exists() or not ignore.stat().st_size:
        ignore.write_bytes(b"*\n")
    return cache
