"""The `ctx` entry point."""

import atexit
import gc
import os
import sys
from contextlib import suppress

_HOOKS = ("session-start", "subagent-start", "prompt", "read", "post-edit", "stop")


def main() -> None:
    # A command is over in a moment and makes almost no cycles, so collecting is only a cost.
    gc.disable()
    # Whatever else follows `hook` goes to typer, which gives the help or names the mistake.
    # `ctx setup` ends a hook's line with `; exit 0`, which cmd.exe passes on as arguments.
    group, _, hook = " ".join(sys.argv[1:]).removesuffix("; exit 0").partition(" ")
    if group == "hook" and hook in _HOOKS:
        from ctx_knowledge.hooks.run import run_hook

        run_hook(hook)
        _leave(0)
    else:
        from ctx_knowledge.cli.app import run

        _leave(run(sys.argv[1:]))


def _leave(status: int) -> None:
    """Like `sys.exit`, without freeing each object first, which would add a twentieth to the time."""
    atexit._run_exitfuncs()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):  # The reader has gone.
            stream.flush()
    os._exit(status)


if __name__ == "__main__":
    main()
