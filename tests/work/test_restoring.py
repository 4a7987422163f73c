from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_knowledge.project.locate import find_project
from ctx_knowledge.work.checklist import parse_checklist
from ctx_knowledge.work.restoring import put_back, take_out
from tests.support import read, write

WHOLE = """# Tasks

## Kiln

- [ ] Buy bricks #id:W-1
  - Tags: clay

- [x] Lay them
  - [x] Mix mortar
  - [ ] Level
    - [ ] Borrow a level

- [ ] Fire it

## Wheel

- [ ] Oil it
- [ ] Spin it
"""


@pytest.fixture
def tasks(root):
    return root.with_name("TASKS.md")


def restored(path, damaged, titles):
    write(path, damaged)
    old = parse_checklist(WHOLE, path)
    items = put_back(find_project(), old, [item for item in old.items if item.title in titles])
    assert sorted(item.title for item in items) == sorted(titles)
    return read(path)


def shape(text):
    return [
        (item.title, item.section, item.parent and item.parent.title) for item in parse_checklist(text, Path()).items
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(
    ("lines", "titles"),
    [
        ("- [ ] Buy bricks #id:W-1\n  - Tags: clay\n\n", ["Buy bricks"]),
        ("- [ ] Fire it\n\n", ["Fire it"]),
        ("- [ ] Oil it\n", ["Oil it"]),
        ("- [x] Lay them\n", ["Lay them"]),
        ("  - [x] Mix mortar\n", ["Mix mortar"]),
        ("    - [ ] Borrow a level\n", ["Borrow a level"]),
        ("    - [ ] Borrow a level\n\n- [ ] Fire it\n", ["Borrow a level", "Fire it"]),
        ("  - [ ] Level\n    - [ ] Borrow a level\n", ["Level", "Borrow a level"]),
    ],
)
def test_deleted_lines_come_back_byte_for_byte(tasks, lines, titles, ending):
    damaged = WHOLE.replace(lines, "").replace("\n", ending)
    assert restored(tasks, damaged, titles) == WHOLE.replace("\n", ending)


@settings(max_examples=60)
@given(st.sets(st.sampled_from([item.title for item in parse_checklist(WHOLE, Path()).items]), min_size=1))
def test_any_deleted_blocks_come_back_in_their_places(tasks, titles):
    lost = set()
    for item in parse_checklist(WHOLE, tasks).items:
        if item.title in titles:
            lost.update(item.with_subtasks())
    damaged = WHOLE
    for item in lost:
        damaged = damaged.replace(item.own_text + "\n", "")
    assert shape(restored(tasks, damaged, [item.title for item in lost])) == shape(WHOLE)


def test_an_archive_that_is_gone_is_made_anew_with_its_headings(tasks):
    archive = tasks.parent / "archive" / "tasks-2020-01-01.md"
    old = parse_checklist(WHOLE, archive)
    put_back(find_project(), old, old.items)
    assert shape(read(archive)) == shape(WHOLE)


def test_taking_out_an_item_takes_its_subtasks(tasks):
    write(tasks, WHOLE)
    [level] = [item for item in parse_checklist(WHOLE, tasks).items if item.title == "Level"]
    take_out(find_project(), level)
    assert read(tasks) == WHOLE.replace("  - [ ] Level\n    - [ ] Borrow a level\n", "")
