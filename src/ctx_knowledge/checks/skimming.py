"""Checking a large memory without reading the theme files that cannot have a finding.

A file is passed over only if it had none, has not changed, shares no name with another entry, and all that it relies on
is still there. Any other file is read. So every finding comes from the ordinary checks, with a cache or without one.
"""

import os
from collections.abc import Callable, Iterable, Sequence, Set
from functools import cache
from itertools import chain
from pathlib import Path

from ctx_knowledge.checks.summaries import Summary, names_of, stored_summaries
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.lint.tree import findings_in
from ctx_knowledge.knowledge.page import Page, Skimmed, skimmed_page
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.project.stamps import stamp_of


def _always(summary: Summary) -> bool:
    return True


class Skimmer:
    """Loads trees, passing over each page whose stored summary shows that it can have no finding.

    `removed` has the ids of removed entries. `still_holds` says whether a page's surfaces, tasks and tags are still
    there, for the callers that check those.
    """

    def __init__(
        self, top: Path, *, removed: Set[str] = frozenset(), still_holds: Callable[[Summary], bool] = _always
    ) -> None:
        self._removed = removed
        self._still_holds = still_holds
        self._memo = stored_summaries(top)
        self._summaries = self._memo.load()
        self._stamps: dict[Path, str] = {}
        self._exists = cache(os.path.exists)

    def load_tree(self, root: Root, wanted: Path | None = None) -> Tree:
        """The tree, with a stand-in that has no entries for each page that was passed over. `wanted` is read."""

        def stand_in(path: Path) -> Page | None:
            if path == wanted:
                return None
            self._stamps[path] = stamp_of(path)
            summary = self._summaries.get(str(path))
            if summary is None or not self._is_sound(summary, path):
                return None
            skimmed = Skimmed(summary.size, summary.entries, summary.keyed, summary.blobs)
            return skimmed_page(root.kind, path, skimmed)

        tree = load_tree(root, stand_in)
        doubtful = self._must_be_read_after_all(tree)
        if not doubtful:
            return tree
        for path in doubtful:
            del self._summaries[str(path)]
        return self.load_tree(root, wanted)

    def remember(self, trees: Sequence[Tree], findings: Iterable[Finding]) -> None:
        """Store a summary of each page that was read and has no finding."""
        # A page that is too large can still be passed over, since its summary has its size.
        faulty = {finding.path for finding in findings if finding.code != "heavy-page"}
        sound = [page for page in self._read_with_stamps(trees) if page.path not in faulty]
        learned = self._summaries_of(sound)
        if not learned:
            return

        present = {path: summary for path, summary in self._summaries.items() if self._exists(path)}
        self._memo.save(present | learned)

    def _read_with_stamps(self, trees: Sequence[Tree]) -> list[Page]:
        """The pages that were read in full, but for those that were too new to have a stamp."""
        pages = chain.from_iterable(tree.pages.values() for tree in trees)
        return [page for page in pages if not page.skimmed and self._stamps.get(page.path)]

    def _summaries_of(self, pages: Sequence[Page]) -> dict[str, Summary]:
        if not pages:
            return {}

        # With a warm cache there are no such pages, and this brings every check.
        from ctx_knowledge.checks.summarising import can_be_summarised, summary_of

        return {str(page.path): summary_of(page, self._stamps[page.path]) for page in pages if can_be_summarised(page)}

    def _must_be_read_after_all(self, tree: Tree) -> set[Path]:
        """The pages that were passed over, but have changed since or share an id or number with another entry."""
        passed = {path: self._summaries[str(path)] for path in tree.skimmed}
        if not passed:
            return set()
        # A move that began meanwhile may have put an entry from the root into a file that was not read.
        changed = {path for path, summary in passed.items() if stamp_of(path) != summary.stamp}
        return changed | _sharing_a_name(passed, taken=names_of(tree.entries) | self._removed)

    def _is_sound(self, summary: Summary, path: Path) -> bool:
        """Whether the page is unchanged, and all that it relies on is still there."""
        if not summary.stamp or summary.stamp != self._stamps[path]:
            return False
        return all(map(self._exists, summary.links)) and self._still_holds(summary)


def skimmed_findings(top: Path, root: Root, wanted: Path) -> tuple[Tree, list[Finding]]:
    """A tree in which at least the page `wanted` was read, and what is wrong with the tree itself."""
    skimmer = Skimmer(top)
    tree = skimmer.load_tree(root, wanted)
    findings = findings_in(tree)
    skimmer.remember([tree], findings)
    return tree, findings


def _sharing_a_name(passed: dict[Path, Summary], taken: Set[str]) -> set[Path]:
    """The pages with a name that is taken, or that another of them has."""
    seen = set(taken)
    shared: set[str] = set()
    for summary in passed.values():
        names = summary.names.split()
        shared.update(seen.intersection(names))
        seen.update(names)
    if not shared:
        return set()
    return {path for path, summary in passed.items() if not shared.isdisjoint(summary.names.split())}
