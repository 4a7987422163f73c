"""`ctx init`: making a project's first pages, and adopting the memory that it already has."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ctx_knowledge.knowledge.borrowed.adoption import as_item
from ctx_knowledge.knowledge.scaffold import Scaffold, initialise
from ctx_knowledge.project.encoding import tokens_in
from ctx_knowledge.project.errors import counted, place
from ctx_knowledge.project.locate import CONTEXT_NAME, named_context, project_above
from ctx_knowledge.project.system import quoted
from ctx_knowledge.results.entries import AdoptedSource, StartedProject


@dataclass(frozen=True, kw_only=True)
class StartProject:
    """`folder` is the context folder. By default it is that of the project here, or `.context` here."""

    folder: Path | None = None


def start_project(request: StartProject) -> StartedProject:
    """Make the files that a project lacks, and adopt the roots and records that it has. It is safe to repeat."""
    context = named_context(request.folder) or _context_here()
    scaffold = initialise(context)
    sources = []
    for source, records in scaffold.sources:
        sources.append(AdoptedSource(path=place(context.parent / source.path), kind=source.kind, records=records))
    return StartedProject(
        context_dir=str(context),
        created=[place(path) for path in scaffold.created],
        adopted=[place(path) for path in scaffold.adopted],
        kept=[place(path) for path in scaffold.kept],
        sources=sources,
        notes=list(_notes_on(scaffold)),
        warnings=list(_warnings_on(scaffold)),
    )


def _context_here() -> Path:
    """The context folder of the project that the working folder is in, or else a new one here."""
    above = project_above(Path.cwd())
    if above:
        return above.context
    return Path.cwd() / CONTEXT_NAME


def _warnings_on(scaffold: Scaffold) -> Iterator[str]:
    remedy = "to keep the tasks there, give each a checkbox and name the file as `tasks` under `files` in .ctxrc"
    for path in scaffold.passed_over:
        yield f"{place(path)}: this is not read; {remedy}"
    for source, records in scaffold.unlisted:
        remedy = f"to have it read, add `{as_item(source)}` to `sources` in .ctxrc"
        yield f"{source.path}: this has {counted(records, source.kind)}, and is not read; {remedy}"


def _notes_on(scaffold: Scaffold) -> Iterator[str]:
    for path, lines, size in scaffold.overgrown:
        yield (
            f"{place(path)} has {lines:,} lines, so each conversation starts with about {tokens_in(size):,} tokens of "
            f"it. `ctx import {quoted(place(path))} --kind convention` previews its sections as entries, which are "
            "given when they apply. What you import can then be cut from it."
        )
