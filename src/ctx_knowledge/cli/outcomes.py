"""Saying what a move did."""

from collections.abc import Iterator

from ctx_knowledge.cli.output import say_all, say_json, warn, warn_of
from ctx_knowledge.project.errors import counted
from ctx_knowledge.results.themes import Mend, Moved, Relinked

_THEMES_NAMED = 30
_WARNINGS_SHOWN = 20


def show_applied(result: Moved, *, dry_run: bool, as_json: bool) -> None:
    show_warnings(result["warnings"])
    if as_json:
        say_json(result)
    else:
        say_all(applied_lines(result, dry_run=dry_run))


def show_warnings(warnings: list[str]) -> None:
    """Print the first warnings and count the rest, for a command that may have hundreds."""
    warn_of(warnings[:_WARNINGS_SHOWN])
    if len(warnings) > _WARNINGS_SHOWN:
        warn(f"warning: and {len(warnings) - _WARNINGS_SHOWN:,} more, which --json lists")


def applied_lines(result: Moved, *, dry_run: bool) -> Iterator[str]:
    yield _summary(result, dry_run=dry_run)
    verb = "Would delete" if dry_run else "Deleted"
    for path in result["deleted"]:
        yield f"{verb} {path}"
    yield from relinked_lines(result, dry_run=dry_run)


def relinked_lines(result: Relinked, *, dry_run: bool) -> list[str]:
    verb = "Would relink" if dry_run else "Relinked"
    return [f"{verb} {mend_line(mend)}" for mend in result["relinked"]]


def mend_line(mend: Mend) -> str:
    return f"{mend['path']}:{mend['line']}: {mend['old']} → {mend['new']}"


def _summary(result: Moved, *, dry_run: bool) -> str:
    if not result["moved"]:
        if not result["changed"]:
            return "Nothing to move"
        verb = "Would update" if dry_run else "Updated"
        return f"{verb} {', '.join(result['changed'])}"

    verb = "Would move" if dry_run else "Moved"
    moved = f"{verb} {counted(result['moved'], 'entry')}"
    themes = result["themes"]
    if not themes:
        return f"{moved} back to staging"
    named = ", ".join(themes[:_THEMES_NAMED])
    if len(themes) > _THEMES_NAMED:
        named += ", …"
    return f"{moved} into {counted(len(themes), 'theme')}: {named}"
