import pytest

from ctx_knowledge.work.merging import is_contested, merge_item

OPEN = "- [ ] Fire #id:W-1"
DONE = "- [x] Fire #id:W-1"
SKIPPED = "- [-] Fire #id:W-1"


@pytest.mark.parametrize(
    ("base", "one", "other", "merged"),
    [
        (OPEN, DONE, OPEN + " #in-progress", DONE),
        (OPEN, DONE, OPEN + "\n  - Tags: kiln", DONE + "\n  - Tags: kiln"),
        (OPEN, DONE, "- [ ] Fire it #id:W-1", "- [x] Fire it #id:W-1"),
        (OPEN, DONE, SKIPPED, None),
        (DONE, OPEN, DONE + "\n  - Tags: kiln", OPEN + "\n  - Tags: kiln"),
        ("", DONE, OPEN + " #in-progress", DONE),
        ("", DONE, OPEN + "\n  - Tags: kiln", DONE + "\n  - Tags: kiln"),
        ("", SKIPPED, OPEN, SKIPPED),
        ("", DONE, "- [ ] Glaze #id:W-1", None),
        ("", OPEN + " #priority:low", OPEN + " #priority:high", None),
    ],
)
def test_two_versions_of_an_item_merge_the_same_either_way(base, one, other, merged):
    assert merge_item(base, one, other) == merge_item(base, other, one) == merged
    assert not is_contested(base, one, other)


@pytest.mark.parametrize(("base", "finished"), [(DONE, DONE + "\n  - Evidence: it held"), (SKIPPED, DONE)])
def test_reopening_does_not_undo_work_that_was_finished_since(base, finished):
    for sides in ((OPEN, finished), (finished, OPEN)):
        assert merge_item(base, *sides) is None
        assert is_contested(base, *sides)
