"""Working a backlog through the tools."""

import pytest

from ctx_knowledge import CtxError
from ctx_knowledge.mcp.tools import call_tool
from tests.support import read, write

PLAN = "- [ ] Wedge the clay #id:W-1\n- [ ] Throw a bowl #id:W-2\n  - After: W-1\n  - Tags: wheel\n"


@pytest.fixture
def call(root):
    write(root.with_name("TASKS.md"), PLAN)
    return lambda tool, **arguments: call_tool(root.parent, f"ctx_{tool}", arguments)


def test_a_task_is_claimed_noted_and_handed_over(call):
    assert call("work", action="claim", owner="ann").startswith("Claimed W-1 as ann: Wedge the clay\n")
    assert call("next", owner="bo") == "No task is ready\nNot offered: W-1 Wedge the clay (held by ann)"
    with pytest.raises(CtxError, match=r"already held by ann.* add `take`"):
        call("work", action="start", id="W-1", owner="bo")
    call("work", action="note", id="W-1", other="Too wet", owner="ann")
    call("work", action="release", id="W-1", owner="ann")
    assert ", ann: Too wet\n" in call("packet", id="W-1")
    assert ", ann: Too wet\n" in call("work", action="claim", owner="bo")
    assert call("work", action="list", owner="bo") == "W-1 progress Wedge the clay (owner: bo)"


@pytest.mark.parametrize("narrowing", [{"other": "bowls"}, {"status": "blocked"}, {"tags": "wheel"}])
def test_a_list_is_narrowed(call, narrowing):
    assert call("work", action="list", **narrowing) == "W-2 blocked Throw a bowl"


def test_a_task_is_renumbered_shown_and_not_repeated_unawares(call):
    call("work", action="set", id="W-1", other="W-7")
    assert read(".context/TASKS.md") == PLAN.replace("W-1", "W-7").replace("#id:W-7", "#id:W-7 #was:W-1")
    assert call("show", id="W-7") == "- [ ] Wedge the clay #id:W-7 #was:W-1\n"
    assert "\nIt may repeat W-7 proposed Wedge the clay\n" in call("add", type="task", content="Wedge clay")


def test_no_tool_runs_a_command(call):
    with pytest.raises(CtxError, match="does not take `run`"):
        call("complete", query="W-1", run="exit 0")
