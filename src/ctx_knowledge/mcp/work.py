"""The tools for tasks and goals."""

from ctx_knowledge.mcp.replies import first_lines, in_full, reply
from ctx_knowledge.mcp.tool import Tool, listed
from ctx_knowledge.operations import backlog, claims, closing, goals, health, planning, tasks
from ctx_knowledge.project.locate import Project
from ctx_knowledge.render.health import triage_lines
from ctx_knowledge.render.work import (
    archived_lines,
    changed_lines,
    claimed_lines,
    empty_line,
    held_lines,
    item_line,
    listed_line,
    repeat_lines,
    worksheet_lines,
)
from ctx_knowledge.results.work import AddedItem, ChangedItem

_MOST_READY = 10


def add_task(
    project: Project,
    content: str,
    priority: str = "",
    section: str = "",
    work: str = "",
    after: str = "",
    accept: str = "",
    surface: str = "",
    scope: str = "",
    tags: str = "",
    context: str = "",
    lesson: str = "",
    application: str = "",
    rationale: str = "",
    consequence: str = "",
) -> str:
    request = tasks.AddTask(
        text=content,
        priority=priority,
        section=section,
        goals=listed(work),
        after=listed(after),
        accept=listed(accept),
        surfaces=listed(surface),
        scope=listed(scope),
        tags=listed(tags),
        parts=_parts(context, lesson, application, rationale, consequence),
    )
    return _added(project, tasks.add_task(project, request))


def add_goal(
    project: Project,
    content: str,
    priority: str = "",
    section: str = "",
    accept: str = "",
    surface: str = "",
    tags: str = "",
    context: str = "",
    lesson: str = "",
    application: str = "",
    rationale: str = "",
    consequence: str = "",
) -> str:
    request = goals.AddGoal(
        text=content,
        priority=priority,
        section=section,
        accept=listed(accept),
        surfaces=listed(surface),
        tags=listed(tags),
        parts=_parts(context, lesson, application, rationale, consequence),
    )
    return _added(project, goals.add_goal(project, request))


def ready(project: Project, owner: str = "") -> str:
    result = planning.list_ready(project, planning.ListReady(limit=0, owner=owner))
    lines = [item_line(task) for task in result["ready"]] or [empty_line(result, "No task is ready")]
    offered = first_lines(lines, "ctx next --limit 0", _MOST_READY)
    held = first_lines(held_lines(result), "ctx next --limit 0", _MOST_READY)
    return reply([*offered, *held], result["warnings"])


def list_open(
    project: Project,
    other: str = "",
    work: str = "",
    section: str = "",
    tags: str = "",
    priority: str = "",
    status: str = "",
    owner: str = "",
) -> str:
    request = backlog.ListTasks(
        text=other,
        goal=work,
        section=section,
        tags=listed(tags),
        priority=priority,
        statuses=listed(status),
        owner=owner,
        with_goals=True,
    )
    result = backlog.list_tasks(project, request)
    if_empty = "Nothing is open"
    if request.is_narrowed:
        if_empty = "No task matches"
    lines = [listed_line(task) for task in result["tasks"]] or [empty_line(result, if_empty)]
    return reply(first_lines(lines, "ctx task list --limit 0"), result["warnings"])


def critical_path(project: Project) -> str:
    result = planning.find_critical_path(project, planning.FindCriticalPath())
    lines = [item_line(task) for task in result["path"]] or [empty_line(result, "No task is open")]
    return reply(first_lines(lines, "ctx critical-path"), result["warnings"])


def triage(project: Project, limit: int = 30) -> str:
    result = health.list_concerns(project, health.ListConcerns(limit=limit, short=True))
    return reply(triage_lines(result), result["warnings"])


def claim(project: Project, owner: str = "") -> str:
    result = claims.claim_next(project, claims.ClaimNext(owner=owner))
    lines = claimed_lines(result)
    if result["claimed"]:
        lines.append(f"Written to {in_full(project, result['claimed']['path'])}")
    return reply(lines, result["warnings"])


def start(project: Project, id: str = "", force: bool = False, take: bool = False, owner: str = "") -> str:
    return _changed(project, claims.start_task(project, claims.StartTask(id=id, force=force, take=take, owner=owner)))


def release(project: Project, id: str = "", owner: str = "") -> str:
    return _changed(project, claims.release_task(project, claims.ReleaseTask(id=id, owner=owner)))


def note(project: Project, id: str = "", other: str = "", owner: str = "") -> str:
    return _changed(project, claims.note_task(project, claims.NoteTask(id=id, text=other, owner=owner)))


def complete(project: Project, query: str, evidence: str = "") -> str:
    return _changed(project, closing.complete_task(project, closing.CompleteTask(id=query, evidence=evidence)))


def skip(project: Project, id: str = "", other: str = "") -> str:
    return _changed(project, closing.skip_task(project, closing.SkipTask(id=id, reason=other)))


def reopen(project: Project, id: str = "") -> str:
    return _changed(project, closing.reopen_task(project, closing.ReopenTask(id=id)))


def set_fields(
    project: Project,
    id: str = "",
    title: str = "",
    other: str = "",
    priority: str = "",
    work: str = "",
    surface: str = "",
    scope: str = "",
    tags: str = "",
    accept: str = "",
) -> str:
    """An empty argument leaves its field alone, since some models send them all."""
    request = tasks.SetTask(
        id=id,
        title=title,
        new_id=other,
        priority=priority,
        goals=listed(work) or None,
        surfaces=listed(surface) or None,
        scope=listed(scope) or None,
        tags=listed(tags) or None,
        accept=listed(accept) or None,
    )
    return _changed(project, tasks.set_task(project, request))


def link(project: Project, id: str = "", other: str = "") -> str:
    return _changed(project, planning.link_items(project, planning.Link(blocker=id, blocked=other)))


def unlink(project: Project, id: str = "", other: str = "") -> str:
    return _changed(project, planning.unlink_items(project, planning.Link(blocker=id, blocked=other)))


def distill(project: Project, id: str = "") -> str:
    sheet = goals.distill(project, goals.Distill(id=id))
    return reply(worksheet_lines(sheet), sheet["warnings"])


def attest_nothing(project: Project, id: str = "", other: str = "") -> str:
    return _changed(project, goals.attest_nothing(project, goals.AttestNothing(id=id, reason=other)))


def archive(project: Project, id: str = "") -> str:
    """The goal that `id` names, or with none, the finished tasks."""
    if id:
        result = goals.archive_goal(project, goals.ArchiveGoal(id=id))
    else:
        result = tasks.archive_tasks(project, tasks.ArchiveTasks())
    return reply(archived_lines(result), result["warnings"])


def _parts(context: str, lesson: str, application: str, rationale: str, consequence: str) -> dict[str, str]:
    return {
        "context": context,
        "lesson": lesson,
        "application": application,
        "rationale": rationale,
        "consequence": consequence,
    }


def _added(project: Project, item: AddedItem) -> str:
    added = f"Added {item['id']} to {in_full(project, item['path'])}"
    return reply([added, *item["notes"], *repeat_lines(item)], item["warnings"])


def _changed(project: Project, item: ChangedItem) -> str:
    return reply([*changed_lines(item), f"Written to {in_full(project, item['path'])}"], item["warnings"])


TOOLS = [
    Tool(
        name="ctx_next",
        description="The ready tasks, best first, and who holds the rest.",
        effect="reads",
        actions={"": ready},
    ),
    Tool(
        name="ctx_complete",
        description="Tick a task, by id, number or words. One that serves a goal needs evidence.",
        effect="writes",
        actions={"": complete},
    ),
    Tool(
        name="ctx_work",
        description=(
            "Manage tasks and goals. claim takes the best free task. link and unlink mean that id blocks other;"
            " else other is the note, reason, new id or words to list by. set replaces fields; work is the goal."
            " archive takes a goal's id, or none for done tasks."
        ),
        effect="writes",
        chooser="action",
        actions={
            "list": list_open,
            "critical-path": critical_path,
            "triage": triage,
            "claim": claim,
            "start": start,
            "release": release,
            "note": note,
            "set": set_fields,
            "skip": skip,
            "reopen": reopen,
            "link": link,
            "unlink": unlink,
            "distill": distill,
            "distill-null": attest_nothing,
            "archive": archive,
        },
    ),
]
