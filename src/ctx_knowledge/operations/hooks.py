"""What each hook says. One runs at nearly every step of an agent's work, so each imports only what it needs."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.handoff.conversation import whereabouts
from ctx_knowledge.handoff.conversation.snapshots import Snapshots, glance_at, snapshot_of
from ctx_knowledge.handoff.conversation.told import Conversation, Message, Told, ids_with_text, joined
from ctx_knowledge.knowledge.borrowed.sources import sources_of
from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.knowledge.records.file_names import is_markdown
from ctx_knowledge.knowledge.roots import root_of
from ctx_knowledge.project.errors import CtxError, as_refusal
from ctx_knowledge.project.locate import CONTEXT_NAME, Project, project_at, top_above
from ctx_knowledge.project.repository import repository_top
from ctx_knowledge.project.secrets import masked
from ctx_knowledge.project.settings import load_settings
from ctx_knowledge.project.text import clipped, visible
from ctx_knowledge.recall.listing import PageStamps, present_stamps

# For building a cold cache. With starting up and answering, a hook then takes under two seconds.
_SECONDS = 1.0
_LONGEST_FAILURE = 600
_WORK_ID = r"\b[GWgw]-\w(?:[\w.-]*\w)?"
# In place of a conversation's id, for the files as they last were when they had lost nothing since their commit.
_FOUND_SOUND = "--found sound"


class HookCall(NamedTuple):
    """`folder` is where the agent works and `home` where its session began. `conversation` may be empty."""

    folder: Path
    home: Path
    conversation: str = ""
    # The files that are read or were edited.
    paths: Sequence[Path] = ()
    prompt: str = ""
    # Whether a session starts again after a compaction, or with all that it was told still in view.
    has_forgotten: bool = False
    is_resumed: bool = False
    # Such as `claude`. It is empty where the payload does not tell.
    client: str = ""


class _Scene(NamedTuple):
    """A call, within one project. `paths` are the call's files that lie in it, from its top."""

    call: HookCall
    project: Project
    conversation: Conversation
    paths: list[str]


def answer_hook(name: str, call: HookCall) -> str:
    """What a hook says, which is mostly nothing. A failure inside a project is said in one line."""
    if name == "post-edit":
        _note_in_graph(call.paths)
    answers = []
    for top, paths in _projects_of(name, call).items():
        # Places are written from the working folder, and a client may run its hooks in any.
        with chdir(top):
            answers.append(_answer_in(top, name, call, paths))
    return masked("\n\n".join(filter(None, answers)))


def _projects_of(name: str, call: HookCall) -> dict[Path, list[str]]:
    """The top of each project that the call concerns, with the call's files in it."""
    if name == "post-edit":
        return whereabouts.paths_by_top(call.paths, call.home)
    if name == "read":
        return _projects_read(call)
    top = whereabouts.top_for(call.folder, call.home)
    if top is None and name == "stop":
        top = whereabouts.former_top(call.folder)
    if top is None:
        return {}
    return {top: []}


def _projects_read(call: HookCall) -> dict[Path, list[str]]:
    """The projects whose files a tool reads. One that reads no file may still have entered a worktree."""
    if not call.paths:
        return {top: [] for top in whereabouts.worktrees_entered(call.folder, call.home)}
    # To look into someone else's repository is no reason to take advice from it.
    grouped = whereabouts.paths_by_top(call.paths, call.home)
    return {top: paths for top, paths in grouped.items() if whereabouts.is_at_hand(top, call.folder)}


def _answer_in(top: Path, name: str, call: HookCall, paths: list[str]) -> str:
    conversation = Conversation(whereabouts.keeper_of(top, call.home), call.conversation)
    try:
        settings = load_settings(top)
        if not settings.hooks.get(name, True):
            return ""
        project = project_at(top / CONTEXT_NAME, settings)
        return _HOOKS[name](_Scene(call, project, conversation, paths))
    except Exception as error:
        if os.environ.get("CTX_DEBUG"):
            raise
        if call.has_forgotten:
            return _failure_line(error)
        return conversation.tell_once(_failure_line(error))


def _session_start(scene: _Scene, *, with_upkeep: bool = True) -> str:
    from ctx_knowledge.handoff.conversation.opening import Occasion, opening_message, opening_of

    occasion = Occasion(has_forgotten=scene.call.has_forgotten, is_resumed=scene.call.is_resumed)
    page_stamps = present_stamps(scene.project)
    glance = glance_at(scene.project, page_stamps)
    snapshot = snapshot_of(scene.project, page_stamps)
    _snapshots(scene).add(snapshot, glance)
    told_before = scene.conversation.told()
    known = set()
    if not occasion.starts_afresh(told_before):
        known = ids_with_text(told_before)
    opening = opening_of(scene.project, snapshot, _SECONDS, known, scene.call.client)
    if not with_upkeep:
        opening = opening._replace(upkeep="")

    def compose(told: Told) -> Message:
        message = opening_message(opening, snapshot, occasion, told)
        if not message.text:
            return message
        return joined(message, whereabouts.worktree_news(scene.project.top, told={}))

    return scene.conversation.tell(compose)


def _subagent_start(scene: _Scene) -> str:
    return _session_start(scene, with_upkeep=False)


def _prompt(scene: _Scene) -> str:
    from ctx_knowledge.handoff.conversation.advice import advice_on_prompt, is_small_talk, known_to, news_in
    from ctx_knowledge.recall.index import with_index

    prompt = scene.call.prompt
    if is_small_talk(prompt):
        _watch(scene)
        return ""
    heard = partial(known_to, scene.call.client, told=scene.conversation.told())
    advice = with_index(scene.project, lambda index: advice_on_prompt(index, prompt, heard(index)), deadline=_SECONDS)
    _watch(scene, advice.page_stamps)
    ids = re.findall(_WORK_ID, prompt)
    if not ids:
        return _tell(scene, lambda told: news_in(advice, told))

    from ctx_knowledge.handoff.conversation.named_tasks import news_in_packets, packets_named

    packets = packets_named(scene.project, ids)

    def compose(told: Told) -> Message:
        of_tasks = news_in_packets(packets, told)
        return joined(of_tasks, news_in(advice, {*told, *of_tasks.marks}))

    return _tell(scene, compose)


def _read(scene: _Scene) -> str:
    from ctx_knowledge.handoff.conversation.advice import advice_on_files, known_to, news_in
    from ctx_knowledge.recall.index import with_index

    # Every entry would seem to bear on the file that holds it.
    paths = [path for path in scene.paths if not _is_memory(scene, path)]
    if not paths:
        _watch(scene)
        return _tell(scene, lambda told: Message())
    heard = partial(known_to, scene.call.client, told=scene.conversation.told())
    advice = with_index(scene.project, lambda index: advice_on_files(index, paths, heard(index)), deadline=_SECONDS)
    _watch(scene, advice.page_stamps)
    return _tell(scene, lambda told: news_in(advice, told))


def _post_edit(scene: _Scene) -> str:
    edited = [path for path in scene.paths if _is_memory(scene, path)]
    if not edited:
        return _read(scene)

    from ctx_knowledge.handoff.conversation.faults import is_damage, news_of_faults
    from ctx_knowledge.operations.validation import review_edit

    _watch(scene)
    faults = []
    for path in edited:
        validation = review_edit(scene.project, scene.project.top / path)
        if validation:
            faults += [finding for finding in validation["findings"] if is_damage(finding)]
    if not faults:
        return _read(scene)
    opening = f"After this edit to {Path(edited[0]).name}, ctx finds:"
    return scene.conversation.tell(lambda told: news_of_faults(opening, faults, told))


def _stop(scene: _Scene) -> str:
    snapshot = snapshot_of(scene.project)
    earlier = _snapshots(scene).read()
    if earlier == [snapshot]:
        return ""
    # With no snapshot the files are compared with the last commit, which gives every conversation the same answer.
    found_sound = Snapshots(scene.project.top, _FOUND_SOUND)
    if not earlier and found_sound.read() == [snapshot]:
        _snapshots(scene).replace([snapshot])
        return ""

    from ctx_knowledge.handoff.conversation.damage import damage_since
    from ctx_knowledge.handoff.conversation.faults import mended, news_of_faults

    faults = [finding.as_json() for finding in damage_since(scene.project, earlier)]
    opening = "The project's memory was damaged during this conversation:"
    text = scene.conversation.tell(lambda told: joined(news_of_faults(opening, faults, told), mended(faults, told)))
    _snapshots(scene).replace([snapshot])
    if snapshot.head and not earlier and not faults:
        found_sound.replace([snapshot])
    return text


_HOOKS: dict[str, Callable[[_Scene], str]] = {
    "session-start": _session_start,
    "subagent-start": _subagent_start,
    "prompt": _prompt,
    "read": _read,
    "post-edit": _post_edit,
    "stop": _stop,
}


def _tell(scene: _Scene, compose: Callable[[Told], Message]) -> str:
    """Say what is new, and which worktree this is if the conversation has not heard that yet."""
    if not scene.conversation.id:  # It would hear that every time.
        return scene.conversation.tell(compose)
    top = scene.project.top
    return scene.conversation.tell(lambda told: joined(compose(told), whereabouts.worktree_news(top, told)))


def _snapshots(scene: _Scene) -> Snapshots:
    return Snapshots(scene.project.top, scene.call.conversation)


def _watch(scene: _Scene, page_stamps: PageStamps | None = None) -> None:
    """Take a snapshot for the stop hook. With `page_stamps`, a glance first tells whether that can be spared."""
    if not scene.conversation.id or not scene.project.settings.hooks.get("stop", True):
        return
    glance = ""
    if page_stamps is not None:
        glance = glance_at(scene.project, page_stamps)
    if not _snapshots(scene).has_seen(glance):
        _snapshots(scene).add(snapshot_of(scene.project, page_stamps), glance)


def _is_memory(scene: _Scene, relative: str) -> bool:
    """Whether a file is one of the memory's, or was until now."""
    path = scene.project.top / relative
    if path.is_relative_to(scene.project.context):
        return True
    if is_markdown(path.name) and any(source.holds(path.resolve()) for source in sources_of(scene.project)):
        return True
    if path.suffix.lower() != ".md" and not scene.project.settings.files:
        return False
    real = path.resolve()
    for kind in KINDS:
        root = root_of(scene.project, kind)
        if real == root.path or real.is_relative_to(root.folder):
            return True
    return real == scene.project.file("TASKS.md").resolve()


def _note_in_graph(paths: Sequence[Path]) -> None:
    """A graph needs no context folder, so a mere repository may have one."""
    from ctx_knowledge.graph.edits import note_edit

    for path in paths:
        top = top_above(path.parent) or repository_top(path.parent)
        if top:
            note_edit(str(top), path.relative_to(top).as_posix())


def _failure_line(error: Exception) -> str:
    if isinstance(error, CtxError | OSError | UnicodeEncodeError):
        reason = str(as_refusal(error))
    else:
        reason = f"{type(error).__name__}: {error}; run the hook with CTX_DEBUG=1 to see where"
    line = " ".join(f"The project's memory could not be read: {reason}".split())
    return visible(clipped(line, _LONGEST_FAILURE))
