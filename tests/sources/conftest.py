import json

import pytest

from tests.support import commit, write

RECORDS = {
    "docs/adr/README.md": "# Records\n\n- [Gas](0001-gas.md)\n",
    "docs/adr/template.md": "# Title\n\nStatus: proposed | accepted\n",
    "docs/adr/0001-gas.md": (
        "# 1. Fire with gas\n\nDate: 2025-01-01\n\n## Status\n\nSuperceded by [2. Fire with wood](0002-wood.md)\n\n"
        "## Decision\n\nGas is steady.\n"
    ),
    "docs/adr/0002-wood.md": (
        "---\nstatus: accepted\ndate: 2025-02-01\ntags: [fuel]\n---\n# Fire with wood\n\n## Decision\n\n"
        "Larch is cheap, and its ash makes a glaze.\n"
    ),
    "docs/adr/0003-solar.md": "# Heat with mirrors\n\n- Status: proposed\n- Date: 2025-03-01\n\nSunlight is free.\n",
    ".claude/rules/kelvin.md": '---\npaths:\n  - "kiln/**/*.{py,c}"\n---\n# Temperatures\n\nAlways store kelvin.\n',
    "kiln/heat.py": "# See ADR-0001.\n",
    "glaze/mix.py": "",
}


@pytest.fixture
def pottery(ctx, repo):
    """A project that had records and a rule before it had ctx."""
    for path, text in RECORDS.items():
        write(path, text)
    commit()
    ctx("init")
    commit()
    return repo


@pytest.fixture
def found(ctx):
    """The hits of a search, or with no words, all entries."""

    def search(*words):
        return ctx.json("search" if words else "list", *words)["results"]

    return search


@pytest.fixture
def hook(ctx, monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    monkeypatch.setenv("CTX_DEBUG", "1")

    def call(name, folder, session="one", **payload):
        return ctx("hook", name, stdin=json.dumps({"cwd": str(folder), "session_id": session, **payload})).out

    return call
