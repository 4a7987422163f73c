import pytest

from tests.support import commit, read, write


@pytest.fixture
def change(repo):
    """Commit a change to each of these files."""

    def run(*paths):
        for path in paths:
            write(path, (read(path) if (repo / path).exists() else f"# {path}\n") + "# more\n")
        commit()

    return run


@pytest.fixture
def related(ctx):
    return lambda *arguments: {line["path"]: line for line in ctx.json("graph", "read", *arguments)["related"]}
