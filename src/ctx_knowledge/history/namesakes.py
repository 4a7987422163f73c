"""Telling which of the items that share an id each reference meant.

Two branches can choose one id. A reference meant the item that its own branch had, and the commits still show that.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.history.commits import memory_files, pathspecs, repository_with
from ctx_knowledge.history.past import Memory
from ctx_knowledge.history.present import Present
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.project import revisions
from ctx_knowledge.project.git import git
from ctx_knowledge.work.item import Item, references_in
from ctx_knowledge.work.renumbering import fields_naming

Referrer = Item | Entry

# Each costs a reading of all the pages, and few ids are written in more commits than this.
_MOST_COMMITS = 40


class _State(NamedTuple):
    """What one version of the project has: which of the items that share the id, and which references to that id."""

    items: set[Item]
    referrers: set[Hashable]


def referrers_in(memory: Memory, id: str) -> list[Referrer]:
    """The items with this id in `After` or `Goal`, and the entries with it in `From`."""
    found: list[Referrer] = [task.item for task in memory.tasks if fields_naming(task.item, id)]
    for entry in memory.entries:
        if id.casefold() in _sources_of(entry):
            found.append(entry)
    return found


def items_meant(now: Present, sharing: Sequence[Item], referrers: Sequence[Referrer]) -> dict[Referrer, Item]:
    """For each referrer, which of the items `sharing` an id it meant. One for which git cannot tell is left out."""
    if not referrers or not revisions.repositories_of(now.project):
        return {}
    top = repository_with(now.project, "HEAD")
    if not revisions.has_commit(top, "HEAD"):
        return {}

    candidates = _candidates(now, top, sharing)
    meant = {}
    for referrer in referrers:
        items = candidates[_key_of(referrer)]
        if len(items) == 1:
            meant[referrer] = next(iter(items))
    return meant


def _candidates(now: Present, top: Path, sharing: Sequence[Item]) -> defaultdict[Hashable, set[Item]]:
    """For each referrer's key, every item that was alone in having the id in some version with that reference."""
    commits = _commits_naming(now, top, sharing[0].id)
    steps = [(now.as_it_was(top, commit), f"{commit}^") for commit in commits]

    candidates: defaultdict[Hashable, set[Item]] = defaultdict(set)
    for memory, parent in [*steps, (now, "HEAD")]:
        state = _state_of(memory, sharing)
        if len(state.items) > 1 and revisions.has_commit(top, parent):
            # A squashed branch brings its item and its references in one commit.
            earlier = now.as_it_was(top, revisions.commit_named(top, parent))
            before = _state_of(earlier, sharing)
            state = _State(items=state.items - before.items, referrers=state.referrers - before.referrers)
        if len(state.items) == 1:
            for key in state.referrers:
                candidates[key] |= state.items
    return candidates


def _commits_naming(now: Present, top: Path, id: str) -> list[str]:
    """The latest commits that added or took away a line with the id, on this branch or one that is being merged."""
    paths = [now.project.context.resolve(), *memory_files(now.project)]
    paths += [tree.root.folder.resolve() for tree in now.trees]
    # Punctuation in the id matches any character, so that git does not read it as part of the pattern.
    pattern = re.sub(r"[^\w-]", ".", id) + "([^[:alnum:]]|$)"
    options = [
        "--format=%H",
        "--no-patch",
        "--no-show-signature",
        "--no-merges",
        "--full-history",
        f"--max-count={_MOST_COMMITS}",
        "--regexp-ignore-case",
        f"-G{pattern}",
    ]
    output = git(top, "log", *options, "HEAD", *revisions.merging(top), "--", *pathspecs(top, paths))
    return output.decode().split()


def _state_of(memory: Memory, sharing: Sequence[Item]) -> _State:
    id = sharing[0].id
    items: set[Item] = set()
    for task in memory.tasks:
        if task.item.id.casefold() == id.casefold():
            items.update(_present_versions(task.item, sharing))
    return _State(items=items, referrers=set(map(_key_of, referrers_in(memory, id))))


def _present_versions(old: Item, sharing: Sequence[Item]) -> list[Item]:
    """The items that an old one may have become: those most like it in title and in the time of adding."""
    likeness = {}
    for item in sharing:
        same_title = item.title == old.title
        same_time = item.labels.get("added") == old.labels.get("added")
        likeness[item] = (same_title, same_time)
    best = max(likeness.values())
    return [item for item in sharing if likeness[item] == best]


def _key_of(referrer: Referrer) -> Hashable:
    """What a referrer is known by across commits. For an item that is not its id, which may be shared as well."""
    if isinstance(referrer, Entry):
        return referrer.id
    return referrer.title, referrer.labels.get("added")


def _sources_of(entry: Entry) -> list[str]:
    ids = []
    for value in entry.values("From"):
        ids += references_in(value)
    return [id.casefold() for id in ids]
