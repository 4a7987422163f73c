"""In a process that an observed test starts: note each of the project's files as it is loaded.

A new process runs lines of exactly the files that it loads, so this finds what tracing would. It costs next to
nothing, where starting coverage.py costs as much as a short command, and it outlasts a kill.
"""

import os
import sys

_RECORD, _TOP = os.environ["CTX_OBSERVED_RECORD"], os.environ["CTX_OBSERVED_TOP"]
_seen: set[str] = set()


def _note(event: str, arguments: tuple[object, ...]) -> None:
    if event == "exec" and (name := getattr(arguments[0], "co_filename", "")) not in _seen:
        _seen.add(name)
        if "site-packages" not in name and (path := os.path.realpath(name)).startswith(_TOP):
            try:
                with open(_RECORD, "ab") as record:
                    record.write(os.fsencode(path) + b"\n")
            except OSError:  # The test may have taken away the right to write, and must not notice this.
                pass


sys.addaudithook(_note)
