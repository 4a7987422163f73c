"""The calls that the speed benchmark times, and how a project is made ready for each."""

import asyncio
import json
import shlex
import shutil
import subprocess
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.projects import CTX, GIT, ROOT
from benchmarks.timing import Summary, Timing, measure, summary_of, unit_seconds

# These runs only fill the caches.
_WARM_UPS = 2


@dataclass(frozen=True)
class Subject:
    """A working copy of a project, with a question, a file and tasks that mean something there."""

    folder: Path
    original: Path
    query: str
    path: str
    tasks: list[str]


def subject_for(original: Path) -> Subject:
    """Ask about the title of the newest entry, the file that changed last, and the tasks that are next."""
    folder = original.with_name("scratch")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(original, folder, symlinks=True)
    subprocess.run([*GIT, "update-index", "-q", "--refresh"], cwd=folder, check=False, capture_output=True)

    newest = _report(folder, "list", "--limit", "1")["results"][0]
    tasks = [task["id"] for task in _report(folder, "next", "--limit", "20")["ready"]]
    query = " ".join(newest["title"].split()[:4])
    return Subject(folder=folder, original=original, query=query, path=_source_file(folder), tasks=tasks or [""])


def _report(folder: Path, *arguments: str) -> dict:
    return json.loads(subprocess.check_output([CTX, *arguments, "--json"], cwd=folder))


def _source_file(folder: Path) -> str:
    if (folder / "src/m0.py").exists():
        return "src/m0.py"
    log = [*GIT, "log", "-200", "--format=", "--name-only", "--", ":!*.md", ":!*.json", ":!*.html"]
    changed = subprocess.check_output(log, cwd=folder, text=True).splitlines()
    return next(path for path in changed if (folder / path).is_file())


def unchanged(subject: Subject) -> None:
    pass


def restored(subject: Subject) -> None:
    shutil.rmtree(subject.folder / ".context")
    shutil.copytree(subject.original / ".context", subject.folder / ".context")


def uncached(subject: Subject) -> None:
    shutil.rmtree(subject.folder / ".ctx-cache", ignore_errors=True)


def one_commit_later(subject: Subject) -> None:
    for name in ("src/p0/m0.py", "src/p1/m1.py"):
        with (subject.folder / name).open("a") as file:
            file.write("# more\n")
    subprocess.run([*GIT, "commit", "-qam", "More"], cwd=subject.folder, check=True)


@dataclass(frozen=True)
class Command:
    """`{query}` and `{path}` are the subject's, `{task}` is each of its tasks in turn, and `{fresh}` is a new word."""

    arguments: str
    before: Callable[[Subject], None] = unchanged
    most_runs: int = 1_000
    unit: str = "T"

    def time(self, subject: Subject, runs: int) -> Summary:
        timings = []
        for run in range(_WARM_UPS + min(runs, self.most_runs)):
            self.before(subject)
            task = subject.tasks[run % len(subject.tasks)]
            words = {**vars(subject), "task": task, "fresh": uuid.uuid4().hex}
            arguments = [argument.format(**words) for argument in shlex.split(self.arguments)]
            unit = unit_seconds(self.unit, subject.folder)
            timings.append(Timing(unit, *measure([CTX, *arguments], subject.folder)))
        return summary_of(timings[_WARM_UPS:])


@dataclass(frozen=True)
class Hook:
    """Each run is in a new conversation, so that the hook has everything still to say."""

    name: str
    unit: str = "P"

    def time(self, subject: Subject, runs: int) -> Summary:
        timings = []
        for _ in range(_WARM_UPS + runs):
            payload = self._payload(subject)
            if self.name != "session-start":
                measure([CTX, "hook", "session-start"], subject.folder, payload)
            unit = unit_seconds(self.unit, subject.folder)
            timings.append(Timing(unit, *measure([CTX, "hook", self.name], subject.folder, payload)))
        self._check_that_it_works(subject)
        return summary_of(timings[_WARM_UPS:])

    def _payload(self, subject: Subject) -> dict:
        return {
            "session_id": uuid.uuid4().hex,
            "cwd": str(subject.folder),
            "prompt": f"Look into {subject.query}",
            "tool_name": "Read" if self.name == "read" else "Edit",
            "tool_input": {"file_path": str(subject.folder / subject.path)},
        }

    def _check_that_it_works(self, subject: Subject) -> None:
        """A hook exits 0 whatever happens, and one that gives up is quick."""
        payload = json.dumps(self._payload(subject))
        command = [CTX, "hook", self.name]
        done = subprocess.run(command, cwd=subject.folder, input=payload, capture_output=True, text=True, check=True)
        assert not done.stderr, done.stderr
        assert done.stdout or self.name not in ("session-start", "subagent-start", "prompt"), f"{self.name} is silent"


@dataclass(frozen=True)
class Tool:
    """A call to an MCP server that is already running."""

    name: str
    unit: str = "P"

    def time(self, subject: Subject, runs: int) -> Summary:
        return asyncio.run(self._time(subject, runs))

    async def _time(self, subject: Subject, runs: int) -> Summary:
        from mcp import Client, StdioServerParameters

        timings = []
        async with Client(StdioServerParameters(command=CTX, args=["mcp", "serve"], cwd=subject.folder)) as client:
            for _ in range(_WARM_UPS + runs):
                unit = unit_seconds(self.unit, subject.folder)
                start = time.perf_counter()
                result = await client.call_tool(self.name, self._arguments(subject))
                timings.append(Timing(unit, time.perf_counter() - start))
                assert not result.is_error, result
        return summary_of(timings[_WARM_UPS:])

    def _arguments(self, subject: Subject) -> dict:
        if self.name == "ctx_search":
            return {"query": subject.query}
        return {"type": "learning", "content": uuid.uuid4().hex, "context": "C", "lesson": "L", "application": "A"}


CALLS = {
    # The very same entry again would write nothing.
    "add": Command("learning add '{query} {fresh}' -c Context -l Lesson -a Application"),
    "inspect": Command(f"disclosure inspect {ROOT} --json"),
    "apply": Command(f"disclosure apply {ROOT} --plan plan.json", before=restored),
    "validate": Command("validate"),
    "validate-against": Command("validate --against HEAD"),
    "search": Command("search '{query}'"),
    "agent": Command("agent"),
    "agent-query": Command("agent --query '{query}' --path '{path}'"),
    "packet": Command("packet '{task}'"),
    "cone": Command("packet W-4990 --cone"),
    "digest": Command("digest", most_runs=3),
    "session-start": Hook("session-start"),
    "subagent-start": Hook("subagent-start"),
    "prompt": Hook("prompt"),
    "read": Hook("read"),
    "post-edit": Hook("post-edit"),
    "stop": Hook("stop"),
    "mcp-search": Tool("ctx_search"),
    "mcp-add": Tool("ctx_add"),
    "graph-build": Command("graph build", before=uncached, most_runs=11),
    "graph-rebuild": Command("graph build", before=one_commit_later),
    "graph-read": Command("graph read src/p0/m80.py"),
}
