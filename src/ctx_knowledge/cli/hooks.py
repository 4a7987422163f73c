"""`ctx hook …`, for the help. A real call is taken in `__main__`, before typer is imported."""

from ctx_knowledge.agents.hooks import run_hook


def session_start() -> None:
    """Brief an agent whose session begins. Its client runs this, with JSON on stdin.

    Example:
      echo '{}' | ctx hook session-start
    """
    run_hook("session-start")


def post_edit() -> None:
    """Refresh an edited file in the graph, and say what is known about it.

    Its client runs this, with JSON on stdin. It also reports an edit that broke a knowledge file.

    Example:
      echo '{"tool_input": {"file_path": "src/refunds.py"}}' | ctx hook post-edit
    """
    run_hook("post-edit")
