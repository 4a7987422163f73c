"""Giving entries their anchors, and taking trust away and back."""

import re
from collections.abc import Sequence
from datetime import date

from ctx_knowledge.knowledge.anchors import Anchors, surface_value, tag_value
from ctx_knowledge.knowledge.compose import one_line
from ctx_knowledge.knowledge.corpus import find_entry
from ctx_knowledge.knowledge.decay import Surfaces
from ctx_knowledge.knowledge.edit import extend_fields, rewrite, set_fields
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.glossary import unknown_tags
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.work.actions import written_ids


def anchor_fields(project: Project, anchors: Anchors) -> dict[str, str]:
    fields = {"Surface": surface_value(anchors.surfaces), "Tags": tag_value(anchors.tags)}
    sources = {"From": ", ".join(written_ids(project, anchors.sources))} if anchors.sources else {}
    return sources | {name: value for name, value in fields.items() if value}


def anchor_warnings(project: Project, anchors: Anchors) -> list[str]:
    files = Surfaces(project.top)
    missing = [
        f"{path} does not exist, so it routes nothing yet" for path in anchors.surfaces if not files.exists(path)
    ]
    unknown = unknown_tags(project, anchors.tags)
    return missing + [f'unknown-tag: "{tag}" is not in GLOSSARY.md; {remedy}' for tag, remedy in unknown.items()]


def add_anchors(project: Project, query: str, anchors: Anchors) -> Entry:
    if not any(anchors):
        raise CtxError("there is nothing to anchor it to", "give --surface, --tags or --from")
    entry = find_entry(project, query)
    fields = anchor_fields(project, anchors)
    return rewrite(project, entry, lambda old: extend_fields(old, fields))


def drop_source(project: Project, query: str, id: str) -> Entry:
    def change(old: Entry) -> str:
        kept = [value for value in old.values("From") if re.split(r"[\s(]", value)[0].casefold() != id.casefold()]
        if kept == old.values("From"):
            raise CtxError(f"{old.id} is not from {id}", f"`ctx show {old.id}` gives its sources", old.path, old.line)
        return set_fields(old, {"From": ", ".join(kept) or None})

    return rewrite(project, find_entry(project, query), change)


def mark_stale(project: Project, query: str, reason: str) -> Entry:
    value = ", ".join(filter(None, (str(date.today()), one_line(reason))))
    return rewrite(project, find_entry(project, query), lambda old: set_fields(old, {"Stale": value}))


def revalidate(project: Project, query: str, surfaces: Sequence[str]) -> Entry:
    """Trust an entry again, at the price of paths that exist now."""
    files = Surfaces(project.top)
    if not surfaces:
        raise CtxError("revalidating needs a surface", "give a path that exists with --surface")
    for path in (path for path in surfaces if not files.exists(path)):
        raise CtxError(f"the surface path does not exist: {path}", "name a file that the entry is true of today")
    fields = {"Surface": surface_value(surfaces), "Stale": None, "Checked": files.audit_line(surfaces)}
    return rewrite(project, find_entry(project, query), lambda old: set_fields(old, fields))
