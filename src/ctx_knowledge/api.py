"""The functions that `ctx_knowledge` exports. `folder` is any folder of a project, and a refusal is a `CtxError`."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from ctx_knowledge.operations import adding, digest, pages, projects, validation
from ctx_knowledge.operations import search as searching
from ctx_knowledge.operations.packet import GetPacket, get_packet
from ctx_knowledge.project.errors import CtxError as CtxError
from ctx_knowledge.project.options import options_spelt
from ctx_knowledge.project.secrets import masked_data
from ctx_knowledge.results.entries import AddedEntry, KindName, Page
from ctx_knowledge.results.entries import Entry as Entry
from ctx_knowledge.results.findings import Finding as Finding
from ctx_knowledge.results.findings import Validation
from ctx_knowledge.results.packet import Packet
from ctx_knowledge.results.search import Results
from ctx_knowledge.results.themes import Applied as Applied
from ctx_knowledge.results.themes import Digest, Moved, Plan

Where = str | PathLike[str]

# The arguments whose names differ from the command line's flags.
_ARGUMENTS = {"from": "sources", "surface": "surfaces", "tag": "tags", "all": "everything"}


def _argument(name: str) -> str:
    return f"`{_ARGUMENTS.get(name, name)}`"


@options_spelt(_argument)
def parse(text: str, kind: KindName = "learning") -> Page:
    """Read the text of a root. Any text parses, and each entry's `text` is exactly as given."""
    return pages.parse_text(pages.ParseText(text=text, kind=kind))


@options_spelt(_argument)
def validate(folder: Where = ".", *, against: str | None = None) -> Validation:
    """Check a project. With a git ref for `against`, also find the entries and tasks lost since then."""
    request = validation.Validate(against=against, allow_empty=True)
    return masked_data(validation.validate(projects.project_holding(Path(folder)), request))


@options_spelt(_argument)
def add(
    kind: KindName,
    text: str,
    *,
    context: str = "",
    lesson: str = "",
    application: str = "",
    rationale: str = "",
    consequence: str = "",
    section: str = "",
    sources: Sequence[str] = (),
    surfaces: Sequence[str] = (),
    tags: Sequence[str] = (),
    replaces: Sequence[str] = (),
    supersedes: Sequence[str] = (),
    consolidates: Sequence[str] = (),
    allow_secret: bool = False,
    folder: Where = ".",
) -> AddedEntry:
    """Add an entry, as `ctx KIND add` does. It is safe from many threads and processes at once."""
    project = projects.project_holding(Path(folder))
    request = adding.AddEntry(
        kind=kind,
        text=text,
        context=context,
        lesson=lesson,
        application=application,
        rationale=rationale,
        consequence=consequence,
        section=section,
        sources=_listed(sources),
        surfaces=[str(project.top / path) for path in _listed(surfaces)],
        tags=_listed(tags),
        replaces=_listed(replaces),
        supersedes=_listed(supersedes),
        consolidates=_listed(consolidates),
        allow_secret=allow_secret,
    )
    return masked_data(adding.add_entry(project, request))


@options_spelt(_argument)
def propose(file: Where, *, everything: bool = False) -> Digest:
    """Draft a plan for a root or a theme file. Nothing moves. `everything` takes doubtful cuts too."""
    return masked_data(digest.draft_digest(None, digest.DraftDigest(file=Path(file), everything=everything)))


@options_spelt(_argument)
def apply(file: Where, plan: Plan, *, dry_run: bool = False, relink: bool = False) -> Moved:
    """Move entries as `plan` says. It asks nobody, so get a person's approval first."""
    return masked_data(
        digest.apply_plan(None, digest.ApplyPlan(plan=plan, file=Path(file), dry_run=dry_run, relink=relink))
    )


@options_spelt(_argument)
def search(query: str, *, kind: KindName | None = None, limit: int = 10, folder: Where = ".") -> Results:
    """Find entries, staged or folded. A `limit` of 0 gives them all."""
    request = searching.Search(query=query, kind=kind, limit=limit)
    return masked_data(searching.search(projects.project_holding(Path(folder)), request))


@options_spelt(_argument)
def packet(id: str, *, depth: int = 4, most: int = 50, folder: Where = ".") -> Packet:
    """The execution packet of a task or goal. Its cone has at most `depth` hops and `most` items each way."""
    request = GetPacket(id=id, depth=depth, most=most, form="json")
    return masked_data(get_packet(projects.project_holding(Path(folder)), request)["packet"])


def _listed(values: Sequence[str]) -> list[str]:
    """One text where a list is expected is a list with commas."""
    if isinstance(values, str):
        return projects.values_in(values)
    return list(values)
