"""What a project should hold, and what its files do hold. Neither side of that uses ctx."""

import os
import re
from dataclasses import dataclass, field

# Each text that is written is wrapped in these, so that it can be found wherever it has been moved to.
WRAPPED = re.compile(r"(?s)BEGIN (\w+) v(\d+) (.*?) END \1\b")
TASK = re.compile(r"(?m)^- \[(.)\] (t\d+)\b")
TEXTS = [
    "plain words",
    "a [link](https://example.invalid/a_b) and `code` and **stress**",
    "naïve café, 日本語 and a tab\there",
    "two\n\nparagraphs",
    "a fence:\n\n```md\n## [2026-01-01-000000] Not an entry\n\n## Themes\n```\n\nafter it",
    "a table:\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\nafter it",
]
ONE_LINE_TEXTS = [text for text in TEXTS if "\n" not in text and "\t" not in text]


def wrapped(name, version):
    """A name starts with its kind: `l` for a learning, `d` for a decision and `c` for a convention's rule."""
    texts = ONE_LINE_TEXTS if name.startswith("c") else TEXTS
    text = texts[(int(name[1:]) + version) % len(texts)]
    return f"BEGIN {name} v{version} {text} END {name}"


@dataclass
class Model:
    """What one branch knows. While there are two, knowledge only grows, so a merge is the most that either knew."""

    versions: dict = field(default_factory=dict)
    removed: set = field(default_factory=set)
    tasks: set = field(default_factory=set)
    finished: set = field(default_factory=set)

    def live(self, kinds="ldc"):
        return [name for name in self.versions if name[0] in kinds and name not in self.removed]

    def copy(self):
        return Model(dict(self.versions), set(self.removed), set(self.tasks), set(self.finished))

    def learn_from(self, other):
        for name, version in other.versions.items():
            self.versions[name] = max(version, self.versions.get(name, 0))
        self.removed |= other.removed
        self.tasks |= other.tasks
        self.finished |= other.finished

    def holdings(self):
        entries = [wrapped(name, self.versions[name]) for name in self.live()]
        tasks = [f"- [{'x' if name in self.finished else ' '}] {name}" for name in self.tasks]
        return sorted(entries + tasks)


def files_of(folder):
    """The text of each page, by its path from `folder`."""
    files = {}
    for parent, folders, names in os.walk(folder):
        if ".ctx-cache" in folders:
            folders.remove(".ctx-cache")
        for name in names:
            path = os.path.join(parent, name)  # noqa: PTH118  (this runs after every step)
            with open(path, "rb") as file:  # noqa: PTH123
                files[path[len(str(folder)) + 1 :]] = file.read().decode()
    return files


def holdings_in(files):
    """Every entry's text and every task's box, as often as the files have it."""
    found = []
    for path, text in files.items():
        if "set-aside" in path:  # `repair` keeps there the copies that were not chosen.
            continue
        found += [match[0] for match in WRAPPED.finditer(text)]
        found += [match[0] for match in TASK.finditer(text)]
    return sorted(found)
