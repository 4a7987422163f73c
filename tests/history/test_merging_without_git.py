"""Two changes to one section are merged by git. Its silence must never be taken for the merged text."""

import pytest

from tests.support import failing_git, read, write

SECTION = "# Conventions\n\n## Ropes\n\n- Coil clockwise\n"
OURS = SECTION + "- Whip the ends\n"
THEIRS = SECTION + "- Dry before stowing\n"
CONFLICTED = f"<<<<<<< ours\n{OURS}||||||| base\n{SECTION}=======\n{THEIRS}>>>>>>> theirs\n"


@pytest.fixture(params=["missing", "failing"])
def no_working_git(request, tmp_path, monkeypatch):
    if request.param == "missing":
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        return "git is not on PATH"
    monkeypatch.setenv("PATH", failing_git(tmp_path, "no developer tools"))
    return "no developer tools"


def test_resolve_refuses_and_keeps_both_sides(ctx, root, no_working_git):
    conventions = write(root.with_name("CONVENTIONS.md"), CONFLICTED)
    assert no_working_git in ctx.refuses("resolve", conventions)
    assert read(conventions) == CONFLICTED


def test_the_driver_refuses_and_keeps_our_side(ctx, root, no_working_git):
    conventions = write(root.with_name("CONVENTIONS.md"), OURS)
    copies = [write("base", SECTION), write("ours", OURS), write("theirs", THEIRS)]
    assert no_working_git in ctx.refuses("merge-driver", *copies, 7, conventions)
    assert read("ours") == OURS
