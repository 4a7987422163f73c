import json
import subprocess

import pytest

from tests.support import CTX

CLIENT = {"name": "test", "version": "1"}
ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}
DISCOVER = {"method": "server/discover", "params": {"_meta": ENVELOPE}}
INITIALIZE = {
    "method": "initialize",
    "params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": CLIENT},
}


@pytest.mark.parametrize("requests", [[DISCOVER], [INITIALIZE], [DISCOVER, INITIALIZE]], ids=["new", "old", "both"])
def test_the_request_that_a_client_still_waits_for_is_answered(root, requests):
    with subprocess.Popen([*CTX, "mcp", "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for id, request in enumerate(requests, start=1):
            print(json.dumps({"jsonrpc": "2.0", "id": id, **request}), file=server.stdin, flush=True)
        reply = json.loads(server.stdout.readline())
    assert reply["id"] == len(requests)
    assert "shared memory" in reply["result"]["instructions"]
    assert server.returncode == 0
