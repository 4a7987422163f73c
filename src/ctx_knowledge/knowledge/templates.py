"""The files that a new project starts with."""

from pathlib import Path

FILE_NAMES = ("CONSTITUTION.md", "TASKS.md", "CONVENTIONS.md", "DECISIONS.md", "LEARNINGS.md")


def template_for(file_name: str) -> str:
    return (Path(__file__).parent / "starters" / file_name).read_text(encoding="utf-8")
