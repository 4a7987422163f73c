"""Handing text to the user's editor."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_text

Result = TypeVar("Result")


def edit_text(text: str, suffix: str, use: Callable[[str, Path], Result]) -> Result:
    """Let the user edit `text`, and `use` the result. If that is refused, what they typed is kept."""
    descriptor, name = tempfile.mkstemp(suffix, "ctx-")
    with os.fdopen(descriptor, "wb") as file:
        file.write(text.encode())
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        # Like git, let the shell read the user's own command.
        quoted = subprocess.list2cmdline([name]) if os.name == "nt" else shlex.quote(name)
        if subprocess.run(f"{editor} {quoted}", shell=True, check=False).returncode:
            raise CtxError(f"`{editor}` failed", "set VISUAL or EDITOR to an editor that works")
        result = use(read_text(Path(name)), Path(name))
    except CtxError as error:
        raise CtxError(error.message, f"{error.remedy} (your text is in {name})", error.path, error.line) from None
    Path(name).unlink()
    return result
