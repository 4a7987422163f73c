"""Every command that writes, with a fault at each of its file operations in turn."""

import gzip
import json
import re
import shlex
import shutil
import sys
from itertools import count
from pathlib import Path

import pytest

from ctx_knowledge.cli.commands import COMMANDS
from tests.project.faulty import KILLED, NOT_REACHED, run_with_fault
from tests.support import READ_ONLY, A, B, C, commit, files_in, git, page, plan, read, write

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="needs fork and SIGKILL"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]

ROOT = ".context/LEARNINGS.md"
TASKS = ".context/TASKS.md"
D = "## [2026-02-04-080000] Davit\n\nGrease the pin.\n\n- Surface: `a.py`\n"
E = "## [2026-02-05-080000] Ensign\n\nLower it at dusk.\n"
CHECKLIST = """# Tasks

## Refit

- [ ] Be ready for spring #id:G-1
- [x] Scrape the hull #id:W-1
  - Goal: G-1
  - Evidence: it is bare

## Routine

- [x] Check the flares
- [ ] Paint the hull #id:W-2
  - After: W-1
- [ ] Launch #id:W-3
"""
DAMAGED = ("LEARNINGS.md", "deck.md", "TASKS.md", "notes.md", "CONVENTIONS.md", "task-by-hand.md")
WORDS = ["Rinse the chain", "Pump it daily", "Keep the radio away", "Grease the pin", "Lower it at dusk"]
WORDS += ["Be ready for spring", "Scrape the hull", "Check the flares", "Paint the hull", "Launch"]
WORDS += ["Sound the horn", "Tie a bowline", "Whip each end", "Hoist at eight", "Caulk the seams", "Buy tar"]


def small_project(ctx):
    write(ROOT, page(A, B, C, D, E))
    write(TASKS, CHECKLIST)
    write("a.py", "")
    ctx.fold(plan(deck=["Anchor"], hull=["Bilge"]))
    for name in ("README.md", "docs/notes.md"):
        up = "../" * name.count("/")
        links = [f"{ROOT}#2026-02-03-080000-compass", ".context/learnings/deck.md#2026-02-01-080000-anchor"]
        write(name, "".join(f"See [it]({up}{link}).\n" for link in links))
    write("plan.json", json.dumps(plan(deck=["Davit"], bridge=["Compass"])))
    write("log.md", "# Log\n\n## One\n\nFirst.\n\n## Two\n\nSecond.\n")
    git("init", "-q")
    commit()


def nothing(ctx):
    pass


def no_project(ctx):
    shutil.rmtree(".context")


def lost(ctx):
    write(ROOT, read(ROOT).replace(C, ""))
    write(TASKS, read(TASKS).replace("- [ ] Launch #id:W-3\n", ""))
    Path(".context/learnings/hull.md").unlink()


def doubled(ctx):
    write(ROOT, read(ROOT).replace(C, A + "\n" + B.replace("daily", "daily, twice") + "\n" + C))


def removed_and_back(ctx):
    ctx("remove", "W-3", "--reason", "Wrong")
    write(TASKS, CHECKLIST)


def untidy(ctx):
    write(ROOT, read(ROOT).replace("Grease the pin.", "* Grease the pin.\n* Oil it."))
    write(".context/learnings/deck.md", read(".context/learnings/deck.md") + "\n* Dry it.\n")


def moved_without_links(ctx):
    ctx("disclosure", "apply", ROOT, "--plan", "plan.json")


def conflicted(ctx):
    for branch in ("theirs", "ours"):
        git("checkout", "-qb", branch, "main")
        ctx("learning", "add", branch, "-c", "C", "-l", branch, "-a", "A")
        ctx("task", "add", branch)
        commit()
    git("merge", "theirs", check=False)


def three_versions(ctx):
    write("base.md", page(A))
    write("ours.md", page(B, A))
    write("theirs.md", page(C, A))


def distilled(ctx):
    ctx("discovery", "add", "Scrapers go blunt", "--from", "W-1", "--surface", "a.py")


def leading_out(ctx):
    Path("out").symlink_to("..")
    commit()


def with_graph(ctx):
    ctx("graph", "build")


def with_inbox(ctx):
    write(".context/CONVENTIONS.md", "# Conventions\n\n## Knots\n\n- Tie a bowline.\n")
    ctx("setup", "git", "--inbox")
    ctx("learning", "add", "Fog", "-c", "C", "-l", "Sound the horn", "-a", "A", "--from", "Check the flares")
    ctx("convention", "add", "Whip each end", "-s", "Knots")
    ctx("convention", "add", "Hoist at eight", "-s", "Flags")
    ctx("task", "add", "Caulk the seams", "--id", "W-4", "-s", "Routine")
    write(".context/inbox/task-by-hand.md", "- [x] Buy tar\n")
    write("fog.json", json.dumps(plan(deck=["Davit"], weather=["Fog"])))
    write("flags.json", json.dumps(plan(rig=["Flags", "Knots"])))
    commit()


def inbox_lost(ctx):
    with_inbox(ctx)
    shutil.rmtree(".context/inbox")


def changed_and_collected(ctx):
    with_inbox(ctx)
    git("checkout", "-qb", "theirs")
    ctx("collect")
    commit()
    git("checkout", "-q", "main")
    ctx("edit", "Fog", "--context", "At dawn")
    ctx("task", "complete", "W-4")
    commit()
    git("merge", "theirs", check=False)


WRITERS = {
    "init": no_project,
    "learning add New -c C -l L -a A --replaces Compass": nothing,
    "learning add New -c C -l L -a A --supersedes Anchor,Compass": nothing,
    "learning add New -c C -l L -a A --consolidates Anchor,Compass,Davit": nothing,
    "decision add New -c C -r R --consequence Q --consolidates Bilge": nothing,
    "edit Ensign --body 'Lower it at dusk, dry.' --consolidates Anchor,Davit": nothing,
    "learning add 'rig — Sails and spars' -s Themes": nothing,
    "decision add New -c C -r R --consequence Q": nothing,
    "convention add 'Coil ropes clockwise' -s Ropes": nothing,
    "discovery add New --from W-1 --surface a.py": nothing,
    "import log.md --kind learning --apply": nothing,
    "import issues.jsonl --kind task --apply": lambda ctx: write("issues.jsonl", '{"id": "a", "title": "Tar"}\n'),
    "edit Anchor --title Kedge": nothing,
    "supersede Anchor --by Compass": nothing,
    "remove Ensign --reason Wrong": nothing,
    "restore --all --at HEAD": lost,
    "anchor Anchor --surface a.py": nothing,
    "stale Davit --reason Old": nothing,
    "revalidate Davit --surface a.py": lambda ctx: ctx("stale", "Davit", "--reason", "Old"),
    "dismiss Compass broken-link --reason Meant": lambda ctx: ctx("edit", "Compass", "--body", "See [it](gone.md)."),
    "digest --apply --yes": nothing,
    "digest --apply --yes --relink": nothing,
    "digest --out draft.yaml": nothing,
    f"disclosure apply {ROOT} --plan plan.json": nothing,
    f"disclosure apply {ROOT} --plan plan.json --relink": nothing,
    "disclosure repair --apply --keep .context/learnings/hull.md:3": doubled,
    "disclosure repair --apply": removed_and_back,
    "remove W-3 --reason Wrong": nothing,
    "theme rename deck Foredeck": nothing,
    "theme rename deck Foredeck --slug foredeck --relink": nothing,
    "theme gist deck 'Chain and rope'": nothing,
    "theme merge deck hull --relink": nothing,
    "theme move Anchor Compass --to hull --relink": nothing,
    "theme unfold deck --relink": nothing,
    "collect": with_inbox,
    "setup git --inbox": nothing,
    "setup git --inbox --remove": lambda ctx: ctx("setup", "git", "--inbox"),
    "learning add New -c C -l L -a A --consolidates Fog,Anchor # inbox": with_inbox,
    "convention add 'Coil ropes clockwise' -s Knots --tags deck # inbox": with_inbox,
    "task add New --after 'Buy tar' # inbox": with_inbox,
    "edit Knots --title Bends # inbox": with_inbox,
    "remove Flags --reason Wrong # inbox": with_inbox,
    f"disclosure apply {ROOT} --plan fog.json --relink # inbox": with_inbox,
    "disclosure apply CONVENTIONS.md --plan flags.json # inbox": with_inbox,
    "task archive # inbox": with_inbox,
    "restore --all --at HEAD # inbox": inbox_lost,
    "resolve # inbox": changed_and_collected,
    "relink": moved_without_links,
    "fmt": untidy,
    "resolve": conflicted,
    f"merge-driver base.md ours.md theirs.md 7 {ROOT}": three_versions,
    "goal add New": nothing,
    "goal archive G-1": distilled,
    "distill G-1 --null --reason Routine": nothing,
    "task add New --after W-2": nothing,
    "task set W-2 --title 'Paint the hull red' --priority high": nothing,
    "task set W-1 --id W-scrape": distilled,
    "task start W-2": nothing,
    "next --claim": lambda ctx: ctx("task", "skip", "W-3"),
    "task release W-2": lambda ctx: ctx("task", "start", "W-2"),
    "task note W-2 'One coat is on'": nothing,
    "task complete W-2": nothing,
    "task complete W-2 --run 'exit 0'": nothing,
    "task skip W-2 --reason Later": nothing,
    "task reopen W-1": nothing,
    "task archive": nothing,
    "link W-2 blocks W-3": nothing,
    "unlink W-1 blocks W-2": nothing,
    "graph snapshot v1": with_graph,
    "view --out page.html": nothing,
    "setup git": nothing,
    "setup claude": nothing,
    "setup codex": nothing,
    "setup cursor": nothing,
    "setup copilot": nothing,
    "setup gemini": nothing,
    "setup opencode": nothing,
    "trust": leading_out,
}


def test_every_command_that_writes_is_here():
    covered = {name for name in COMMANDS if any(f"{line} ".startswith(f"{name} ") for line in WRITERS)}
    assert set(COMMANDS) - covered == READ_ONLY


def numbered(files):
    """The files, with a number in place of each name that ctx has made up in the inbox."""
    renamed = {}
    numbers = count()
    for path in sorted(files):
        if re.fullmatch(r"\w+-\d{8}-[\w-]+\.md", path.name):
            renamed[path.with_name(f"{next(numbers)}.md")] = files[path]
        else:
            renamed[path] = files[path]
    return renamed


def state_of(folders):
    """Each file's text, without what differs from run to run: the time, and ids and sums that are made from it."""
    texts = {}
    for folder in folders:
        for path, data in numbered(files_in(folder)).items():
            if data is not None:
                data = re.sub(rb"(?m)^[0-9a-f]{64}$", b"FILLER", data)
                if path.suffix == ".gz":
                    data = gzip.decompress(data)
                text = re.sub(r"\d{4}-\d\d-\d\d[-T ][\d:]{5,8}", "TIME", data.decode(errors="replace"))
                texts[path] = re.sub(r"\b[A-Z]-[a-z0-9]{4,8}\b", "ID", text)
    return texts


def differing(one, other):
    return sorted(path.name for path in {*one, *other} if one.get(path) != other.get(path))


def words_in(state):
    texts = [text for path, text in state.items() if ".context" in path.parts]
    return {words for words in WORDS if any(words in text for text in texts)}


@pytest.mark.parametrize("line", WRITERS)
def test_a_fault_at_any_step_loses_nothing_and_a_second_run_finishes(ctx, here, tmp_path, line):
    command = shlex.split(line, comments=True)
    small_project(ctx)
    WRITERS[line](ctx)
    folders = [here, tmp_path / "config"]
    original = shutil.copytree(here, tmp_path / "original", symlinks=True)
    before = state_of(folders)
    ctx(*command)
    after = state_of(folders)
    assert after != before

    def start_again():
        shutil.rmtree(tmp_path / "config", ignore_errors=True)
        for path in here.iterdir():
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        shutil.copytree(original, here, symlinks=True, dirs_exist_ok=True)

    for how in ("error", "short", "kill"):
        for step in count(1):
            start_again()
            status, err = run_with_fault(how, step, command)
            if status == NOT_REACHED:
                break
            state = state_of(folders)
            if how == "kill":
                assert status == KILLED
                assert words_in(state) >= words_in(before) & words_in(after), step
            elif status != 0:  # A command may also get past a fault, by trying again or by another way.
                assert (err.count("\n"), differing(state, before)) == (1, []), (how, step, err)
            if state != after:
                assert status != 0, (how, step)
                ctx(*command)
                assert differing(state_of(folders), after) == [], (how, step)
        assert step > 1, "the command wrote without going through the writer"


@pytest.mark.parametrize("line", WRITERS)
def test_no_refusal_changes_a_file(ctx, here, line):
    """Each page in turn is broken, so that a command that writes several is refused at each of them."""
    small_project(ctx)
    WRITERS[line](ctx)
    before = files_in(here)
    for path in [path for path in before if path.name in DAMAGED]:
        for damage in (b"\n<<<<<<< ours\nOne\n=======\nTwo\n>>>>>>> theirs\n", b"\n\xff\n"):
            write(path, before[path] + damage)
            damaged = files_in(here)
            done = ctx(*shlex.split(line, comments=True), status=None)
            after = files_in(here)
            if done.err.startswith("ctx: "):
                assert differing(after, damaged) == [], (path.name, damage, done.err)
            for made in sorted(after.keys() - before.keys(), reverse=True):
                shutil.rmtree(made) if made.is_dir() else made.unlink()
            for old, data in before.items():
                if data is not None and after.get(old) != data:
                    write(old, data)
