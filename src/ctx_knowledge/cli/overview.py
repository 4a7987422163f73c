"""`ctx --help`: the commands, grouped by what a person wants."""

from typing import Any

from ctx_knowledge.cli.slips import HelpfulGroup

SECTIONS = {
    "Start": ("init", "setup", "import"),
    "Record": ("learning", "decision", "convention", "discovery"),
    "Find": ("agent", "search", "show", "list", "view"),
    "Work": ("next", "packet", "task", "goal", "link", "unlink", "critical-path", "distill"),
    "Keep it small": ("digest", "theme", "collect", "disclosure", "relink", "fmt"),
    "Keep it true": ("edit", "supersede", "anchor", "stale", "revalidate", "dismiss", "remove"),
    "Check": ("status", "validate", "triage", "drift", "doctor"),
    "Git": ("diff", "restore", "resolve", "trust"),
    "Code": ("graph", "symbol"),
}
# Other programs run these. They work, and have help of their own, but are not listed.
PLUMBING = ("hook", "mcp", "merge-driver", "index")

WHICH_CHECK = """\b
Which check to run:
  status    for a glance at sizes and faults
  validate  before a commit and in CI; it fails if something is broken or lost
  triage    when you have time to tidy; it is the one queue, worst first
  drift     after moving or deleting code, to find the entries that name it
  doctor    when a hook, the server or the merge driver does not work"""

_WIDEST_SUMMARY = 80
_NAME_WIDTH = len("critical-path")  # The longest, so that all the sections line up.


class Overview(HelpfulGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in SECTIONS.items():
            rows = []
            for name in names:
                summary = self.commands[name].get_short_help_str(_WIDEST_SUMMARY)
                rows.append((name.ljust(_NAME_WIDTH), summary))
            with formatter.section(title):
                formatter.write_dl(rows)
