"""Files in the inbox that people wrote, saved or broke."""

import shutil
from pathlib import Path

import pytest

from tests.inbox.crew import entry_texts, inbox, learn, listed, work
from tests.support import commit, git, read, write

BY_HAND = {
    "learning-fog.md": "## [2026-03-01] Fog\n\nSlow down.\n\n## [2026-03-02] Ice\n\nKeep clear.\n",
    "decision-dinghy.md": "## Sell the dinghy\n\nIt leaks.\n",
    "convention-knots.md": "## Knots\n\n- Whip each end.\n  - With twine.\n- Coil clockwise.\n",
    "task-stores.md": "## Stores\n\n- [ ] Buy tar\n  - [x] Ask the price\n- [ ] Buy rope #id:W-rope\n",
}
SAVED = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "no last newline": str.rstrip,
    "blank lines around": lambda text: f"\n\n{text}\n\n",
}


@pytest.mark.parametrize("saved", SAVED)
def test_files_written_by_hand_are_read_and_collected(ctx, context, saved):
    for name, text in BY_HAND.items():
        write(context / "inbox" / name, SAVED[saved](text))
    commit()
    assert ctx.codes() == []
    before = {entry["id"]: entry["title"] for entry in listed(ctx)}, work(ctx)
    assert {"Fog", "Ice", "Sell the dinghy"} < set(before[0].values())
    assert {"Buy tar", "Ask the price", "Buy rope"} < {title for _, _, title in before[1]}

    ctx("collect")
    assert inbox() == []
    assert ({entry["id"]: entry["title"] for entry in listed(ctx)}, work(ctx)) == before
    assert "* Whip each end.\n  - With twine.\n* Coil clockwise.\n* Tie a bowline." in read(context / "CONVENTIONS.md")
    assert ctx.codes("--against", "HEAD") == []
    assert [path.name for path in context.glob("*.md") if {"\r", "\ufeff"} & set(read(path))] == []


def test_a_project_with_crlf_stays_so(ctx, context):
    for path in context.glob("*.md"):
        write(path, read(path).replace("\n", "\r\n"))
    learn(ctx, "Fog")
    for name, text in BY_HAND.items():
        write(context / "inbox" / name, text)
    ctx("collect")
    assert [path.name for path in context.glob("*.md") if "\n" in read(path).replace("\r\n", "")] == []


MARKERS = "<<<<<<< ours\nOne\n=======\nTwo\n>>>>>>> theirs\n"
FAULTY = {
    "learning-empty.md": ("", "bad-inbox-file"),
    "task-empty.md": ("\n", "bad-inbox-file"),
    "task-prose.md": ("Buy tar.\n", "bad-inbox-file"),
    "learning-prose.md": ("# Fog\n\nSlow down.\n", "bad-inbox-file"),
    "learning-bytes.md": (b"## Fog\n\n\xff\n", "bad-inbox-file"),
    "task-bytes.md": (b"- [ ] Buy \xff\n", "bad-inbox-file"),
    "learning-themes.md": ("## [2026-03-01] Fog\n\nSlow.\n\n## Themes\n", "bad-inbox-file"),
    "notes.md": ("## Fog\n\nSlow down.\n", "bad-inbox-file"),
    "learning-fog.txt": ("## Fog\n\nSlow down.\n", "bad-inbox-file"),
    "learning-folder.md/inside.md": ("## Fog\n\nSlow down.\n", "bad-inbox-file"),
    "learning-open.md": ("## [2026-03-01] Fog\n\n```\nSlow down.\n", "unclosed-block"),
    "convention-open.md": ("## Knots\n\n<!-- Whip each end.\n", "unclosed-block"),
    "task-open.md": ("- [ ] Buy tar\n\n```\n", "unclosed-block"),
    "learning-merged.md": (f"## [2026-03-01] Fog\n\n{MARKERS}", "conflict-marker"),
    "convention-merged.md": (f"## Knots\n\n{MARKERS}", "conflict-marker"),
    "task-merged.md": (f"- [ ] Buy tar\n{MARKERS}", "conflict-marker"),
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_file_is_named_and_holds_up_nothing(ctx, context, name):
    content, code = FAULTY[name]
    path = write(context / "inbox" / name, content)
    data = path.read_bytes()
    shown = f".context/inbox/{name.partition('/')[0]}"
    assert {(finding["code"], finding["path"]) for finding in ctx.findings()} == {(code, shown)}
    reader = ctx("task", "list") if name.startswith("task") else ctx("search", "anchor")
    assert shown in reader.err
    assert shown in "".join(ctx("agent")[1:])

    learn(ctx, "Ice")
    ctx("convention", "add", "Coil clockwise.", "-s", "Knots")
    ctx("task", "add", "Row")
    assert ctx.json("collect")["left"] == [shown]
    ctx("digest", "--apply", "--yes")
    assert "Coil clockwise" in str(entry_texts(ctx))
    assert "Row" in read(context / "TASKS.md")
    assert path.read_bytes() == data


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("learning-a.md", "A word first.\n\n## [2026-03-01] Fog\n\nSlow down.\n"),
        ("task-a.md", "A word first.\n\n- [ ] Row\n"),
    ],
)
def test_text_that_belongs_to_nothing_stays_behind(ctx, context, name, text):
    path = write(context / "inbox" / name, text)
    assert ctx.json("collect")["left"] == [f".context/inbox/{name}"]
    assert read(path).strip() == "A word first."
    assert ctx.codes() == ["bad-inbox-file"]


def test_a_link_is_not_followed(ctx, context, tmp_path):
    outside = write(tmp_path / "outside.md", "## Private\n\nWords.\n")
    (context / "inbox/learning-link.md").symlink_to(outside)
    assert "Private" not in ctx("list").out
    assert ctx.codes() == ["bad-inbox-file"]


def test_an_inbox_that_a_tracked_link_leads_out_of_the_repository_needs_trust(ctx, context, tmp_path):
    outside = write(tmp_path / "outside/learning-a.md", "## Private\n\nWords.\n").parent
    shutil.rmtree(context / "inbox")
    (context / "inbox").symlink_to(outside)
    commit()
    for line in (["list"], ["task", "add", "Row"], ["collect"]):
        assert "ctx trust" in ctx.refuses(*line)
    assert len(list(outside.iterdir())) == 1


def test_a_file_in_place_of_the_folder_is_refused(ctx, context):
    shutil.rmtree(context / "inbox")
    write(context / "inbox", "Mine.\n")
    assert "this is no folder" in ctx.refuses("task", "add", "Row")


def test_a_file_that_git_ignores_is_an_error(ctx, context):
    write(".gitignore", "inbox/\n")
    paths = [learn(ctx, "Fog")["path"], ctx.json("task", "add", "Row")["path"]]
    assert [(finding["code"], finding["path"]) for finding in ctx.findings()] == [
        ("ignored-by-git", path) for path in paths
    ]


def test_an_inbox_that_a_sparse_checkout_leaves_out_is_named_and_is_no_loss(ctx, context):
    learn(ctx, "Fog")
    ctx("task", "add", "Row")
    commit()
    git("sparse-checkout", "set", "--no-cone", "/*", "!/.context/inbox/")
    assert not Path(".context/inbox").exists()
    assert set(ctx.codes("--against", "HEAD")) == {"unchecked"}
    assert "sparse" in ctx("list").err
    assert "sparse" in ctx("task", "list").err
