"""Showing an entry, a theme or a task by its name, exactly as it is written."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctx_knowledge.knowledge.corpus import Corpus, read_corpus
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.kinds import kind_named
from ctx_knowledge.knowledge.serving import served_text
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.results import entries as results


@dataclass(frozen=True, kw_only=True)
class ShowTexts:
    """Each name is an entry's id, timestamp, number or title, a theme's name or slug, or a task's id or title."""

    names: Sequence[str]
    kind: str | None = None


def show_texts(project: Project, request: ShowTexts) -> results.Shown:
    """Entries, themes and tasks, each with its exact text."""
    kind = None
    if request.kind:
        kind = kind_named(request.kind)
    corpus = read_corpus(project, kind)
    shown = results.Shown(results=[], warnings=[])
    for name in request.names:
        _add_shown(shown, project, corpus, name, with_tasks=kind is None)
    shown["warnings"] = corpus.warnings + shown["warnings"]
    return shown


def _add_shown(shown: results.Shown, project: Project, corpus: Corpus, name: str, *, with_tasks: bool) -> None:
    """Add what `name` names: a theme, or else an entry, an archived entry or a task."""
    theme = corpus.find_theme(name)
    if theme:
        page = theme.page
        text = served_text(page, corpus.removed)
        result = results.ShownTheme(kind=page.kind.name, theme=theme.slug, path=place(page.path), text=text)
        shown["results"].append(result)
    elif corpus.matches(name):
        shown["results"].append(_shown_entry(corpus, corpus.find(name)))
    else:
        try:
            _add_archived(shown, project, corpus, name)
        except CtxError:
            if not with_tasks or not _add_task(shown, project, name):
                raise


def _add_task(shown: results.Shown, project: Project, name: str) -> bool:
    """Add the task of that name, and say whether there is one."""
    from ctx_knowledge.operations.task_search import task_called

    named = task_called(project, name)
    if named is None:
        return False
    shown["results"].append(named.task)
    shown["warnings"] += named.warnings
    return True


def _add_archived(shown: results.Shown, project: Project, corpus: Corpus, name: str) -> None:
    from ctx_knowledge.knowledge.consolidation import find_live_or_archived

    entry = find_live_or_archived(project, corpus, name)
    result = _shown_entry(corpus, entry)
    warning = f"{entry.id} is in the archive"
    successor = corpus.successor_of(entry.id)
    if successor:
        result["replaced_by"] = successor.id
        warning += f'; {successor.id} "{successor.title}" has taken its place'
    shown["results"].append(result)
    shown["warnings"].append(warning)


def _shown_entry(corpus: Corpus, entry: Entry) -> results.ShownEntry:
    slug = None
    if entry.path in corpus.themes:
        slug = corpus.themes[entry.path].slug
    return results.ShownEntry(
        **entry.as_json(),
        theme=slug,
        superseded=entry.superseded,
        replaced_by=None,
        text=entry.written,
    )
