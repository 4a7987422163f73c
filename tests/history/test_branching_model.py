"""Random work on real branches, against a model that knows nothing of files, ids or git.

`make soak` runs it for longer.
"""

import os
import random
import re
import time
from datetime import datetime
from unittest import mock

import pytest

from tests.soak import model as soak
from tests.support import commit, git, plan, read, write

SEEDS, STEPS = (int(number) for number in os.environ.get("CTX_SOAK", "4x40").split("x"))
# Two time zones that are never on the same day, so that branches archive to different files as well as to one.
ZONES = ["AAA+12", "AAA-14"]


class Model(soak.Model):
    @property
    def entries(self):
        return sorted((title, version) for title, version in self.versions.items() if title not in self.removed)


class Branches:
    def __init__(self, ctx, root, seed, monkeypatch, mode):
        self.ctx, self.root, self.random, self.monkeypatch = ctx, root, random.Random(seed), monkeypatch
        self.models = {name: Model() for name in ("main", "one", "two")}
        self.branch, self.clock = "main", 0
        write(root.with_name("TASKS.md"), "# Tasks\n")
        ctx("setup", "git")
        if mode == "inbox":
            ctx("setup", "git", "--inbox")
        commit()
        git("branch", "one")
        git("branch", "two")

    @property
    def model(self):
        return self.models[self.branch]

    def new_title(self):
        self.clock += 1
        return f"{self.branch} {self.clock}"

    def add(self):
        title = self.new_title()
        # A seed must replay, so it sets the time too. Entries share seconds as well as bodies.
        with mock.patch("ctx_knowledge.knowledge.add.datetime", wraps=datetime) as clock:
            clock.now.return_value = datetime(2026, 2, 1, 8, 0, self.clock // 10)
            self.ctx("learning", "add", title, "-c", "Same", "-l", "Same", "-a", "Version 0")
        self.model.versions[title] = 0

    def fold(self):
        staged = [title for path in (self.root, *self.inbox("learning")) for title, _ in entries_in(read(path))]
        chosen = self.random.sample(staged, self.random.randint(0, len(staged)))
        self.ctx.fold(plan(**{self.random.choice(["deck", "hull", "mast"]): chosen}))

    def edit_by_hand(self):
        """Only the branch that made an entry edits it, so its latest version is never in doubt."""
        own = [(version, title) for title, version in self.model.entries if title.startswith(self.branch)]
        if own:
            version, title = min(own)
            self.model.versions[title] += 1
            for path in self.pages():
                write(path, re.sub(rf"(?s)(\] {title}\n.*?Version )\d+", rf"\g<1>{version + 1}", read(path), count=1))

    def remove(self):
        if self.model.entries:
            title, _ = self.random.choice(self.model.entries)
            self.ctx("remove", title, "--reason", "Wrong")
            self.model.removed.add(title)

    def add_task(self):
        title = self.new_title()
        section = self.random.choice(["", "Now", "Later"])
        self.ctx("task", "add", title, "--id", id_of(title), "--section", section)
        self.model.tasks.add(title)

    def complete_task(self):
        unfinished = sorted(self.model.tasks - self.model.finished)
        if unfinished:
            title = self.random.choice(unfinished)
            self.ctx("task", "complete", id_of(title))
            self.model.finished.add(title)

    def archive(self):
        self.monkeypatch.setenv("TZ", self.random.choice(ZONES))
        time.tzset()
        self.ctx("task", "archive")

    def collect(self):
        self.ctx("collect")

    def turn_the_inbox(self):
        """Only one branch changes the settings, which no driver merges."""
        if self.branch == "main":
            self.ctx("setup", "git", "--inbox", *self.random.choice([[], ["--remove"]]))

    def switch(self):
        commit()
        self.branch = self.random.choice(list(self.models))
        git("switch", "-q", self.branch)

    def merge(self, *options):
        commit()
        other = self.random.choice([name for name in self.models if name != self.branch])
        if git("merge", "--no-commit", *options, other, check=False).returncode:
            if "/inbox/" in git("ls-files", "--unmerged").stdout:
                self.ctx("resolve", status=None)
            # A person keeps both sides, and lets `repair` ask about the copies.
            for path in self.root.parent.rglob("*.md"):
                write(path, re.sub(r"(?m)^(<{7,}.*|={7,}|>{7,}.*)\n", "\n", read(path)))
            git("add", "-A")
        self.model.learn_from(self.models[other])
        self.check_that_nothing_is_back_unsaid()

        undecided = self.ctx.json("disclosure", "repair", status=None)
        keep = [max(copies, key=lambda copy: entries_in(copy["text"])) for copies in undecided["undecided"]]
        keep += [max(copies, key=lambda copy: "[x]" in copy["text"]) for copies in undecided["undecided_tasks"]]
        self.ctx("disclosure", "repair", "--apply", *("--keep={path}:{line}".format(**copy) for copy in keep))
        self.ctx("validate", "--against", "HEAD")
        commit()

    def squash(self):
        self.merge("--squash")

    def pages(self):
        return [self.root, *sorted(self.root.parent.glob("learnings/*.md")), *self.inbox("learning")]

    def inbox(self, sort):
        return sorted(self.root.parent.glob(f"inbox/{sort}-*.md"))

    def entries_on_disk(self):
        return sorted(entry for path in self.pages() for entry in entries_in(read(path)))

    def tasks_on_disk(self):
        paths = [self.root.with_name("TASKS.md"), *self.root.parent.glob("archive/tasks-*.md"), *self.inbox("task")]
        return sorted(box for path in paths for box in re.findall(r"(?m)^- \[(.)\] (\w+ \d+)", read(path)))

    def check_that_nothing_is_back_unsaid(self):
        if any(title in self.model.removed for title, _ in self.entries_on_disk()):
            assert "removed-entry" in self.ctx.codes()
        if any(box == " " and title in self.model.finished for box, title in self.tasks_on_disk()):
            assert "duplicate-id" in self.ctx.codes()

    def check(self):
        assert self.entries_on_disk() == self.model.entries
        boxes = [("x" if title in self.model.finished else " ", title) for title in self.model.tasks]
        assert self.tasks_on_disk() == sorted(boxes)


def entries_in(text):
    found = re.findall(r"(?ms)^## \[[\d-]+\] (\w+ \d+)$.*?Version (\d+)", text)
    return [(title, int(version)) for title, version in found]


def id_of(title):
    return f"W-{title.split()[1]}"


@pytest.fixture
def branches(ctx, root, repo, seed, mode):
    with pytest.MonkeyPatch.context() as monkeypatch:
        yield Branches(ctx, root, seed, monkeypatch, mode)
    time.tzset()


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="it changes the time zone")
@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("mode", ["plain", "inbox"])
def test_everything_is_there_once_at_its_latest_version(branches, mode):
    weights = {
        branches.add: 3,
        branches.fold: 2,
        branches.edit_by_hand: 2,
        branches.remove: 1,
        branches.add_task: 3,
        branches.complete_task: 3,
        branches.archive: 2,
        branches.switch: 4,
        branches.merge: 3,
        branches.squash: 2,
    }
    if mode == "inbox":
        weights |= {branches.collect: 2, branches.turn_the_inbox: 1}
    for action in branches.random.choices(list(weights), list(weights.values()), k=STEPS):
        action()
        branches.check()
