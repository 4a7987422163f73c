"""Adding an entry together with what it refers to: work items, files, tags and the entries that it replaces."""

from collections.abc import Sequence
from typing import NamedTuple

from ctx_knowledge.knowledge.add import add
from ctx_knowledge.knowledge.anchors import Anchors
from ctx_knowledge.knowledge.compose import Draft, check_draft
from ctx_knowledge.knowledge.corpus import replaced_ids
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.kinds import CONVENTION, Kind
from ctx_knowledge.knowledge.roots import root_of
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project


class Recorded(NamedTuple):
    entry: Entry
    notes: list[str]


def record(project: Project, kind: Kind, draft: Draft, anchors: Anchors, replaces: Sequence[str] = ()) -> Recorded:
    check_draft(kind, draft, project.settings)
    if draft.is_discovery and not anchors.sources:
        raise CtxError("a discovery needs --from", "name the task or goal that showed it")
    if draft.is_discovery and not (anchors.surfaces or anchors.tags):
        raise CtxError("a discovery needs an anchor", "give --surface or --tags, or both")
    fields = {"Replaces": replaced_ids(project, replaces)} if replaces else {}
    notes = []
    if any(anchors):
        from ctx_knowledge.checks.anchoring import anchor_fields, anchor_warnings

        fields = anchor_fields(project, anchors) | fields
        notes = [f"warning: {warning}" for warning in anchor_warnings(project, anchors)]
    # A convention's bullet has no fields of its own, so they go to its section.
    to_section = kind is CONVENTION and bool(fields)
    entry, due = add(
        root_of(project, kind), draft if to_section else draft._replace(fields=(*fields.items(), *draft.fields))
    )
    if to_section:
        from ctx_knowledge.knowledge.edit import extend_fields, rewrite

        entry = rewrite(project, entry, lambda old: extend_fields(old, fields))
    notes += [f"{place(entry.path)} is worth digesting: {found.message}; {found.remedy}" for found in due[:1]]
    return Recorded(entry, notes)
