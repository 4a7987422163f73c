"""Gathering what the HTML page shows, and writing it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ctx_knowledge.checks.drift import Survey, survey
from ctx_knowledge.graph.opening import with_graph
from ctx_knowledge.knowledge.gaps import gap_for
from ctx_knowledge.operations.viewing.attention import shown_attention, start_ageing
from ctx_knowledge.operations.viewing.files import add_knowledge, shown_files
from ctx_knowledge.operations.viewing.knowledge import shown_knowledge
from ctx_knowledge.operations.viewing.pieces import json_in_pieces
from ctx_knowledge.operations.viewing.selection import Selection
from ctx_knowledge.operations.viewing.work import shown_work
from ctx_knowledge.project.cache import cache_in
from ctx_knowledge.project.errors import CtxError, place, places_shown_from
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.project.secrets import masked
from ctx_knowledge.project.trust import require_trusted
from ctx_knowledge.project.whole_files import replace_file
from ctx_knowledge.recall.index import Index, with_index
from ctx_knowledge.results.view import PageData, ShownReview, WrittenPage
from ctx_knowledge.work.claims import Claims
from ctx_knowledge.work.invariants import gaps_in


@dataclass(frozen=True, kw_only=True)
class WritePage:
    """Without `out`, the page goes in the cache.

    With a `plan`, as text or a dictionary, the page opens on a review of it. `source` is the plan's own file, and
    `file` the root or theme file that it is for, where the plan does not say. With `also`, the page has
    the entries of the user's own folders too.
    """

    out: Path | None = None
    plan: str | Mapping[str, object] | None = None
    source: Path = Path("plan")
    file: Path | None = None
    also: bool = False


@dataclass(frozen=True, kw_only=True)
class Content:
    """What a page is made from. `json` is its `PageData` in pieces, with secrets masked."""

    name: str
    date: str
    has_review: bool
    json: Iterator[str]


def write_page(project: Project, request: WritePage, render: Callable[[Content], Iterable[str]]) -> WrittenPage:
    """Write the page whole, or not at all. `render` turns its content into pieces of HTML."""
    if request.out:
        _check_name(request.out)
    review = _review_of(project, request)
    path = request.out or _path_in_cache(project, review)
    require_trusted(path)
    data = page_data(project, review, also=request.also)
    json = map(masked, json_in_pieces(data))
    content = Content(name=masked(data["name"]), date=data["date"], has_review=bool(review), json=json)
    html = b"".join(piece.encode(errors="replace") for piece in render(content))
    replace_file(path, html)
    return WrittenPage(path=place(path), size=len(html), warnings=data["warnings"])


def page_data(project: Project, review: ShownReview | None = None, *, also: bool = False) -> PageData:
    """The knowledge, the work and the files of a project, and what among them needs attention."""
    with places_shown_from(project.top), ThreadPoolExecutor(1) as background:
        surveyed = survey(project)
        ageing = start_ageing(background, project, surveyed)
        claims = Claims(project, surveyed.board)
        files = with_graph(project, lambda graph: shown_files(graph, surveyed.board))

        def gather(index: Index) -> PageData:
            selection = Selection(index, personal=also)
            return PageData(
                name=project.top.resolve().name,
                date=str(date.today()),
                knowledge=shown_knowledge(selection, surveyed.trees),
                work=shown_work(selection, surveyed.board, claims),
                files=add_knowledge(selection, files),
                attention=shown_attention(selection, surveyed, ageing),
                review=review,
                warnings=_gaps(selection, surveyed) + claims.warnings,
            )

        return with_index(project, gather)


def _check_name(path: Path) -> None:
    require_trusted(path)
    if path.resolve().suffix.lower() not in (".html", ".htm"):
        raise CtxError("the page is HTML", "give it a name such as memory.html", path)


def _path_in_cache(project: Project, review: ShownReview | None) -> Path:
    """A review has a name of its own, so that a plain `ctx view` does not replace it while it is open."""
    name = "view.html"
    if review:
        name = "review.html"
    path = cache_in(project.top) / name
    _check_name(path)
    return path


def _review_of(project: Project, request: WritePage) -> ShownReview | None:
    if request.plan is None:
        if request.file:
            raise CtxError(f"{option('file')} says which page a plan is for", f"add {option('plan')}, or leave it out")
        return None
    from ctx_knowledge.operations.viewing.review import shown_review

    return shown_review(project, request.plan, request.source, request.file)


def _gaps(selection: Selection, surveyed: Survey) -> list[str]:
    return [*selection.gaps, *(str(gap_for(finding)) for finding in gaps_in(surveyed.board))]
