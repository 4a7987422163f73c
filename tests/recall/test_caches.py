"""The indexes keep themselves up to date, in the time that they are given, and never change an answer."""

import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from ctx_knowledge.knowledge.places import RootPlace
from ctx_knowledge.recall import history_indexing, postings, storing
from ctx_knowledge.recall.gitlog import Repository
from tests.support import CTX, commit, git, page, read, write

WORDS = ["keel", "mast", "sail", "rope", "tide", "buoy", "helm", "oar", "hull", "deck", "cabin", "chart"]


def many(count):
    return [f"## Knot k{number}\n\nTie the rope.\n" for number in range(count)]


def age(folder):
    """A file that was written a moment ago is always read again."""
    for path in folder.glob(".context/**/*.md"):
        os.utime(path, (1e9, 1e9))


def test_a_cold_index_in_a_hurry_answers_with_what_it_has_and_goes_on_later(memory, root):
    write(root, page(*many(450)))
    states = [memory.with_index(lambda index: (index.size, index.is_partial), deadline=0) for _ in range(4)]
    assert states == [(200, True), (400, True), (450, False), (450, False)]


def test_stopping_early_never_serves_what_is_gone(memory, root):
    theme = write(root.parent / "learnings/old.md", "## Secret\n\nA password.\n")
    assert memory.titles("password") == ["Secret"]
    write(root, page(*many(450)))
    write(theme, "## Harmless\n\nNothing.\n")
    assert memory.titles("password", deadline=0) == []


@pytest.mark.parametrize("move", [["collect"], ["digest", "--apply"]])
@pytest.mark.parametrize("is_enclosing", [False, True])
def test_an_entry_that_moves_while_the_pages_are_indexed_is_found(memory, repo, boat, monkeypatch, move, is_enclosing):
    if is_enclosing:
        write("app/.context/TASKS.md", "# Tasks\n")
        monkeypatch.chdir("app")
    age(repo)
    memory.titles("flares")
    write(repo / ".context/inbox/learning-1.md", "## [2026-03-01-080000] Oars float\n\nWood is light.\n")
    text_of = RootPlace.text_of

    def overtaken(place, path):
        monkeypatch.setattr(RootPlace, "text_of", text_of)
        subprocess.run([*CTX, *move], cwd=repo, check=True, capture_output=True)
        assert not path.exists()
        return text_of(place, path)

    monkeypatch.setattr(RootPlace, "text_of", overtaken)
    assert memory.titles("oars float") == ["Oars float"]
    assert RootPlace.text_of is text_of


def test_history_that_was_cut_off_goes_on_from_where_it_was(memory, repo, boat, monkeypatch):
    commit()
    for name in ("k.py", "m.py"):
        write(name, "")
        commit(memory.id("Flares"))
    [note] = memory.retrieved(paths=["k.py"], deadline=0).notes
    assert note.startswith("git's history is not all indexed yet")

    read_commits = []
    messages = Repository.messages

    def one_batch_a_call(self, commits):
        if read_commits and read_commits[-1] != "stopped":
            read_commits.append("stopped")
            raise TimeoutError
        read_commits.extend(commits)
        return messages(self, commits)

    monkeypatch.setattr(history_indexing, "_COMMITS_A_BATCH", 1)
    monkeypatch.setattr(Repository, "messages", one_batch_a_call)
    answers = [memory.titles(paths=["k.py"], deadline=60) for _ in range(4)]
    assert answers == [[], ["Flares expire"], ["Flares expire"], ["Flares expire"]]
    assert read_commits[::2] == git("rev-list", "HEAD").stdout.split()


def test_a_warm_answer_starts_no_process_and_needs_no_time(memory, repo, boat, monkeypatch):
    boat("## Rig\n\nTune it.\n\n- Surface: `src/*.py`\n")
    write("src/k.py", "")
    commit(memory.id("Flares"))
    age(repo)
    whole = memory.retrieved("winch grease", paths=["src/k.py"])
    monkeypatch.delattr(subprocess, "run")
    assert memory.retrieved("winch grease", paths=["src/k.py"], deadline=0) == whole
    assert (len(whole.found), whole.notes) == (3, [])


def test_a_busy_cache_does_not_hold_up_a_hurried_caller(memory, boat, here):
    memory.titles("winch")
    with closing(sqlite3.connect(here / ".ctx-cache/entries.sqlite", isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert memory.titles("winch", deadline=0) == ["Winch grease freezes"]


def test_a_new_worktree_starts_from_its_sibling(memory, repo, boat, root, monkeypatch):
    write("k.py", "")
    commit(memory.id("Flares"))
    boat("## Only here\n\nA private thought.\n")
    assert memory.titles("private thought") == ["Only here"]
    git("worktree", "add", "-q", repo.parent / "second")
    monkeypatch.chdir(repo.parent / "second")
    monkeypatch.delattr(storing, "_insert_entry")
    monkeypatch.delattr(Repository, "messages")
    [hit] = memory.retrieved("private thought", paths=["k.py"]).found
    assert (hit.entry.title, hit.entry.place) == ("Flares expire", ".context/LEARNINGS.md:3")


def test_a_removed_entry_that_comes_back_is_not_served(ctx, memory, boat, root):
    before = read(root)
    ctx("remove", "Flares expire", "--reason", "Wrong")
    write(root, before)
    assert (memory.titles("red flares"), ctx.json("search", "flares")["results"]) == ([], [])
    age(root.parent.parent)
    memory.titles("red flares")
    shutil.rmtree(root.parent / "archive/removed")
    assert memory.titles("red flares") == ["Flares expire"]


@pytest.mark.parametrize("most_postings", [postings._MOST_POSTINGS, 20])
def test_a_warm_and_a_cold_cache_give_the_same_answers(memory, repo, root, monkeypatch, most_postings):
    monkeypatch.setattr(postings, "_MOST_POSTINGS", most_postings)
    rng = random.Random(1)
    entries = []
    for step in range(8):
        entries = rng.sample(entries, len(entries) * 3 // 4)
        entries += [f"## Note n{step}x{n}\n\n{' '.join(rng.sample(WORDS, 2))}\n" for n in range(40)]
        write(root, page(*entries))
        write(f"{rng.choice(WORDS)}.py", " ".join(rng.sample(WORDS, 4)))
        commit(f"{' '.join(rng.sample(WORDS, 3))} {memory.id(f'n{step}x39')}")
        if step % 3 == 2:
            memory.titles("keel")
            git("commit", "--amend", "-m", "Reworded")

    def answers():
        found = [memory.retrieved(f"{first} {second} tide", paths=[f"{first}.py"]).found for first, second in pairs]
        return [[(hit.entry.id, round(hit.score, 6), hit.reasons) for hit in hits] for hits in found]

    pairs = [rng.sample(WORDS, 2) for _ in range(5)]
    warm = answers()
    shutil.rmtree(repo / ".ctx-cache")
    assert answers() == warm
    assert all(len(hits) == 20 for hits in warm)
