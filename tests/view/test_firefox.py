"""The page in the system's Firefox. Playwright drives only a build of its own, so this speaks WebDriver BiDi."""

import json
import re
import shutil
import subprocess
from itertools import count

import pytest
from websockets.sync.client import connect

from tests.support import contents, plan, where, write
from tests.view.browsing import VIEWS

PATIENCE_SECONDS = 120
ENTER = "\ue007"
# It is to reach no other machine.
PREFERENCES = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'


class Firefox:
    """`logged` has the errors and console messages so far."""

    def __init__(self, socket):
        self._socket = socket
        self._ids = count()
        self.logged = []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._tab = self._send("browsingContext.getTree")["contexts"][0]["context"]

    def _send(self, method, **parameters):
        id = next(self._ids)
        self._socket.send(json.dumps({"id": id, "method": method, "params": parameters}))
        while True:
            message = json.loads(self._socket.recv(PATIENCE_SECONDS))
            if message.get("id") == id:
                assert message["type"] == "success", message
                return message["result"]
            self.logged.append(message["params"]["text"])

    def open(self, url):
        for step in ("about:blank", url):
            self._send("browsingContext.navigate", context=self._tab, url=step, wait="complete")

    def evaluate(self, expression):
        done = self._send("script.evaluate", expression=expression, target={"context": self._tab}, awaitPromise=True)
        assert done["type"] == "success", done
        return done["result"].get("value")

    def text_of(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).innerText")

    def type(self, text):
        actions = []
        for key in text:
            actions += [{"type": "keyDown", "value": key}, {"type": "keyUp", "value": key}]
        self._send("input.performActions", context=self._tab, actions=[{"type": "key", "id": "k", "actions": actions}])


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("Firefox is not installed")
    profile = write(tmp_path / "profile" / "user.js", PREFERENCES).parent
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            with connect(f"{address_in(process.stderr)}/session", proxy=None, open_timeout=PATIENCE_SECONDS) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def address_in(lines):
    for line in lines:
        found = re.search(r"BiDi listening on (ws://\S+)", line)
        if found:
            return found[1]
    pytest.fail("Firefox did not start")


@pytest.mark.slow
def test_every_view_and_a_review_work_in_firefox(ctx, ferry, here, firefox):
    root = ferry / "LEARNINGS.md"
    ctx.fold(plan(early=["Payment webhooks arrive twice"]))
    entries = contents(root)
    write("plan.json", json.dumps(plan(deck=["Deck space is sold in lane metres"])))
    url = (here / ctx.json("view", "--plan", "plan.json")["path"]).as_uri()
    for view in VIEWS:
        firefox.open(f"{url}#/{view}")
        assert not firefox.text_of("h1").startswith("No "), view

    firefox.evaluate("document.querySelector('[data-key=deck] summary').focus()")
    firefox.type(f"mearly{ENTER}")
    firefox.open(url)
    assert "Deck space" in firefox.text_of("[data-key=early]")
    ctx.fold(firefox.evaluate("savedPlan(onlyReview.edits.drafts).text"))
    assert ("Deck space is sold in lane metres", "early") in where(root)
    assert contents(root) == entries

    firefox.type("/spring shallow")
    assert firefox.text_of(".excerpt mark") in ("spring", "shallow")
    assert firefox.logged == []
