"""The `ctx` entry point."""

import gc
import sys


def main() -> None:
    # A command is over in a moment and makes almost no cycles, so collecting is only a cost.
    gc.disable()
    from ctx_knowledge.cli.app import run

    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
