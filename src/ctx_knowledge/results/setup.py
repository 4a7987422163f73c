"""Setting up git and agents' clients, and checking that it worked."""

from typing import Literal, TypedDict

Verb = Literal["created", "updated", "removed"]


class ChangedFile(TypedDict):
    path: str
    change: Verb


class SetUp(TypedDict):
    """`notes` say what is left for a person to do."""

    dry_run: bool
    files: list[ChangedFile]
    notes: list[str]
    warnings: list[str]


class Check(TypedDict):
    """`off` is something optional that is not in use, or that ctx has no way to check."""

    name: str
    state: Literal["ok", "off", "problem"]
    message: str


class Checkup(TypedDict):
    ok: bool
    checks: list[Check]
