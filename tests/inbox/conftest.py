import pytest

from tests.inbox.crew import start
from tests.support import commit, git


@pytest.fixture
def context(ctx, here):
    """A small project with the inbox on, in a repository that has no merge driver."""
    git("init", "-q")
    start(here)
    ctx("setup", "git", "--inbox")
    ctx("setup", "git", "--remove")
    commit("Start")
    return here / ".context"
