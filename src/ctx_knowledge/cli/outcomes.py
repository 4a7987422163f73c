"""Saying what a move did."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ctx_knowledge.cli.output import say_all, say_json, warn
from ctx_knowledge.disclosure.linkcheck import link_notes
from ctx_knowledge.disclosure.mover import Outcome
from ctx_knowledge.project.errors import counted, place

if TYPE_CHECKING:
    from ctx_knowledge.disclosure.relink import Mend

_THEMES_NAMED = 30
_NOTES_SHOWN = 20


class Report(NamedTuple):
    outcome: Outcome
    dry_run: bool
    mends: "list[Mend]"
    notes: list[str]

    def as_json(self) -> dict[str, object]:
        done = {"moved": self.outcome.moved, "themes": self.outcome.themes, "notes": self.notes}
        changed = [place(path) for path in self.outcome.changed]
        return done | {"changed": changed, "relinked": [mend.as_json() for mend in self.mends]}

    def show(self, as_json: bool) -> None:
        self.warn()
        if as_json:
            say_json(self.as_json())
        else:
            say_all(self.lines())

    def warn(self) -> None:
        for note in self.notes[:_NOTES_SHOWN]:
            warn(f"warning: {note}")
        if len(self.notes) > _NOTES_SHOWN:
            warn(f"warning: and {len(self.notes) - _NOTES_SHOWN:,} more, which --json lists")

    def lines(self) -> Iterator[str]:
        outcome, themes = self.outcome, self.outcome.themes
        moved = f"{'Would move' if self.dry_run else 'Moved'} {counted(outcome.moved, 'entry')}"
        if outcome.moved and themes:
            named = ", ".join(themes[:_THEMES_NAMED]) + (", …" if len(themes) > _THEMES_NAMED else "")
            yield f"{moved} into {counted(len(themes), 'theme')}: {named}"
        elif outcome.moved:
            yield f"{moved} back to staging"
        elif outcome.changed:
            yield f"{'Would update' if self.dry_run else 'Updated'} {', '.join(map(place, outcome.changed))}"
        else:
            yield "Nothing to move"
        for path in outcome.moves.deleted:
            yield f"{'Would delete' if self.dry_run else 'Deleted'} {place(path)}"
        yield from self.mend_lines()

    def mend_lines(self) -> Iterator[str]:
        return (f"{'Would relink' if self.dry_run else 'Relinked'} {mend}" for mend in self.mends)


def report_of(outcome: Outcome, relink: bool, dry_run: bool) -> Report:
    """With `relink`, this also mends the links that the move broke. Otherwise it warns of them."""
    if not relink:
        return Report(outcome, dry_run, [], outcome.notes + link_notes(outcome.moves))
    from ctx_knowledge.disclosure import relink as relinking

    mends, notes = relinking.relink(outcome.after, outcome, dry_run=dry_run)
    return Report(outcome, dry_run, mends, outcome.notes + notes)
