"""In a process that an observed test starts: note each of the project's files as it is loaded.

A new process runs lines of exactly the files that it loads, so this finds what tracing would. It costs next to
nothing, where starting coverage.py costs as much as a short command, and it outlasts a kill.

Python 3.15 and later call `start` because `_ctx_observe.start` names it (PEP 829), and then skip the import line in
`_ctx_observe.pth`. Earlier versions know only that line.
"""

import os
import sys

_RECORD = os.environ.get("CTX_OBSERVED_RECORD", "")
_TOP = os.environ.get("CTX_OBSERVED_TOP", "")
_seen: set[str] = set()


def start() -> None:
    """Begin noting files, if an observed test started this process."""
    if _RECORD and _TOP:
        sys.addaudithook(_note)


def _note(event: str, arguments: tuple[object, ...]) -> None:
    if event != "exec":
        return
    name = getattr(arguments[0], "co_filename", "")
    if name in _seen or "site-packages" in name:
        return
    _seen.add(name)
    path = os.path.realpath(name)
    if not path.startswith(_TOP):
        return
    try:
        with open(_RECORD, "ab") as record:
            record.write(os.fsencode(path) + b"\n")
    except OSError:  # The test may have taken away the right to write, and must not notice this.
        pass
