"""The page's files: what the graph knows of them, and the entries that are anchored to each."""

from collections import defaultdict
from collections.abc import Mapping

from ctx_knowledge.graph import likelihood
from ctx_knowledge.graph.classes import is_test_module, subject_of
from ctx_knowledge.graph.likelihood import Activity, heat_of, rarity_of, weights_of
from ctx_knowledge.graph.reading import Graph
from ctx_knowledge.graph.related import whole_history
from ctx_knowledge.graph.tiers import MOST_REASONS
from ctx_knowledge.operations.viewing.selection import Selection
from ctx_knowledge.project.progress import tracked
from ctx_knowledge.recall.evidence import Question
from ctx_knowledge.results.view import ShownClaim, ShownCommit, ShownFile, ShownFiles
from ctx_knowledge.work.board import Board

# The other layers are ranked from commits, claims and names, and not from their edges.
_LAYERS = ("observed_coverage", "declared_crosscutting", "inferred_import")
_WORTH = {
    "import": likelihood.IMPORT,
    "test_twin": likelihood.TEST_TWIN,
    "twin": likelihood.TWIN,
    "folder": likelihood.FOLDER,
    "least_total": likelihood.LEAST_TOTAL,
}


def shown_files(graph: Graph, board: Board) -> ShownFiles:
    classes = dict(graph.classed_files())
    numbers = {path: number for number, path in enumerate(classes)}
    commits, activity = whole_history(graph)
    claims = _claims(graph)
    surfaces = set()
    for claim in claims:
        surfaces.update(claim["surfaces"])
    for item in board.items:
        surfaces.update(item.values("Surface"), item.values("Scope"))
    return ShownFiles(
        files=[_shown_file(graph, path, sort, activity[path]) for path, sort in classes.items()],
        commits=[_shown_commit(commit, numbers) for commit in commits],
        edges={layer: _edges(graph, layer, numbers) for layer in _LAYERS},
        claims=claims,
        under={surface: [numbers[path] for path in graph.paths.under(surface)] for surface in sorted(surfaces)},
        worth=_WORTH,
        most_reasons=MOST_REASONS,
        memory_folder=f"{graph.project.context.name}/",
        notes=graph.notes(),
    )


def add_knowledge(selection: Selection, shown: ShownFiles) -> ShownFiles:
    """Give each file the entries that are anchored to it, or that mention it."""
    for file in tracked(shown["files"], len(shown["files"]), "Matching files"):
        known = selection.known(Question(paths=[file["path"]]))
        if known["found"] or known["withheld"]:
            file["known"] = known
    return shown


def _shown_file(graph: Graph, path: str, sort: str, activity: Activity) -> ShownFile:
    file = ShownFile(
        path=path,
        sort=sort,
        subject=subject_of(path),
        is_test=is_test_module(path),
        rarity=rarity_of(activity),
        heat=heat_of(activity),
    )
    notes = graph.notes_on_reading(path)
    if notes:
        file["notes"] = notes
    return file


def _shown_commit(commit: likelihood.Commit, numbers: Mapping[str, int]) -> ShownCommit:
    weight, part = weights_of(commit)
    return ShownCommit(weight=weight, part=part, files=[numbers[path] for path in commit.paths if path in numbers])


def _edges(graph: Graph, layer: str, numbers: Mapping[str, int]) -> list[tuple[int, int, int]]:
    return [(numbers[edge.source], numbers[edge.target], edge.times) for edge in graph.edges(layer)]


def _claims(graph: Graph) -> list[ShownClaim]:
    surfaces = defaultdict(list)
    for size, layer, owner, surface in graph.claims():
        surfaces[size, layer, owner].append(surface)
    return [
        ShownClaim(layer=layer, owner=owner, size=size, surfaces=own) for (size, layer, owner), own in surfaces.items()
    ]
