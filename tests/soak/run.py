"""One seed's random work: actions on one or two branches, faults among them, and merges. It needs no repository.

After every step the files must hold each entry and task exactly once, with the text that was last written.
"""

import random
import re
import shutil
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from unittest import mock

from ctx_knowledge.operations.collecting import Collect, collect
from ctx_knowledge.operations.merging import MergeFile, merge_file
from ctx_knowledge.operations.repairing import RepairFiles, repair
from ctx_knowledge.operations.validation import Validate, validate
from ctx_knowledge.project.errors import REFUSALS
from tests.soak.branch import Branch
from tests.soak.disk import Killed, failing
from tests.soak.model import WRAPPED, Model, files_of, holdings_in
from tests.support import read, write

WEIGHTS = {
    "add": 10,
    "edit": 3,
    "edit_by_hand": 4,
    "remove": 2,
    "fold": 4,
    "unfold": 1,
    "collect": 2,
    "switch_inbox": 2,
    "add_task": 8,
    "complete_task": 6,
    "reopen_task": 2,
    "archive": 3,
    "branch": 3,
    "merge": 2,
}
BY_HAND = ("edit_by_hand", "switch_inbox")
SHARE_WITH_A_FAULT = 0.1
# An operation that writes two files takes about this many steps on the disk.
LATEST_FAULT = 9
# Two changes to one section are merged by `git merge-file`.
CAN_MERGE = bool(shutil.which("git"))
RULES_IN_INBOX = str(Path("inbox/convention-"))
MARKER = re.compile(r"(?m)^(<{7,}.*|={7,}|>{7,}.*)\n")


class Run:
    def __init__(self, folder, seed):
        self.folder = folder
        self.random = random.Random(seed)
        self.counts = Counter()
        self.ids = {}
        self.names = 0
        self.base = {}
        for name in ("Learnings", "Decisions", "Conventions", "Tasks"):
            write(folder / "main/.context" / f"{name.upper()}.md", f"# {name}\n")
        self.branches = [Branch(folder / "main", Model(), self)]

    def new_name(self, kind):
        self.names += 1
        return f"{kind}{self.names}"

    def may_edit(self, branch, name):
        return self.branches[int(name[1:]) % len(self.branches)] is branch

    def now(self):
        """A seed must replay, so it sets the time too. Entries share seconds."""
        return datetime(2026, 2, 1) + timedelta(seconds=self.names // 4, microseconds=self.names)

    def take(self, steps):
        """An action with nothing to act on is no step."""
        with mock.patch("ctx_knowledge.knowledge.add.datetime", wraps=datetime) as clock:
            clock.now = self.now
            while steps:
                (action,) = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
                if self.attempt(action):
                    self.counts[action] += 1
                    steps -= 1
        check_valid(self.branches[0])

    def attempt(self, action):
        if action in ("branch", "merge"):
            return getattr(self, action)()
        branch = self.random.choice(self.branches)
        call = getattr(branch, action)()
        if call is None:
            return False
        if action not in BY_HAND and self.random.random() < SHARE_WITH_A_FAULT:
            self.interrupt(branch, call)
        else:
            call()
        check(branch)
        return True

    def interrupt(self, branch, call):
        """A full disk changes nothing, a kill loses nothing, and the same call again finishes the work."""
        disk = failing(self.random.randint(1, LATEST_FAULT), kills=self.random.random() < 0.5)
        with disk as fault, suppress(Killed, *REFUSALS):
            call()
            return
        assert fault.has_struck, "it was refused with no fault"
        files = files_of(branch.context)
        wanted = branch.model.holdings()
        if not fault.kills:
            self.counts["full disks"] += 1
            assert files == branch.files, set(files.items()) ^ set(branch.files.items())
            call()
            return

        self.counts["kills"] += 1
        assert set(holdings_in(files)) >= set(holdings_in(branch.files)) & set(wanted)
        try:
            call()
        except REFUSALS:
            assert holdings_in(files) == wanted, "only work that is done may be refused"

    def branch(self):
        if len(self.branches) > 1 or not CAN_MERGE:
            return False
        (main,) = self.branches
        self.base = main.files
        shutil.copytree(main.top, self.folder / "side", ignore=shutil.ignore_patterns(".ctx-cache"))
        self.branches.append(Branch(self.folder / "side", main.model.copy(), self))
        return True

    def merge(self):
        """As git does with the driver. Where that leaves a conflict, a person keeps both sides and runs `repair`."""
        if len(self.branches) == 1:
            return False
        main, side = self.branches
        for path in sorted({*main.files, *side.files}):
            self.merge_file(main.context / path, self.base.get(path), main.files.get(path), side.files.get(path))
        main.model.learn_from(side.model)
        shutil.rmtree(side.top)
        self.branches.remove(side)

        asked = repair(main.project, RepairFiles(apply=True))
        keep = [max(copies, key=version_of) for copies in asked["undecided"]]
        keep += [max(copies, key=lambda copy: "[x]" in copy["text"]) for copies in asked["undecided_tasks"]]
        if keep:
            repair(main.project, RepairFiles(apply=True, keep=["{path}:{line}".format(**copy) for copy in keep]))
        # A rule that is both in the inbox and in a page is read as one, and `collect` makes it one.
        if any(path.startswith(RULES_IN_INBOX) and path in self.base for path in main.files.keys() ^ side.files.keys()):
            collect(main.project, Collect())
        check(main)
        check_valid(main)
        return True

    def merge_file(self, path, base, ours, theirs):
        if theirs in (base, ours):
            return
        if ours == base and theirs is None:
            path.unlink()
        elif ours in (base, None):
            write(path, theirs)
        elif theirs is not None:
            texts = {"base": base or "", "ours": ours, "theirs": theirs}
            copies = {name: write(self.folder / name, text) for name, text in texts.items()}
            merge_file(MergeFile(**copies, marker_size=7, path=path))
            write(path, MARKER.sub("\n", read(copies["ours"])))


def version_of(copy):
    return sum(int(match[2]) + 1 for match in WRAPPED.finditer(copy["text"]))


def check(branch):
    branch.files = files_of(branch.context)
    found, wanted = holdings_in(branch.files), branch.model.holdings()
    assert found == wanted, f"missing: {Counter(wanted) - Counter(found)}; extra: {Counter(found) - Counter(wanted)}"


def check_valid(branch):
    findings = validate(branch.project, Validate())["findings"]
    assert [finding for finding in findings if finding["severity"] == "error"] == []
