"""Letting a repository's tracked links and settings lead outside it, and taking that back."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.locate import named_context, top_above
from ctx_knowledge.project.repository import repository_top
from ctx_knowledge.project.trust import Untrusted, repository_key
from ctx_knowledge.project.user import Grant, parse_user_settings, user_settings_path
from ctx_knowledge.project.writer import Writer, exclusively
from ctx_knowledge.results.trust import Trusted, TrustedPath
from ctx_knowledge.setup.grants import find_escapes, with_grants


@dataclass(frozen=True, kw_only=True)
class Trust:
    """`paths` are links, or places outside. With none, it is all that the repository leads to."""

    context: Path | None = None
    paths: Sequence[Path] = ()
    remove: bool = False
    dry_run: bool = False


def trust(request: Trust) -> Trusted:
    """Record in the user's own configuration which paths outside a repository it may lead to.

    It takes no project, since an untrusted one cannot be opened.
    """
    project_top = _project_top(request.context)
    top = repository_top(project_top)
    if top is None:
        raise CtxError("this is not in a git repository", "nothing needs trusting outside one", project_top)
    repository = repository_key(top)
    named = [Path(os.path.realpath(path)) for path in request.paths]
    configuration = user_settings_path()

    def record(writer: Writer) -> Trusted:
        text = read_if_present(configuration)
        grants = list(parse_user_settings(text or "", configuration).trusted)
        if request.remove:
            changes = _to_remove(grants, repository, named)
            after = [grant for grant in grants if grant not in changes]
        else:
            changes = _to_add(grants, _grants_needed(find_escapes(top, project_top), repository, named))
            after = [*grants, *changes]

        if changes:
            writer.write(configuration, text, with_grants(text or "", after, configuration))
        return _described(repository, configuration, changes, after)

    preview = exclusively(configuration, record, dry_run=True)
    if request.dry_run or not preview["changed"]:
        return preview
    configuration.parent.mkdir(parents=True, exist_ok=True)
    return exclusively(configuration, record)


def _described(repository: Path, configuration: Path, changes: dict[Grant, str | None], after: list[Grant]) -> Trusted:
    return Trusted(
        repository=str(repository),
        configuration=str(configuration),
        changed=[TrustedPath(path=str(grant.path), through=through) for grant, through in changes.items()],
        trusted=[str(grant.path) for grant in after if grant.repository == repository],
        warnings=[],
    )


def _project_top(context: Path | None) -> Path:
    named = named_context(context)
    if named:
        return named.parent.resolve()
    return top_above(Path.cwd()) or Path.cwd()


def _grants_needed(escapes: list[Untrusted], repository: Path, named: list[Path]) -> dict[Grant, str | None]:
    """A grant for each of the `named` paths, or with none for every escape, with the tracked file that needs it."""
    changes: dict[Grant, str | None] = {Grant(repository, path): None for path in named}
    for escape in escapes:
        if escape.path and (not named or escape.target in named):
            changes[Grant(repository_key(escape.top), escape.target)] = place(escape.path)
    return changes


def _to_add(grants: list[Grant], needed: dict[Grant, str | None]) -> dict[Grant, str | None]:
    """The needed grants that have not been given yet."""
    return {grant: through for grant, through in needed.items() if grant not in grants}


def _to_remove(grants: list[Grant], repository: Path, named: list[Path]) -> dict[Grant, str | None]:
    """The grants for the `named` paths, or with none all of them, in this repository and its submodules."""
    ours = [grant for grant in grants if grant.repository.is_relative_to(repository)]
    if named:
        ours = [grant for grant in ours if grant.path in named]
    return dict.fromkeys(ours)
