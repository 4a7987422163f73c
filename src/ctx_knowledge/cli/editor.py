"""Handing text to the user's editor."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ctx_knowledge.cli.arguments import input_from
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.system import quoted

Result = TypeVar("Result")


def edit_text(text: str, suffix: str, use: Callable[[str, Path], Result]) -> Result:
    """Let the user edit `text`, and `use` the result. If that is refused, what they typed is kept."""
    descriptor, name = tempfile.mkstemp(suffix=suffix, prefix="ctx-")
    path = Path(name)
    with os.fdopen(descriptor, "wb") as file:
        file.write(text.encode())
    try:
        _run_editor(path)
        edited, _ = input_from(path)
        result = use(edited, path)
    except CtxError as error:
        remedy = f"{error.remedy} (your text is in {path})"
        raise CtxError(error.message, remedy, error.path, error.line) from None
    path.unlink()
    return result


def _run_editor(path: Path) -> None:
    usual = "notepad" if os.name == "nt" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or usual
    # Like git, let the shell read the user's own command.
    done = subprocess.run(f"{editor} {quoted(str(path))}", shell=True, check=False)
    if done.returncode:
        raise CtxError(f"`{editor}` failed", "set VISUAL or EDITOR to an editor that works")
