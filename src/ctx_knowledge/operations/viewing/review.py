"""A digest's plan as the page shows it for review: every theme that entries could go to, and every entry in play."""

from collections.abc import Iterator, Mapping, Set
from hashlib import sha256
from pathlib import Path

from ctx_knowledge.disclosure import fold
from ctx_knowledge.disclosure.plan import Pick, Plan, is_placeholder, slug_path
from ctx_knowledge.disclosure.plan_comments import drafted_pages, with_advice
from ctx_knowledge.disclosure.planfile import PlanFile
from ctx_knowledge.disclosure.preview import digest_of
from ctx_knowledge.knowledge.bullets import GIST_CEILING
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.kinds import LEARNING, Kind
from ctx_knowledge.knowledge.lint.cuts import Run, mostly_keyed, runs_in
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.serving import served_entries
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.operations.digest import Target, find_target
from ctx_knowledge.project.encoding import size_of
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.system import quoted
from ctx_knowledge.results.view import ReviewedEntry, ReviewedPlan, ReviewedTheme, ShownReview


def shown_review(project: Project, plan: str | Mapping[str, object], source: Path, file: Path | None) -> ShownReview:
    """A plan that the mover would refuse is refused here in the same words."""
    plans = PlanFile(plan, source)
    reviewed = []
    for target in _targets(project, plans, file):
        advised = with_advice(plans.plan_for(target.root.kind))
        reviewed.append(_Review(target, advised).as_json(project))
    return ShownReview(
        key=sha256(repr(reviewed).encode(errors="replace")).hexdigest(),
        longest_gist=GIST_CEILING,
        plans=reviewed,
    )


def _targets(project: Project, plans: PlanFile, file: Path | None) -> list[Target]:
    """The page that was named. Otherwise, for each kind, the page that the plan was drafted for, or else the root."""
    if file:
        return [find_target(project, file, _only_kind(plans.stated_kinds))]
    drafted = drafted_pages(plans.text)
    targets = []
    for kind in plans.stated_kinds or [LEARNING]:
        target = find_target(project, None, kind.name)
        themes = [path for path in drafted if path.resolve().is_relative_to(target.root.folder.resolve())]
        if themes:
            target = find_target(project, themes[0], kind.name)
        targets.append(target)
    return targets


def _only_kind(kinds: list[Kind]) -> str | None:
    if len(kinds) == 1:
        return kinds[0].name
    return None


class _Review:
    """One plan, tried in a dry run against the page that it is for."""

    def __init__(self, target: Target, plan: Plan) -> None:
        root, self._page, self._removed = target
        outcome = fold.apply_plan(root, self._page, plan, self._removed, dry_run=True)
        self._tree = outcome.before
        self._plan = fold.spelt_out(self._tree, self._page, plan, self._removed)
        self._digest = digest_of(self._page, self._plan, outcome, held=[])
        self._keys = _keys_below(self._tree, self._page)

    def as_json(self, project: Project) -> ReviewedPlan:
        page = self._tree.page_at(self._page)
        return ReviewedPlan(
            kind=page.kind.name,
            path=place(self._page, start=project.top),
            drafted_for=place(self._page),
            arguments=self._arguments(),
            title=page.title or self._page.stem,
            size=self._digest["sizes"]["before"],
            size_after=self._digest["sizes"]["after"],
            themes=self._themes(),
            entries=self._entries(),
            warnings=[f"line {finding['line']}: {finding['message']}" for finding in self._digest["unread"]],
        )

    def _arguments(self) -> str:
        root = self._tree.root
        page = quoted(place(self._page))
        if root.path.name == root.kind.file_name:
            return page
        return f"{page} --kind {root.kind.name}"

    def _themes(self) -> list[ReviewedTheme]:
        """Those that exist, in the order of their lists, and then those that the plan makes."""
        themes = {}
        for path, key in self._keys.items():
            if key:
                themes[key] = self._existing_theme(path)
        for assignment in self._plan.assignments:
            key = slug_path(assignment.parent, assignment.slug)
            theme = themes.setdefault(key, _new_theme(key, parent=assignment.parent, name=assignment.theme))
            theme["gist"] = assignment.gist or ""
            theme["suggestion"] = assignment.suggestion
        return list(themes.values())

    def _existing_theme(self, path: Path) -> ReviewedTheme:
        listed = self._tree.themes[path]
        theme = _new_theme(self._keys[path], parent=self._keys[listed.parent.path], name=listed.name)
        theme["new"] = False
        theme["needs_name"] = False
        theme["gist"] = listed.gist
        theme["old_gist"] = listed.gist
        theme["count"] = len(served_entries(self._tree.pages[path], self._removed))
        return theme

    def _entries(self) -> list[ReviewedEntry]:
        """All that are staged, and those that the plan moves further down from a theme."""
        picks = {}
        for assignment in self._plan.assignments:
            for pick in assignment.entries:
                picks[pick.id] = (pick, slug_path(assignment.parent, assignment.slug))
        is_keyed = mostly_keyed(self._tree)
        entries: dict[str, ReviewedEntry] = {}
        for page, home in self._pages():
            served = self._served_on(page)
            for run in runs_in(page, is_keyed):
                for id in _in_play(run, served.keys(), picks.keys(), is_staged=not home):
                    pick, theme = picks.get(id, (Pick(), home))
                    # An interrupted fold leaves a second copy further down.
                    entries.setdefault(id, _reviewed_entry(served[id], pick, run, home=home, theme=theme))
        return list(entries.values())

    def _pages(self) -> Iterator[tuple[Page, str]]:
        """Each page with its key. The files of the inbox have the root's."""
        for path, key in self._keys.items():
            for page in self._tree.staging_pages(path):
                yield page, key

    def _served_on(self, page: Page) -> dict[str, Entry]:
        """Without removed entries, and those in the inbox that only add to another."""
        own = set(self._tree.entries_on(page))
        return {entry.id: entry for entry in served_entries(page, self._removed) if entry in own}


def _keys_below(tree: Tree, page: Path) -> dict[Path, str]:
    """The page, and each theme that a plan for it can name, with its slug path from there."""
    keys = {page: ""}
    for path, theme in tree.themes.items():
        parent = theme.parent.path
        if parent in keys and path.parent == tree.folder_of(parent):
            keys[path] = slug_path(keys[parent], path.stem)
    return keys


def _in_play(run: Run, served: Set[str], picked: Set[str], *, is_staged: bool) -> list[str]:
    ids = [entry.id for entry in run.entries if entry.id in served]
    if is_staged:
        return ids
    return [id for id in ids if id in picked]


def _new_theme(key: str, *, parent: str, name: str) -> ReviewedTheme:
    return ReviewedTheme(
        key=key,
        parent=parent,
        name=name,
        gist="",
        suggestion="",
        new=True,
        needs_name=is_placeholder(name),
        old_gist="",
        count=0,
    )


def _reviewed_entry(entry: Entry, pick: Pick, run: Run, *, home: str, theme: str) -> ReviewedEntry:
    text = entry.content
    size = size_of(entry.text)
    if pick.tail:
        text = entry.text + entry.tail.rstrip()
        size += size_of(entry.tail)
    return ReviewedEntry(
        id=entry.id,
        title=entry.title,
        date=entry.date,
        text=text,
        size=size,
        home=home,
        theme=theme,
        tail=pick.tail,
        uncertain=pick.uncertain,
        alternatives=list(pick.alternatives),
        overlaps=list(pick.overlaps),
        run=[member.id for member in run.entries],
        doubts=[f"{doubt.message}; {doubt.remedy}" for doubt in run.doubts],
    )
