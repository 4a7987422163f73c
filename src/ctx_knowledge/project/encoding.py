"""Bytes to text and back, exactly, within one limit on size."""

from pathlib import Path

from ctx_knowledge.project.errors import CtxError

BOM = "\ufeff"
MAX_BYTES = 64 * 1024 * 1024
BYTES_IN_A_TOKEN = 4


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
    """The text's size in bytes."""
    if text.isascii():
        return len(text)
    return len(text.encode(errors="replace"))


def tokens_in(size: int) -> int:
    """How many tokens this many bytes count as, rounded up."""
    return (size + BYTES_IN_A_TOKEN - 1) // BYTES_IN_A_TOKEN
