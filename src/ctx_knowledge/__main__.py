"""The `ctx` entry point."""

import gc
import sys


def main() -> None:
    # A command is over in a moment and makes almost no cycles, so collecting is only a cost.
    gc.disable()
    if sys.argv[1:] in (["hook", "post-edit"], ["hook", "session-start"]):
        from ctx_knowledge.agents.hooks import run_hook

        run_hook(sys.argv[2])
        return
    from ctx_knowledge.cli.app import run

    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
