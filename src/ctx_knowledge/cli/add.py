"""`ctx learning add`, `ctx decision add`, `ctx convention add` and `ctx discovery add`."""

from collections.abc import Callable

from ctx_knowledge.checks.recording import Recorded, record
from ctx_knowledge.cli import drafts
from ctx_knowledge.cli.arguments import Json, Sources, Surfaces, Tags, listed, project, project_paths
from ctx_knowledge.cli.output import say, say_json, warn
from ctx_knowledge.knowledge.anchors import Anchors
from ctx_knowledge.knowledge.compose import PARTS, Draft
from ctx_knowledge.knowledge.kinds import CONVENTION, DECISION, LEARNING, Kind
from ctx_knowledge.knowledge.roots import Root, root_of
from ctx_knowledge.project.errors import place


def _add_command(kind: Kind, help: str, is_discovery: bool = False) -> Callable[..., None]:
    def command(
        words: drafts.Words = None,
        context: drafts.Context = "",
        lesson: drafts.Lesson = "",
        application: drafts.Application = "",
        rationale: drafts.Rationale = "",
        consequence: drafts.Consequence = "",
        section: drafts.Section = "",
        priority: drafts.Priority = "",
        file: drafts.TextFile = None,
        json_file: drafts.JsonFile = None,
        session_id: drafts.SessionId = "",
        branch: drafts.Branch = "",
        commit: drafts.Commit = "",
        sources: Sources = None,
        surfaces: Surfaces = None,
        tags: Tags = None,
        replaces: drafts.Replaces = None,
        as_json: Json = False,
    ) -> None:
        here = project()
        root = root_of(here, kind)
        parts = dict(zip(PARTS, (context, lesson, application, rationale, consequence), strict=True))
        source = {"session_id": session_id, "branch": branch, "commit": commit}
        values = drafts.gather(words, file, json_file, section=section, priority=priority, **parts, **source)
        if values.get("section", "").strip("# ").lower() == "themes" and not is_discovery:
            _declare(root, values["text"], as_json)
            return
        parts = {name: values[name] for name in PARTS if name in values}
        draft = Draft(values["text"], parts, values.get("section", ""), drafts.provenance(values), is_discovery)
        anchors = Anchors(listed(sources), project_paths(here, surfaces), listed(tags))
        _report(root, record(here, kind, draft, anchors, listed(replaces)), values, as_json, is_discovery)

    command.__doc__ = help
    return drafts.hiding(command, "priority", *(name for name in PARTS if name not in kind.required_parts))


def _report(root: Root, recorded: Recorded, values: dict[str, str], as_json: bool, with_id: bool) -> None:
    entry, notes = recorded
    if as_json:
        say_json(entry.as_json())
    else:
        say(f"✓ Added to {entry.path.relative_to(root.path.parent).as_posix()}" + f" as {entry.id}" * with_id)
    unused = ("priority",) if root.kind is CONVENTION else ("priority", "section")
    if ignored := [f"--{name}" for name in unused if name in values]:
        warn(f"warning: a {root.kind.name} has no place for {', '.join(ignored)}, so that was not stored")
    for note in notes:
        warn(note)


def _declare(root: Root, text: str, as_json: bool) -> None:
    from ctx_knowledge.disclosure.themes import declare_theme

    themes = declare_theme(root, text).themes
    if as_json:
        say_json({"kind": root.kind.name, "path": place(root.path), "themes": themes})
    else:
        say(f"✓ Added to {root.path.name}")


learning = _add_command(
    LEARNING,
    """Add a learning. It needs a context, a lesson and an application.

    Example:
      ctx learning add "Retries need jitter" -c "An outage" -l "Clients retried in step" -a "Add jitter"
    """,
)
decision = _add_command(
    DECISION,
    """Add a decision. It needs a context, a rationale and a consequence.

    Example:
      ctx decision add "Use SQLite" -c "One writer" -r "No server to run" --consequence "No replicas"
    """,
)
convention = _add_command(
    CONVENTION,
    """Add a rule to a section, wherever that now lives.

    Without --section, the first line of the text titles a new section.

    Example:
      ctx convention add "Name a test for the behaviour that it shows" -s Testing
    """,
)
discovery = _add_command(
    LEARNING,
    """Add a learning that packets will carry. It needs --from, and --surface or --tags.

    Example:
      ctx discovery add "A webhook's event id is its only stable key" --from W-01 --surface src/webhooks.py
    """,
    is_discovery=True,
)
