"""What a tool does about worktrees and long answers. `test_server.py` has the protocol."""

import json
import re

import pytest

from ctx_knowledge import CtxError
from ctx_knowledge.mcp.tools import RESOURCES, call_tool, read_resource
from tests.support import A, commit, git, page, read, titles, write

LEARNING = {"type": "learning", "content": "Kedge", "context": "C", "lesson": "L", "application": "A"}


@pytest.mark.parametrize("below", ["", "src"])
def test_a_tool_works_in_the_worktree_that_it_is_given(root, repo, below):
    write("src/a.py", "")
    commit()
    worktree = repo / ".claude/worktrees/one"
    git("worktree", "add", "-q", worktree)
    written = worktree / ".context/LEARNINGS.md"
    reply = call_tool(root.parent, "ctx_add", LEARNING | {"folder": str(worktree / below), "surface": "src/a.py"})
    assert re.fullmatch(rf"Added L-\w+ to {re.escape(str(written))}", reply)
    assert (titles(root), titles(written)) == ([], ["Kedge"])
    assert "`src/a.py`" in read(written)
    assert "Kedge" in call_tool(root.parent, "ctx_search", {"query": "kedge", "folder": str(worktree)})


def test_any_other_folder_is_refused(root, repo, tmp_path):
    git("clone", "-q", repo, tmp_path / "clone")
    write(tmp_path / "claims/.git", f"gitdir: {repo / '.git'}\n")
    write(tmp_path / "claims/.context/LEARNINGS.md", "")
    for folder in (tmp_path / "clone", tmp_path / "claims", tmp_path, ".."):
        with pytest.raises(CtxError, match="not in a worktree of this repository"):
            call_tool(root.parent, "ctx_add", LEARNING | {"folder": str(folder)})


@pytest.fixture
def large(root):
    write(root, page(*(A.replace("Anchor", f"Anchor {n} " + "and chain " * 20) + "Link. " * 50 for n in range(150))))
    write(root, read(root).replace("Link. \n", "Link.\n\n"))
    write(root.parent / "TASKS.md", "".join(f"- [ ] Task {n} {'with words ' * 30}\n" for n in range(300)))
    return root.parent


def test_every_reply_is_bounded_and_says_so(large):
    replies = [read_resource(large, name) for name in ("tasks", "learnings")]
    replies.append(call_tool(large, "ctx_search", {"query": "anchor", "limit": 0}))
    assert all(len(reply) <= 10_000 and "[cut here" in reply for reply in replies)
    replies = [read_resource(large, name) for name in RESOURCES]
    replies += [call_tool(large, f"ctx_{name}", {}) for name in ("brief", "status", "drift", "next")]
    replies += [call_tool(large, "ctx_work", {"action": action}) for action in ("list", "triage")]
    assert max(map(len, replies)) <= 10_000


def test_a_long_entry_is_read_in_parts(ctx, root):
    write(root, page(A + "A line about the chain.\n" * 1000))
    text, offset = "", 0
    while offset is not None:
        part, _, notice = call_tool(root.parent, "ctx_show", {"id": "Anchor", "offset": offset}).partition(
            "\n[cut here"
        )
        text += part
        offset = int(re.search(r"offset (\d+)", notice)[1]) if notice else None
    assert text == ctx("show", "Anchor").out


def test_a_digest_in_parts_folds_everything(ferry):
    for moved in (25, 7):
        plan = json.loads(call_tool(ferry, "ctx_digest", {"limit": 25}))
        assert ("this plan has 25 of 32 entries" in "".join(plan["warnings"])) == (moved == 25)
        assert call_tool(ferry, "ctx_digest_apply", {"plan": plan}).startswith(f"Moved {moved} entries")
    assert titles(ferry / "LEARNINGS.md") == []
