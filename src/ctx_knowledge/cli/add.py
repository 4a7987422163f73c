"""`ctx learning add`, `ctx decision add` and `ctx convention add`."""

from collections.abc import Callable

from ctx_knowledge.cli import drafts
from ctx_knowledge.cli.arguments import Json, listed, project
from ctx_knowledge.cli.output import say, say_json, warn
from ctx_knowledge.knowledge.add import add
from ctx_knowledge.knowledge.compose import PARTS, Draft
from ctx_knowledge.knowledge.corpus import replaced_ids
from ctx_knowledge.knowledge.kinds import CONVENTION, DECISION, LEARNING, Kind
from ctx_knowledge.knowledge.roots import Root, root_of
from ctx_knowledge.project.errors import place


def _add_command(kind: Kind, help: str) -> Callable[..., None]:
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
        replaces: drafts.Replaces = None,
        as_json: Json = False,
    ) -> None:
        here = project()
        root = root_of(here, kind)
        parts = dict(zip(PARTS, (context, lesson, application, rationale, consequence), strict=True))
        source = {"session_id": session_id, "branch": branch, "commit": commit}
        values = drafts.gather(words, file, json_file, section=section, priority=priority, **parts, **source)
        if values.get("section", "").strip("# ").lower() == "themes":
            _declare(root, values["text"], as_json)
        else:
            fields = drafts.provenance(values)
            if replaces:
                fields += (("Replaces", replaced_ids(here, listed(replaces))),)
            _add(root, values, fields, as_json)

    command.__doc__ = help
    return command


def _add(root: Root, values: dict[str, str], fields: tuple[tuple[str, str], ...], as_json: bool) -> None:
    parts = {name: values[name] for name in PARTS if name in values}
    entry, due = add(root, Draft(values["text"], parts, values.get("section", ""), fields))
    if as_json:
        say_json(entry.as_json())
    else:
        say(f"✓ Added to {entry.path.relative_to(root.path.parent).as_posix()}")
    unused = ("priority", *PARTS) if root.kind is CONVENTION else ("priority", "section")
    if ignored := [f"--{name}" for name in unused if name in values]:
        warn(f"warning: a {root.kind.name} has no place for {', '.join(ignored)}, so that was not stored")
    if due:
        warn(f"{place(entry.path)} is worth digesting: {due[0].message}; {due[0].remedy}")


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
