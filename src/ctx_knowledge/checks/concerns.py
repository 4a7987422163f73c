"""A concern: one item in the queue that `ctx triage` lists."""

from typing import NamedTuple

from ctx_knowledge.checks.dismissals import DISMISSIBLE
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.project.errors import place
from ctx_knowledge.results import health as results


class Concern(NamedTuple):
    """`id` is that of an item or an entry, or else a place in a file.

    `subjects` has each entry that the concern is about, with what a dismissal on that entry must name.
    """

    type: str
    id: str
    message: str
    action: str
    subjects: tuple[tuple[Entry, str], ...] = ()

    def as_json(self) -> results.Concern:
        concern = results.Concern(type=self.type, id=self.id, message=self.message, action=self.action)
        if self.subjects:
            concern["ids"] = [entry.id for entry, _ in self.subjects]
            concern["dismissible"] = self.type in DISMISSIBLE
        return concern


def about_entry(type: str, entry: Entry, message: str, action: str, subject: str = "") -> Concern:
    """A concern whose message opens with the entry's title."""
    return Concern(type, entry.id, f'"{entry.title}" {message}', action, subjects=((entry, subject),))


def about_finding(finding: Finding) -> Concern:
    concern = Concern(finding.code, place(finding.path, finding.line), finding.message, finding.remedy)
    if finding.entry is None:
        return concern
    return concern._replace(subjects=((finding.entry, finding.subject),))
