"""How well `ctx digest` agrees with the themes that people chose: `python -m benchmarks.themes [FOLDER]`.

FOLDER holds folded roots; by default it is `$CTX_REAL_DATA/folded`. Each folded entry in turn is taken back to
staging and proposed for. Gists are blanked, since they were written from the very entries held out.
"""

import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterable
from math import comb
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.disclosure.plan import slug_path
from ctx_knowledge.disclosure.propose import propose
from ctx_knowledge.disclosure.rewrite import bullet_edit
from ctx_knowledge.knowledge.bullets import bullet_line
from ctx_knowledge.knowledge.corpus import load_trees
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.splice import splice
from ctx_knowledge.project.extras import has_extra
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.settings import Settings


class Trial(NamedTuple):
    """The slug path of an entry's real theme, and those that were proposed, best first."""

    real: str
    proposed: list[str]


def folded(tree: Tree) -> list[Entry]:
    entries = []
    for path in tree.themes:
        entries += tree.pages[path].entries
    return entries


def staged(entry: Entry) -> str:
    return f"## {entry.content.lstrip('# ')}\n\n"


def without_gists(page: Page) -> str:
    return splice(page.text, [bullet_edit(page, bullet, bullet.name, "", bullet.link) for bullet in page.bullets])


def trial_for(tree: Tree, entry: Entry) -> Trial:
    """Propose a theme for one entry, with nothing else in staging."""
    texts = {path: without_gists(page) for path, page in tree.pages.items() if page.bullets}
    texts[entry.path] = without_gists(tree.pages[entry.path]).replace(entry.text, "")
    bullets = [bullet_line(bullet.name, "", bullet.link) for bullet in tree.page.bullets]
    texts[tree.root.path] = staged(entry) + "## Themes\n\n" + "\n".join(bullets) + "\n"
    plan = propose(tree.with_texts(texts), tree.root.path, everything=True).plan
    [assignment] = [assignment for assignment in plan.assignments if assignment.entries]
    [pick] = assignment.entries
    proposed = [slug_path(assignment.parent, slug) for slug in (assignment.slug, *pick.alternatives)]
    return Trial(tree.slug_of(entry.path), proposed)


def first_grouping(tree: Tree) -> float:
    """The adjusted Rand index of a digest of the same entries, all unfolded, against their real themes."""
    real = {entry.id: entry.path for entry in folded(tree)}
    texts = dict.fromkeys(tree.pages) | {tree.root.path: "".join(map(staged, folded(tree)))}
    plan = propose(tree.with_texts(texts), tree.root.path, everything=True).plan
    labels = []
    for assignment in plan.assignments:
        labels += [(real[pick.id], assignment.slug) for pick in assignment.entries]
    in_both = pairs_alike(labels)
    in_real = pairs_alike(theme for theme, _ in labels)
    in_proposed = pairs_alike(slug for _, slug in labels)
    by_chance = in_real * in_proposed / comb(len(labels), 2)
    return (in_both - by_chance) / ((in_real + in_proposed) / 2 - by_chance)


def pairs_alike(labels: Iterable[Hashable]) -> int:
    return sum(comb(count, 2) for count in Counter(labels).values())


def table_row(context: Path, *, semantic: bool) -> str:
    # With no ceiling, a heavy theme is not split, so each proposal is among the themes that people made.
    settings = Settings(semantic=semantic, theme_page_byte_ceiling=0)
    trees = [tree for tree in load_trees(Project(context, settings)) if tree.themes]
    trials = []
    for tree in trees:
        trials += [trial_for(tree, entry) for entry in folded(tree)]
    first = sum(trial.real == trial.proposed[0] for trial in trials) / len(trials)
    in_three = sum(trial.real in trial.proposed for trial in trials) / len(trials)
    indexes = ", ".join(f"{first_grouping(tree):.2f} ({tree.root.kind.plural})" for tree in trees)
    method = "With `semantic`" if semantic else "Words"
    return f"| {method} | {len(trials)} | {first:.1%} | {in_three:.1%} | {indexes} |"


def main() -> None:
    if len(sys.argv) > 1:
        source = Path(sys.argv[1])
    elif "CTX_REAL_DATA" in os.environ:
        source = Path(os.environ["CTX_REAL_DATA"]) / "folded"
    else:
        print("themes: skipped, because CTX_REAL_DATA is not set")
        return
    print("| Method | Entries | Right first | In first three | Adjusted Rand index |\n|---|---:|---:|---:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        context = Path(shutil.copytree(source, Path(scratch) / ".context"))
        print(table_row(context, semantic=False))
        if has_extra("semantic"):
            print(table_row(context, semantic=True))


if __name__ == "__main__":
    main()
