"""`ctx hook …`, for the help. A real call is taken in `__main__`, before typer is imported."""

from ctx_knowledge.hooks.run import run_hook


def session_start() -> None:
    """Brief an agent whose session begins. Its client runs this, with JSON on stdin.

    Example:
      echo '{}' | ctx hook session-start
    """
    run_hook("session-start")


def subagent_start() -> None:
    """Give a subagent the constitution and the map of the memory.

    Example:
      echo '{"session_id": "s1", "agent_id": "a1"}' | ctx hook subagent-start
    """
    run_hook("subagent-start")


def prompt() -> None:
    """Give the entries that clearly bear on a prompt, and the packet of a task that it names.

    Example:
      echo '{"prompt": "Why was this refund paid twice?"}' | ctx hook prompt
    """
    run_hook("prompt")


def read() -> None:
    """Say what is known about a file that an agent opens.

    Example:
      echo '{"tool_input": {"file_path": "src/refunds.py"}}' | ctx hook read
    """
    run_hook("read")


def post_edit() -> None:
    """Refresh an edited file in the graph, and say what is known about it.

    Its client runs this, with JSON on stdin. It also reports an edit that broke a knowledge file.

    Example:
      echo '{"tool_input": {"file_path": "src/refunds.py"}}' | ctx hook post-edit
    """
    run_hook("post-edit")


def stop() -> None:
    """Say once if the memory lost an entry or became invalid during a conversation, and how to mend it.

    Example:
      echo '{"session_id": "s1"}' | ctx hook stop
    """
    run_hook("stop")
