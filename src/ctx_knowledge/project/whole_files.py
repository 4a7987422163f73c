"""Writing one file whole or not at all: beside its target, flushed to disk, read back, and then renamed."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.system import flush_to_disk
from ctx_knowledge.project.trust import require_trusted

ATTEMPTS = 8
_PIECE_BYTES = 1 << 16


def replace_file(path: Path, content: str | bytes) -> None:
    """Write an output, such as a plan or a page, whole or not at all. It takes no lock: the last writer wins."""
    if isinstance(content, str):
        content = content.encode()
    require_trusted(path)
    try:
        if path.exists() and not path.is_file():  # Such as /dev/stdout, which must not be replaced.
            path.write_bytes(content)
        else:
            _replace_output(path.resolve(), content)
    except OSError as error:
        raise cannot_write(path, error) from error


def _replace_output(path: Path, content: bytes) -> None:
    require_writable(path)
    mode = None
    if path.exists():
        mode = mode_of(path)
    prefix = f".{path.name}.ctx."
    for attempts_left in reversed(range(ATTEMPTS)):
        temporary = path.with_name(f"{prefix}{random_name()}.tmp")
        try:
            write_durably(temporary, content, mode)
            temporary.replace(path)
            break
        except OSError as error:
            # Another writer of this output may have taken our file for a leftover.
            was_deleted = path.parent.is_dir() and not temporary.exists()
            if not was_deleted or isinstance(error, PermissionError) or not attempts_left:
                raise
        finally:
            temporary.unlink(missing_ok=True)
    delete_leftovers(path.parent, prefix)


def delete_leftovers(folder: Path, prefix: str) -> None:
    """Delete the temporary files of a writer that was killed."""
    with suppress(OSError):
        for path in folder.iterdir():
            if path.name.startswith(prefix) and path.name.endswith(".tmp"):
                path.unlink(missing_ok=True)


def write_durably(path: Path, data: bytes, mode: int | None) -> None:
    with path.open("xb") as file:
        if mode is not None:
            path.chmod(mode)
        file.write(data)
        file.flush()
        flush_to_disk(file.fileno())
    if not holds(path, data):
        raise OSError("the write was cut short")


def holds(path: Path, data: bytes | None) -> bool:
    """Whether the file has exactly this content, or for `None` is absent.

    It is compared a piece at a time, which is quicker than making another copy of a large page.
    """
    if not path.exists():
        return data is None
    if data is None:
        return False
    offset = 0
    with path.open("rb") as file:
        for piece in iter(lambda: file.read(_PIECE_BYTES), b""):
            if not data.startswith(piece, offset):
                return False
            offset += len(piece)
    return offset == len(data)


def require_writable(path: Path) -> None:
    """A rename would replace even a file that was made read-only."""
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError("the file is read-only")


def mode_of(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)


def random_name() -> str:
    return os.urandom(6).hex()


def cannot_write(path: Path, error: OSError) -> CtxError:
    return CtxError(f"cannot write: {error.strerror or error}", "mend that, then run this again", path)
