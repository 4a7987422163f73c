"""What the name of a file or folder says: whether it holds records, of what kind, and with what number and date.

Hooks import this module, so it loads no parser.
"""

import re
from posixpath import basename, dirname

from ctx_knowledge.knowledge.kinds import CONVENTION, DECISION, LEARNING, Kind, kind_called

MARKDOWN = (".md", ".mdc", ".markdown", ".mdx")
# These are compiled on first use.
_INDEX = r"(?i)[\d_-]*(?:readme|index|toc|sidebar|summary|contributing|agents|claude)(?:\.[a-z]{2})?"
_TEMPLATE = r"(?i)(?:[\W\d_]|x{3,}|n{3,}|m?adr|decision|record|rule)*template(?:[\W_]|adr|bare|minimal|short|full)*"
_NUMBERED = r"(?i)(?:(?P<prefix>(?:[a-z]+-)*?[a-z]{0,4}dr|rfc|dec|decision)[-_ ]?)?(?P<digits>\d{1,5})(?:[-_ .]|\Z)"
_DATED = r"(?<!\d)(?P<year>(?:19|20)\d\d)-?(?P<month>[01]\d)-?(?P<day>[0-3]\d)(?!\d)"
_DECISIONS = r"adrs?|(?:architectur(?:e|al)|design)?decision(?:s|records?|logs?)"
_LESSONS = r"learnings|lessonslearn(?:ed|t)"


def is_markdown(name: str) -> bool:
    return name.lower().endswith(MARKDOWN)


def is_index_or_template(file: str) -> bool:
    """Whether a file in a folder of records is no record. The README in a folder such as `0007-use-tea/` is one."""
    name = record_name(file)
    if re.fullmatch(_INDEX, name) or re.fullmatch(_TEMPLATE, name):
        return True
    numbered = re.match(_NUMBERED, name)
    is_number_zero = numbered is not None and int(numbered["digits"]) == 0
    return is_number_zero and "template" in name.lower()


def record_name(file: str) -> str:
    """The name of a record's file without its endings, or that of its folder if the record has one to itself."""
    name, _, _ = basename(file).rpartition(".")
    folder = basename(dirname(file))
    if name.lower() in ("readme", "index") and re.match(_NUMBERED, folder) and not folder.isdigit():
        return folder
    return name.removesuffix(".instructions")


def split_name(name: str) -> tuple[str, str]:
    """The number that opens a record's name, such as `ADR-0007`, and the words after it."""
    dated = re.match(_DATED, name)
    if dated:
        return "", _spaced(name[dated.end() :]) or name

    numbered = re.match(_NUMBERED, name)
    if not numbered:
        return "", _spaced(name)
    prefix = (numbered["prefix"] or "adr").rpartition("-")[2]
    if prefix.islower():
        prefix = prefix.upper()
    return f"{prefix}-{numbered['digits']}", _spaced(name[numbered.end() :])


def date_in_name(name: str) -> str:
    """A date such as log4brains' `20250301`, with hyphens. It may be no real day."""
    dated = re.search(_DATED, name)
    if not dated:
        return ""
    return "-".join(dated.groups())


def kind_by_name(path: str) -> Kind | None:
    """The kind that a folder or a log usually holds if it has this path."""
    from ctx_knowledge.knowledge.records.rules import RULE_FOLDERS

    folded = path.lower()
    name = basename(folded).lstrip(".").partition(".")[0]
    letters = re.sub(r"[\W\d_]", "", name)
    if re.fullmatch(_DECISIONS, letters):
        return DECISION
    if re.fullmatch(_LESSONS, letters):
        return LEARNING
    if folded.endswith(".mdc") or any(f"/{folder}/" in f"/{folded}/" for folder in RULE_FOLDERS):
        return CONVENTION
    return kind_called(name)


def _spaced(name: str) -> str:
    return " ".join(re.sub(r"[-_]", " ", name).split())
