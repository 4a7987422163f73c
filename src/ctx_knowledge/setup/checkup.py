"""The three kinds of line that `ctx doctor` prints."""

from ctx_knowledge.project.errors import CtxError, as_refusal
from ctx_knowledge.results.setup import Check


def ok(name: str, message: str) -> Check:
    return Check(name=name, state="ok", message=message)


def off(name: str, message: str) -> Check:
    return Check(name=name, state="off", message=message)


def problem(name: str, message: str) -> Check:
    return Check(name=name, state="problem", message=message)


def unchecked(name: str, error: CtxError | OSError) -> Check:
    return problem(name, f"it cannot be checked: {as_refusal(error)}")
