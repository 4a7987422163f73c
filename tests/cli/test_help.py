import re

import pytest

from ctx_knowledge.cli.commands import COMMANDS
from ctx_knowledge.cli.overview import PLUMBING, SECTIONS


def test_the_help_lists_each_command_once_and_leaves_out_the_plumbing(ctx):
    sections = ctx("--help").out.partition("\nStart:\n")[2].partition("Which check")[0]
    listed = re.findall(r"(?m)^  (\S+)  +\S", sections)
    assert listed == [name for names in SECTIONS.values() for name in names]
    assert sorted([*listed, *PLUMBING]) == sorted({line.split()[0] for line in COMMANDS})


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("add learning Tides", "Did you mean `ctx learning add`?"),
        ("add Tides", "Did you mean `ctx learning add`, `ctx decision add`, "),
        ("complete 1", "Did you mean `ctx task complete`?"),
        ("task done 1", "`ctx task` has: add, list, set, start, release, note, complete, "),
        ("learning list", "`ctx learning` has: add. There is also `ctx list`."),
        ("tasks", "Did you mean 'task'?"),
    ],
)
def test_a_command_that_does_not_exist_leads_to_one_that_does(ctx, typed, hint):
    assert hint in ctx(*typed.split(), status=2).err
