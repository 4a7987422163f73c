"""Reading text exactly as it was saved."""

from pathlib import Path
from typing import BinaryIO

from ctx_knowledge.project.errors import CtxError

BOM = "\ufeff"
MAX_BYTES = 64 * 1024 * 1024
STDIN = Path("<stdin>")


def read_text(path: Path) -> str:
    """The file's text, with its BOM and line endings."""
    text = read_if_present(path)
    if text is None:
        raise CtxError("no such file", "check the path", path)
    return text


def read_if_present(path: Path) -> str | None:
    if not path.exists():
        return None
    if path.is_dir():
        raise CtxError("this is a folder", "a file is needed here", path)
    check_size(path.stat().st_size, path)
    with path.open("rb") as file:
        return read_stream(file, path)


def read_stream(stream: BinaryIO, path: Path = STDIN) -> str:
    return decode(stream.read(MAX_BYTES + 1), path)


def decode(data: bytes, path: Path) -> str:
    check_size(len(data), path)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        message = f"not UTF-8: byte 0x{data[error.start]:02x} at offset {error.start}"
        raise CtxError(message, "save the file as UTF-8", path, line) from None


def encode(text: str, path: Path) -> bytes:
    try:
        data = text.encode()
    except UnicodeEncodeError:
        raise CtxError("the new text is not valid Unicode", "pass it as UTF-8", path) from None
    check_size(len(data), path)
    return data


def check_size(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise CtxError("over the limit of 64 MiB a file", "split it into smaller files", path)


def size_of(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def tokens_in(size: int) -> int:
    """A token is counted as four bytes, rounded up."""
    return -(-size // 4)


def find_named(folder: Path, name: str) -> Path | None:
    """The file in `folder` that has this name in any letter case, preferring the exact one."""
    if not folder.is_dir():
        return None
    matches = [path for path in folder.iterdir() if path.name.lower() == name.lower()]
    return min(matches, key=lambda path: (path.name != name, path.name), default=None)
