"""The tools that add, change and remove entries."""

from ctx_knowledge.mcp import work as work_tools
from ctx_knowledge.mcp.replies import in_full, reply
from ctx_knowledge.mcp.tool import Action, Tool, listed
from ctx_knowledge.operations import anchors, entries, removing
from ctx_knowledge.operations.adding import AddEntry, add_entry_or_theme
from ctx_knowledge.project.locate import Project
from ctx_knowledge.render.entries import sequel_lines
from ctx_knowledge.results.entries import ChangedEntry

# The calls to suggest when a new entry is much like an old one.
_WAYS = {
    "edit it": "ctx_edit id={old}",
    "replace it": "ctx_edit id={new} consolidates={old}",
    "supersede it": "ctx_edit action=supersede id={old} by={new}",
}


def adding(kind: str) -> Action:
    """The action that adds an entry of one kind."""

    def add(
        project: Project,
        content: str,
        context: str = "",
        lesson: str = "",
        application: str = "",
        rationale: str = "",
        consequence: str = "",
        priority: str = "",
        section: str = "",
        work: str = "",
        surface: str = "",
        tags: str = "",
        replaces: str = "",
        supersedes: str = "",
        consolidates: str = "",
    ) -> str:
        request = AddEntry(
            kind=kind,
            text=content,
            context=context,
            lesson=lesson,
            application=application,
            rationale=rationale,
            consequence=consequence,
            priority=priority,
            section=section,
            sources=listed(work),
            surfaces=listed(surface),
            tags=listed(tags),
            replaces=listed(replaces),
            supersedes=listed(supersedes),
            consolidates=listed(consolidates),
        )
        added = add_entry_or_theme(project, request)
        path = in_full(project, added["path"])
        if "themes" in added:
            lines = [f"Added the theme to {path}"]
        elif added["existing"]:
            lines = [f"Already there as {added['id']} in {path}", *sequel_lines(added, _WAYS)]
        else:
            lines = [f"Added {added['id']} to {path}", *sequel_lines(added, _WAYS)]
        return reply([*lines, *added["notes"]], added["warnings"])

    return add


def edit(
    project: Project,
    id: str,
    title: str = "",
    body: str = "",
    context: str = "",
    lesson: str = "",
    application: str = "",
    rationale: str = "",
    consequence: str = "",
    replaces: str = "",
    consolidates: str = "",
) -> str:
    request = entries.EditEntry(
        id=id,
        title=title,
        body=body,
        context=context,
        lesson=lesson,
        application=application,
        rationale=rationale,
        consequence=consequence,
        replaces=listed(replaces),
        consolidates=listed(consolidates),
    )
    return _changed(project, "Edited", entries.edit_entry(project, request))


def supersede(project: Project, id: str, by: str) -> str:
    return _changed(project, "Superseded", entries.supersede_entry(project, entries.SupersedeEntry(id=id, by=by)))


def stale(project: Project, id: str, reason: str = "") -> str:
    return _changed(project, "Marked stale", anchors.mark_stale(project, anchors.MarkStale(id=id, reason=reason)))


def revalidate(project: Project, id: str, surface: str = "") -> str:
    request = anchors.RevalidateEntry(id=id, surfaces=listed(surface))
    return _changed(project, "Revalidated", anchors.revalidate_entry(project, request))


def anchor(project: Project, id: str, surface: str = "", tags: str = "", work: str = "") -> str:
    request = anchors.AnchorEntry(id=id, sources=listed(work), surfaces=listed(surface), tags=listed(tags))
    return _changed(project, "Anchored", anchors.anchor_entry(project, request))


def remove(project: Project, id: str, reason: str) -> str:
    removed = removing.remove_entry(project, removing.RemoveEntry(id=id, reason=reason))
    line = f"Removed {removed['id']}, as recorded in {in_full(project, removed['path'])}"
    return reply([line, *removed["notes"]], removed["warnings"])


def _changed(project: Project, verb: str, entry: ChangedEntry) -> str:
    return reply([f'{verb} {entry["id"]} "{entry["title"]}" in {in_full(project, entry["path"])}'], entry["warnings"])


TOOLS = [
    Tool(
        name="ctx_add",
        description=(
            "Record one item; content is its title. A learning needs context, lesson and application; a decision"
            " context, rationale and consequence. work is the task it came from, or a task's goal. Lists take commas."
        ),
        effect="writes",
        chooser="type",
        actions={
            "learning": adding("learning"),
            "decision": adding("decision"),
            "convention": adding("convention"),
            "discovery": adding("discovery"),
            "task": work_tools.add_task,
            "goal": work_tools.add_goal,
        },
    ),
    Tool(
        name="ctx_edit",
        description=(
            "Keep an entry true: edit its text, supersede it by a newer one, mark it stale, revalidate it against"
            " a surface (its files), or anchor it to a surface, tags or work."
            " consolidates moves other entries to the archive, in its favour."
        ),
        effect="writes",
        chooser="action",
        default_action="edit",
        actions={"edit": edit, "supersede": supersede, "stale": stale, "revalidate": revalidate, "anchor": anchor},
    ),
    Tool(
        name="ctx_remove",
        description="Delete an entry, such as one with a secret. Only with the person's approval; else supersede it.",
        effect="needs approval",
        actions={"": remove},
    ),
]
