import os
import shutil
import socket
from pathlib import Path

import pytest

from tests.clients.clients import Client
from tests.support import TOP, write

# A client reads these whatever its home folder is.
_SETTINGS_OF_THE_MACHINE = ["/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/etc/opencode"]


def pytest_ignore_collect(collection_path):
    """Only `make test-clients` runs these, since it installs what they need."""
    if not os.environ.get("CTX_TEST_CLIENTS"):
        return True
    return None


@pytest.fixture(scope="session")
def isolated():
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    interfaces = [name for _, name in socket.if_nameindex()]
    assert not routes, f"a client must not reach a network, and there are routes over {interfaces}"
    for folder in _SETTINGS_OF_THE_MACHINE:
        if Path(folder).exists():
            pytest.skip(f"a client would read this machine's settings in {folder}")


@pytest.fixture(scope="session")
def demo_project(tmp_path_factory):
    """With its learnings folded and everything committed."""
    folder = tmp_path_factory.mktemp("demo")
    top = shutil.copytree(TOP / "fixtures/ferry", folder / "project")
    write(top / "src/gates.py", "")
    person = Client(top, folder / "home")
    person.git("init")
    person.ctx("anchor", "Gate scanners lose the network on the slipway", "--surface", "src/gates.py")
    person.ctx("anchor", "Seat holds outlive abandoned baskets", "--surface", "src/holds.py")
    person.ctx("digest", ".context/LEARNINGS.md", "--apply", "--yes")
    person.commit()
    return top


@pytest.fixture(scope="session")
def new_client(isolated, demo_project, tmp_path_factory):
    """Give a client in its own copy of the demo project, with nothing set up yet."""

    def client_of(kind):
        folder = tmp_path_factory.mktemp(kind.name).resolve()
        return kind(shutil.copytree(demo_project, folder / "project"), folder / "home")

    return client_of


@pytest.fixture(scope="session")
def set_up(new_client):
    def client_of(kind, *others):
        client = new_client(kind)
        for name in (client.name, *others):
            client.ctx("setup", name)
        client.commit()
        client.warm_up()
        return client

    return client_of
