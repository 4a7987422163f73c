"""How well `ctx digest` agrees with the themes that people chose: `python -m benchmarks.themes [FOLDER]`.

FOLDER holds folded roots; by default it is `$CTX_REAL_DATA/folded`. Each folded entry in turn is taken back to
staging and proposed for. Gists are blanked, since they were written from the very entries held out.
"""

import os
import shutil
import sys
import tempfile
from collections import Counter
from math import comb
from pathlib import Path

from ctx_knowledge.disclosure.propose import propose
from ctx_knowledge.knowledge.bullets import bullet_line
from ctx_knowledge.knowledge.corpus import load_trees
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.project.extras import has_extra
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.settings import Settings


def folded(tree: Tree) -> list[Entry]:
    return [entry for path in tree.themes for entry in tree.pages[path].entries]


def choices_for(tree: Tree, entry: Entry) -> list[str]:
    bullets = "\n".join(bullet_line(bullet.name, "", bullet.link) for bullet in tree.page.bullets)
    rest = tree.pages[entry.path].text.replace(entry.text, "")
    root = f"{staged(entry)}## Themes\n\n{bullets}\n"
    plan = propose(tree.with_texts({tree.root.path: root, entry.path: rest}), tree.root.path, everything=True).plan
    [choices] = [[item.slug, *pick.alternatives] for item in plan.assignments for pick in item.entries]
    return choices


def staged(entry: Entry) -> str:
    return f"## {entry.content.lstrip('# ')}\n\n"


def first_grouping(tree: Tree) -> float:
    """The adjusted Rand index of a digest of the same entries, all unfolded, against their real themes."""
    real = {entry.id: entry.path for entry in folded(tree)}
    texts = dict.fromkeys(tree.pages) | {tree.root.path: "".join(map(staged, folded(tree)))}
    plan = propose(tree.with_texts(texts), tree.root.path, everything=True).plan
    pairs = [(real[pick.id], item.slug) for item in plan.assignments for pick in item.entries]
    both, theirs, ours = (
        sum(comb(n, 2) for n in Counter(labels).values()) for labels in (pairs, *zip(*pairs, strict=True))
    )
    chance = theirs * ours / comb(len(pairs), 2)
    return (both - chance) / ((theirs + ours) / 2 - chance)


def main() -> None:
    if len(sys.argv) < 2 and "CTX_REAL_DATA" not in os.environ:
        print("themes: skipped, because CTX_REAL_DATA is not set")
        return
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(os.environ["CTX_REAL_DATA"]) / "folded"
    print("| Method | Entries | Right first | In first three | Adjusted Rand index |\n|---|---:|---:|---:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        context = Path(shutil.copytree(source, Path(scratch) / ".context"))
        for semantic in (False, True) if has_extra("semantic") else (False,):
            trees = [tree for tree in load_trees(Project(context, Settings(semantic=semantic))) if tree.themes]
            trials = [(entry.path.stem, choices_for(tree, entry)) for tree in trees for entry in folded(tree)]
            first, three = (sum(real in ranked[:n] for real, ranked in trials) / len(trials) for n in (1, 3))
            indexes = ", ".join(f"{first_grouping(tree):.2f} ({tree.root.kind.plural})" for tree in trees)
            method = "With `semantic`" if semantic else "Words"
            print(f"| {method} | {len(trials)} | {first:.1%} | {three:.1%} | {indexes} |")


if __name__ == "__main__":
    main()
