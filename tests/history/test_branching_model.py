"""Random work on real branches, against a model that is only a dictionary of titles and bodies.

`make soak` runs it for longer.
"""

import os
import random
import re
from datetime import datetime
from unittest import mock

import pytest

from tests.support import commit, git, plan, read, tree_of, write

SEEDS, STEPS = (int(number) for number in os.environ.get("CTX_SOAK", "4x30").split("x"))


class Branches:
    def __init__(self, ctx, root, seed):
        self.ctx, self.root, self.random = ctx, root, random.Random(seed)
        self.models = {name: {} for name in ("main", "one", "two")}
        self.branch, self.clock = "main", 0
        ctx("setup", "git")
        commit()
        git("branch", "one")
        git("branch", "two")

    @property
    def model(self):
        """Each title's version, which counts its edits. Only the branch that made an entry edits it."""
        return self.models[self.branch]

    def add(self):
        self.clock += 1
        title = f"{self.branch} {self.clock}"
        # A seed must replay, so it sets the time too. Entries share seconds as well as bodies.
        with mock.patch("ctx_knowledge.knowledge.add.datetime", wraps=datetime) as clock:
            clock.now.return_value = datetime(2026, 2, 1, 8, 0, self.clock // 10)
            self.ctx("learning", "add", title, "-c", "Same", "-l", "Same", "-a", "Version 0")
        self.model[title] = 0

    def fold(self):
        staged = [entry.title for entry in tree_of(self.root).page.staging]
        chosen = self.random.sample(staged, self.random.randint(0, len(staged)))
        self.ctx.fold(plan(**{self.random.choice(["deck", "hull", "mast"]): chosen}))

    def edit_by_hand(self):
        if own := [entry for entry in tree_of(self.root).entries if entry.title.startswith(self.branch)]:
            entry = min(own, key=lambda entry: (self.model[entry.title], entry.title))
            self.model[entry.title] += 1
            edited = re.sub(r"Version \d+", f"Version {self.model[entry.title]}", entry.text)
            write(entry.path, read(entry.path).replace(entry.text, edited))

    def switch(self):
        commit()
        self.branch = self.random.choice(list(self.models))
        git("switch", "-q", self.branch)

    def merge(self):
        commit()
        other = self.random.choice([name for name in self.models if name != self.branch])
        if git("merge", "--no-commit", other, check=False).returncode:
            # A person keeps both sides, and lets `repair` ask about the copies.
            for path in self.root.parent.rglob("*.md"):
                write(path, re.sub(r"(?m)^(<{7,}.*|={7,}|>{7,}.*)\n", "\n", read(path)))
        for title, version in self.models[other].items():
            self.model[title] = max(version, self.model.get(title, 0))
        keep = []
        for copies in self.ctx.json("disclosure", "repair", status=None)["undecided"]:
            newest = max(copies, key=lambda copy: version_of(copy["text"]))
            keep.append("--keep={path}:{line}".format(**newest))
        self.ctx("disclosure", "repair", "--apply", *keep)
        self.ctx("validate", "--against", "HEAD")
        commit()

    def check(self):
        found = sorted((entry.title, version_of(entry.text)) for entry in tree_of(self.root).entries)
        assert found == sorted(self.model.items())


def version_of(text):
    return int(re.search(r"Version (\d+)", text)[1])


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_entry_is_there_once_at_its_latest_version(ctx, root, repo, seed):
    branches = Branches(ctx, root, seed)
    actions = [branches.add, branches.fold, branches.edit_by_hand, branches.switch, branches.merge]
    for action in branches.random.choices(actions, [3, 2, 2, 3, 3], k=STEPS):
        action()
        branches.check()
