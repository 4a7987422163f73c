"""How each real client is started against the scripted model, and what it calls its tools.

A client gets an empty environment, a new home folder and a dummy key, so it sees nothing of the developer's.
"""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from tests.clients.model import Model, serving
from tests.clients.protocols import Call
from tests.support import TOP, write

# `make test-clients` installs the wheel and the clients here.
INSTALLED = TOP / ".venv-clients"
_KEY = "not-a-real-key"
# In seconds. A run takes about five, and far longer on a busy machine.
_TIMEOUT = 600


class Client:
    """Each client has `read`, `edit`, `shell`, `delegate` and `ctx_tool`, which give the call for that deed."""

    name = ""
    # The calls that a model makes before it can use ctx's tools or a subagent, and that a subagent ends with.
    look_up = ()
    hand_back = ()

    def __init__(self, top, home):
        self.top = top
        self.home = home
        path = [INSTALLED / "bin", Path(shutil.which("node")).parent, "/usr/bin", "/bin"]
        self.environment = {"HOME": str(home), "PATH": os.pathsep.join(map(str, path))}
        write(home / ".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")

    def ctx(self, *arguments):
        """What the installed `ctx` prints on stdout."""
        done = subprocess.run(["ctx", *arguments], cwd=self.top, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def git(self, *arguments):
        return self.run(["git", *arguments], self.top)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--message", "Change")

    def warm_up(self):
        """Fill the caches. With a cold one, how much a hook says depends on how busy the machine is."""
        self.ctx("agent", "--query", "gates", "--path", "src/gates.py")

    def converse(self, scripts, folder=None):
        """Give the first script's prompt to the client. Return what the model was sent, for each prompt."""
        model = Model(scripts)
        prompt = next(iter(scripts))
        with serving(model) as address:
            output = self.run(self.prepare(prompt, address), folder or self.top)
        write(self.home / "requests.json", json.dumps(model.requests, indent=1))  # To look at after a failure.
        assert model.has_finished, output
        return model.requests

    def ask(self, prompt, *calls, folder=None):
        """The requests of one conversation: the first turn's, and then one after each call."""
        return self.converse({prompt: calls}, folder)[prompt]

    def prepare(self, prompt, address):
        """Point the client at the model, and give its command."""
        raise NotImplementedError

    def run(self, command, folder):
        # Output goes to a file, since a helper that a client leaves behind would hold a pipe open.
        log = self.home / "output.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            process.wait(_TIMEOUT)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        printed = log.read_text(errors="replace")
        assert process.returncode == 0, printed
        return printed


class Claude(Client):
    name = "claude"

    def __init__(self, top, home):
        super().__init__(top, home)
        self.program = _program("@anthropic-ai/claude-code-linux-*/claude")
        self.environment["ANTHROPIC_API_KEY"] = _KEY
        for switch in ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING"):
            self.environment[switch] = "1"
        self.environment["DISABLE_AUTOUPDATER"] = "1"
        # On a busy machine the first turn would otherwise begin before the server has started.
        for limit in ("CLAUDE_CODE_MCP_STARTUP_WAIT_MS", "MCP_TIMEOUT"):
            self.environment[limit] = str(_TIMEOUT * 1000)
        # This is what a person's yes to the folder records.
        write(home / ".claude.json", json.dumps({"projects": {str(top): {"hasTrustDialogAccepted": True}}}))
        self.allowed = ["mcp__ctx", "EnterWorktree"]

    def prepare(self, prompt, address):
        self.environment["ANTHROPIC_BASE_URL"] = address
        settings = {"permissions": {"defaultMode": "acceptEdits", "allow": self.allowed}}
        return [self.program, "-p", prompt, "--settings", json.dumps(settings)]

    def read(self, path):
        return Call("Read", {"file_path": str(path)})

    def edit(self, path, text):
        return Call("Write", {"file_path": str(path), "content": text})

    def shell(self, command):
        return Call("Bash", {"command": command})

    def delegate(self, prompt):
        return [Call("Agent", {"description": "Help", "prompt": prompt, "run_in_background": False})]

    def ctx_tool(self, name, **arguments):
        return Call(f"mcp__ctx__{name}", arguments)


class Codex(Client):
    name = "codex"
    look_up = (Call("tool_search", {"query": "ctx spawn_agent wait_agent", "limit": 30}),)

    def __init__(self, top, home):
        super().__init__(top, home)
        self.program = _program("@openai/codex-linux-*/vendor/*/bin/codex")
        self.environment["SCRIPTED_KEY"] = _KEY
        self.trusts_hooks = True

    def prepare(self, prompt, address):
        config = _CODEX_CONFIG.format(address=address, top=self.top)
        write(self.home / ".codex/config.toml", config)
        if self.trusts_hooks:  # This is what a person's yes in `/hooks` records.
            for hook in self._hooks():
                config += f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
            write(self.home / ".codex/config.toml", config)
        return [self.program, "exec", "--sandbox", "workspace-write", prompt]

    def read(self, path):
        return self.shell(f"sed -n 1,200p {path}")

    def edit(self, path, text):
        return _patch(path, text)

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def delegate(self, prompt):
        def wait(request):
            agent = re.search(r'"agent_id": ?"([^"]+)"', request.text)[1]
            return Call("wait_agent", {"targets": [agent], "timeout_ms": _TIMEOUT * 1000}, "multi_agent_v1")

        return [Call("spawn_agent", {"message": prompt}, "multi_agent_v1"), wait]

    def ctx_tool(self, name, **arguments):
        return Call(name, arguments, "mcp__ctx")

    def _hooks(self):
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.top)]}},
        ]
        command = ["timeout", str(_TIMEOUT), self.program, "app-server"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=self.top, env=self.environment, text=True, **pipes) as server:
            for message in messages:
                print(json.dumps(message), file=server.stdin, flush=True)
            for line in server.stdout:
                reply = json.loads(line)
                if reply.get("id") == 2:
                    return reply["result"]["data"][0]["hooks"]
        raise AssertionError("Codex did not list its hooks")


_CODEX_CONFIG = """\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = {{ plugins = false, remote_plugin = false, apps = false, daemon_auto_start = false }}

[model_providers.scripted]
name = "scripted"
base_url = "{address}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects."{top}"]
trust_level = "trusted"
"""


class Copilot(Client):
    name = "copilot"

    def prepare(self, prompt, address):
        self.environment |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{address}/v1",
            "COPILOT_PROVIDER_API_KEY": _KEY,
            "COPILOT_PROVIDER_WIRE_API": "responses",
            "COPILOT_MODEL": "gpt-5.5",
        }
        write(self.home / ".copilot/config.json", json.dumps({"trustedFolders": [str(self.top)]}))
        allowed = ["--allow-tool=write", "--allow-tool=shell", "--allow-tool=ctx(ctx_add)"]
        return [_program("@github/copilot-linux-*/copilot"), "-p", prompt, *allowed]

    def read(self, path):
        return Call("view", {"path": str(path)})

    def edit(self, path, text):
        return _patch(path, text)

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run"})

    def delegate(self, prompt):
        agent = {"name": "help", "description": "Help", "agent_type": "general-purpose", "mode": "sync"}
        return [Call("task", {**agent, "prompt": prompt})]

    def ctx_tool(self, name, **arguments):
        return Call(f"ctx-{name}", arguments)


class Gemini(Client):
    name = "gemini"
    hand_back = (Call("complete_task", {"result": {"response": "Done"}}),)

    def prepare(self, prompt, address):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        write(self.home / ".gemini/settings.json", json.dumps(settings))
        self.environment |= {
            "GOOGLE_GEMINI_BASE_URL": address,
            "GEMINI_API_KEY": _KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        options = ["--model", "gemini-2.5-flash", "--approval-mode", "auto_edit"]
        # With nobody to ask, it offers the model only the tools that are allowed.
        allowed = "--allowed-tools=mcp_ctx_ctx_add,mcp_ctx_ctx_brief,run_shell_command"
        return [_program(".bin/gemini"), *options, allowed, "-p", prompt]

    def read(self, path):
        return Call("read_file", {"file_path": str(path)})

    def edit(self, path, text):
        return Call("write_file", {"file_path": str(path), "content": text})

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def delegate(self, prompt):
        return [Call("invoke_agent", {"agent_name": "generalist", "prompt": prompt})]

    def ctx_tool(self, name, **arguments):
        return Call(f"mcp_ctx_{name}", arguments)


class OpenCode(Client):
    name = "opencode"

    def prepare(self, prompt, address):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{address}/v1", "apiKey": _KEY},
            "models": {"model": {}},
        }
        settings = {"model": "scripted/model", "provider": {"scripted": provider}}
        write(self.home / ".config/opencode/opencode.json", json.dumps(settings))
        for switch in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"):
            self.environment[f"OPENCODE_DISABLE_{switch}"] = "1"
        # It installs a library for any project with a plugin, and would keep trying for a minute. Ours needs none.
        self.environment["npm_config_offline"] = "true"
        return [_program("opencode-linux-*/bin/opencode"), "run", prompt]

    def read(self, path):
        return Call("read", {"filePath": str(path)})

    def edit(self, path, text):
        return Call("write", {"filePath": str(path), "content": text})

    def shell(self, command):
        return Call("bash", {"command": command})

    def delegate(self, prompt):
        return [Call("task", {"description": "Help", "prompt": prompt, "subagent_type": "general"})]

    def ctx_tool(self, name, **arguments):
        return Call(f"ctx_{name}", arguments)


CLIENTS = [Claude, Codex, Copilot, Gemini, OpenCode]


def _patch(path, text):
    return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n")


def _program(pattern):
    """The program in a maker's package for this processor. No install script has linked it anywhere."""
    return min((INSTALLED / "node_modules").glob(pattern))
