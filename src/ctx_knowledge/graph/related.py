"""The files that relate to one, each with its evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ctx_knowledge.graph.classes import folder_of, subject_of
from ctx_knowledge.graph.likelihood import FAINT, Activity, Commit, could_reach, likely_partners
from ctx_knowledge.graph.reading import Graph
from ctx_knowledge.graph.surfaces import plain_surfaces_over
from ctx_knowledge.graph.tiers import MOST_REASONS, Related, Tier, tier_of
from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.patterns import covers

# SQLite before 3.32 takes at most 999 values in a query.
_PATHS_PER_QUERY = 900
# A commit of more files than this is seldom about one thing.
_SMALL_COMMIT = 5


def tiers_for(graph: Graph, paths: Iterable[str], floor: float = 0, most: int = 0) -> dict[str, list[Tier]]:
    """For each path, its related files in three tiers: observed in test runs, declared by someone, and likely.

    With a `floor`, a likely file needs at least that score, and more evidence than one large commit.
    A caller that shows only the `most` first may say so. The likely files after those are then in no set order.
    """
    history = _History(graph)
    tiers = {}
    for path in paths:
        likely = _likely(_Ties(graph, history, path), floor, most)
        tiers[path] = [tier_of(_observed(graph, path)), tier_of(_declared(graph, path)), likely]
    return tiers


def whole_history(graph: Graph) -> tuple[list[Commit], dict[str, Activity]]:
    """Every commit, oldest first, and the activity of every file."""
    history = _History(graph)
    return history.every_commit(), history.activity_of(set(graph.survey.listing.stamps))


def _observed(graph: Graph, path: str) -> Iterator[Related]:
    rows = graph.rows(
        "SELECT source, target, count FROM edges WHERE layer = 'observed_coverage' AND (source = ?1 OR target = ?1)"
        " ORDER BY count DESC, source, target",
        path,
    )
    for source, target, count in rows:
        if target == path:
            yield Related(source, "observed_coverage", f"{counted(count, 'test')} there reached this")
        else:
            yield Related(target, "observed_coverage", f"reached by {counted(count, 'test')} here")


def _declared(graph: Graph, path: str) -> Iterator[Related]:
    for test in graph.sources_of(path, "declared_crosscutting"):
        yield Related(test, "declared_crosscutting", "its CROSSCUTTING_SCOPE covers this")
    yield from _claimed_with(graph, path)
    for target in graph.targets_of(path, "declared_crosscutting"):
        yield Related(target, "declared_crosscutting", "in this test's CROSSCUTTING_SCOPE")


def _claimed_with(graph: Graph, path: str) -> list[Related]:
    """The files that a task or an entry names together with this one. The narrowest claims come first."""
    lines_by_size = defaultdict(list)
    times_seen: Counter[str] = Counter()
    for size, layer, owner in _claims_on(graph, path):
        surfaces = graph.column("SELECT surface FROM claims WHERE layer = ? AND owner = ?", layer, owner)
        times_seen.update(surfaces)
        # A thousand tasks may name one folder, and a line has room for only a few of them.
        worth_listing = [surface for surface in surfaces if times_seen[surface] <= MOST_REASONS]

        field = "scope" if layer == "declared_scope" else "surface"
        reason = f"both in the {field} of {owner}"
        for other in graph.paths.under_any(worth_listing):
            if other != path:
                lines_by_size[size].append(Related(other, layer, reason))

    lines = []
    for size in sorted(lines_by_size):
        lines += sorted(lines_by_size[size], key=lambda line: line.path)
    return lines


def _claims_on(graph: Graph, path: str) -> list[tuple[int, str, str]]:
    """The size, layer and owner of each claim that covers a path, smallest first."""
    claims = set()
    for surface in plain_surfaces_over(path):
        claims.update(graph.rows("SELECT size, layer, owner FROM claims WHERE is_glob = 0 AND surface = ?", surface))
    for glob in graph.column("SELECT DISTINCT surface FROM claims WHERE is_glob = 1"):
        if covers(glob, path):
            claims.update(graph.rows("SELECT size, layer, owner FROM claims WHERE is_glob = 1 AND surface = ?", glob))
    return sorted(claims)


class _History:
    """The stored commits. Files of one folder share most of theirs, so what has been fetched is kept."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._total = graph.count("commits")
        self._commits: dict[int, Commit] = {}
        self._activity: dict[str, Activity] = {}

    def commits_of(self, path: str) -> list[Commit]:
        rows = self._graph.rows("SELECT number, size FROM touches JOIN commits USING (number) WHERE path = ?", path)
        for number, size in rows:
            if number not in self._commits:
                paths = self._graph.column("SELECT path FROM touches WHERE number = ?", number)
                self._commits[number] = Commit(age=self._total - number, size=size, paths=set(paths))
        return [self._commits[number] for number, _ in rows]

    def every_commit(self) -> list[Commit]:
        paths = defaultdict(list)
        for path, number in self._graph.rows("SELECT path, number FROM touches"):
            paths[number].append(path)
        sizes = self._graph.rows("SELECT number, size FROM commits ORDER BY number")
        return [Commit(age=self._total - number, size=size, paths=paths[number]) for number, size in sizes]

    def activity_of(self, paths: set[str]) -> dict[str, Activity]:
        """How much and how lately files have changed, for at least those of `paths` that still exist."""
        missing = list(filter(self._graph.knows, paths - self._activity.keys()))
        # A file that is in no commit yet counts as just changed.
        self._activity.update(dict.fromkeys(missing, Activity(share=0, age=0)))
        for start in range(0, len(missing), _PATHS_PER_QUERY):
            batch = missing[start : start + _PATHS_PER_QUERY]
            placeholders = ", ".join("?" for _ in batch)
            query = f"SELECT path, count(*), max(number) FROM touches WHERE path IN ({placeholders}) GROUP BY path"
            for path, count, last in self._graph.rows(query, *batch):
                self._activity[path] = Activity(share=count / self._total, age=self._total - last)
        return self._activity


class _Ties:
    """What ties other files to one: its commits, its name, its folder and its imports."""

    def __init__(self, graph: Graph, history: _History, path: str) -> None:
        self._graph = graph
        self._history = history
        self._path = path
        self._commits = history.commits_of(path)
        self._together: Counter[str] = Counter()
        for commit in self._commits:
            self._together.update(commit.paths)

        others = "SELECT path FROM artifacts WHERE path != ?"
        self._twins = set(graph.column(f"{others} AND subject = ?", path, subject_of(path)))
        self._neighbours = set(graph.column(f"{others} AND folder = ?", path, folder_of(path)))
        self._imports = dict.fromkeys(graph.sources_of(path, "inferred_import"), "imports this")
        self._imports.update(dict.fromkeys(graph.targets_of(path, "inferred_import"), "imported here"))
        self._otherwise_tied = {*self._twins, *self._neighbours, *self._imports}

    def ranked(self, floor: float) -> list[str]:
        """The files that score at least `floor`, the likeliest first."""
        # One huge commit brings thousands of files, and looking each one up is most of the work.
        activity = self._history.activity_of(could_reach(self._commits, floor) | self._otherwise_tied)
        ranked = likely_partners(
            self._path, self._commits, activity, self._twins, self._neighbours, self._imports, floor
        )
        return _without_context_files(self._graph, ranked, asked_about=self._path)

    def besides(self, paths: list[str]) -> list[str]:
        """All the other files that are tied in any way, in no set order."""
        tied = self._otherwise_tied | (self._together.keys() & self._graph.survey.listing.stamps.keys())
        return _without_context_files(self._graph, list(tied - {self._path, *paths}), asked_about=self._path)

    def by_chance(self) -> set[str]:
        """The files whose only tie is one commit, and a large one. For a file with little history they score well."""
        paths: set[str] = set()
        for commit in self._commits:
            if commit.size > _SMALL_COMMIT:
                paths.update(other for other in commit.paths if self._together[other] == 1)
        return paths - self._otherwise_tied

    def explain(self, other: str) -> list[Related]:
        reasons = {}
        if other in self._together:
            of_all = counted(len(self._commits), "commit")
            reasons["git_cochange"] = f"changed together in {self._together[other]} of {of_all}"
        if other in self._imports:
            reasons["inferred_import"] = self._imports[other]
        if other in self._twins:
            reasons["inferred_twin"] = "same name"
        if other in self._neighbours:
            reasons["inferred_folder"] = "same folder"
        strongest = next(iter(reasons))
        return [Related(other, layer=strongest, reason=", ".join(reasons.values()))]


def _likely(ties: _Ties, floor: float, most: int) -> Tier:
    """The files that history, imports and names suggest will change with this one, the likeliest first."""
    if floor:
        by_chance = ties.by_chance()
        return Tier([path for path in ties.ranked(floor) if path not in by_chance], ties.explain)
    if most:
        best = ties.ranked(FAINT)
        if len(best) >= most:  # The rest are only counted.
            return Tier(best + ties.besides(best), ties.explain)
    return Tier(ties.ranked(0), ties.explain)


def _without_context_files(graph: Graph, paths: list[str], asked_about: str) -> list[str]:
    """The context folder is committed along with everything, so its files relate only to each other."""
    context = f"{graph.project.context.name}/"
    if asked_about.startswith(context):
        return paths
    return [path for path in paths if not path.startswith(context)]
