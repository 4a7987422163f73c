"""One working folder, and the things that its user does.

Each action changes the model, and returns the call that should change the files to match. It returns `None` where
there is nothing to act on.
"""

from functools import partial

from ctx_knowledge.operations import adding, collecting, digest, entries, removing, tasks, themes
from ctx_knowledge.operations.closing import CompleteTask, ReopenTask, complete_task, reopen_task
from ctx_knowledge.project.locate import project_at
from tests.soak.model import WRAPPED, files_of, wrapped
from tests.support import write

KINDS = {"l": "learning", "d": "decision", "c": "convention"}
ROOTS = {"l": "LEARNINGS.md", "d": "DECISIONS.md"}
THEMES = ["deck", "hull", "mast"]


def parts_of(name, version):
    text = wrapped(name, version)
    if name.startswith("l"):
        return {"context": "Same", "lesson": text, "application": "Same"}
    return {"context": "Same", "rationale": text, "consequence": "Same"}


class Branch:
    def __init__(self, top, model, run):
        self.top, self.model, self.run = top, model, run
        self.context = top / ".context"
        self.project = project_at(self.context)
        self.files = files_of(self.context)

    def pick(self, names):
        if not names:
            return None
        return self.run.random.choice(sorted(names))

    def operation(self, function, request):
        return partial(function, self.project, request)

    def add(self):
        kind = self.run.random.choice("lldc")
        name = self.run.new_name(kind)
        self.model.versions[name] = 0
        if kind == "c":
            section = self.run.random.choice(["Naming", "Errors"])
            request = adding.AddEntry(kind=KINDS[kind], text=wrapped(name, 0), section=section)
        else:
            request = adding.AddEntry(kind=KINDS[kind], text=name, **parts_of(name, 0))

        def call():
            self.run.ids[name] = adding.add_entry(self.project, request)["id"]

        return call

    def revised(self):
        """An entry with its next version. Of two branches only one edits it, so its latest is never in doubt."""
        name = self.pick([name for name in self.model.live("ld") if self.run.may_edit(self, name)])
        if name:
            self.model.versions[name] += 1
        return name

    def edit(self):
        name = self.revised()
        if not name:
            return None
        request = entries.EditEntry(id=self.run.ids[name], **parts_of(name, self.model.versions[name]))
        return self.operation(entries.edit_entry, request)

    def edit_by_hand(self):
        name = self.revised()
        if not name:
            return None
        version = self.model.versions[name]
        old, new = wrapped(name, version - 1), wrapped(name, version)
        path = next(path for path, text in self.files.items() if old in text)
        return partial(write, self.context / path, self.files[path].replace(old, new))

    def remove(self):
        name = self.pick(self.model.live("ld"))
        if not name:
            return None
        self.model.removed.add(name)
        return self.operation(removing.remove_entry, removing.RemoveEntry(id=self.run.ids[name], reason="Wrong"))

    def entries_in(self, kind, is_wanted):
        names = []
        for path, text in self.files.items():
            if is_wanted(path):
                names += [match[1] for match in WRAPPED.finditer(text) if match[1].startswith(kind)]
        return sorted(names)

    def folded(self, kind):
        return self.entries_in(kind, lambda path: path.startswith(f"{KINDS[kind]}s"))

    def fold(self):
        kind = self.run.random.choice("ld")
        staged = self.entries_in(kind, lambda path: path == ROOTS[kind] or path.startswith("inbox"))
        if not staged:
            return None
        chosen = self.run.random.sample(staged, self.run.random.randint(1, len(staged)))
        theme = self.pick(THEMES)
        assignment = {"theme": theme, "gist": f"About {theme}", "entries": [self.run.ids[name] for name in chosen]}
        request = digest.ApplyPlan(plan={"assignments": [assignment]}, kind=KINDS[kind])
        return self.operation(digest.apply_plan, request)

    def unfold(self):
        name = self.pick(self.folded(self.run.random.choice("ld")))
        if not name:
            return None
        return self.operation(themes.unfold, themes.Unfold(names=[self.run.ids[name]]))

    def collect(self):
        if not any(path.startswith("inbox") for path in self.files):
            return None
        return self.operation(collecting.collect, collecting.Collect())

    def switch_inbox(self):
        def call():
            write(self.top / ".ctxrc", f"inbox: {str(not self.project.settings.inbox).lower()}\n")
            self.project = project_at(self.context)

        return call

    def add_task(self):
        name = self.run.new_name("t")
        self.model.tasks.add(name)
        section = self.run.random.choice(["", "Now", "Later"])
        return self.operation(tasks.add_task, tasks.AddTask(text=name, id=id_of(name), section=section))

    def complete_task(self):
        name = self.pick(self.model.tasks - self.model.finished)
        if not name:
            return None
        self.model.finished.add(name)
        return self.operation(complete_task, CompleteTask(id=id_of(name)))

    def unarchived_finished(self):
        live = "".join(text for path, text in self.files.items() if not path.startswith("archive"))
        return [name for name in self.model.finished if f"- [x] {name} " in live]

    def reopen_task(self):
        name = self.pick(self.unarchived_finished())
        if not name or len(self.run.branches) > 1:
            return None
        self.model.finished.remove(name)
        return self.operation(reopen_task, ReopenTask(id=id_of(name)))

    def archive(self):
        if not self.unarchived_finished():
            return None
        return self.operation(tasks.archive_tasks, tasks.ArchiveTasks())


def id_of(task):
    return f"W-{task[1:]}"
