"""A tool is a function, or several that one argument chooses between. Their signatures are its schema."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project

# It takes the project, and then the tool's arguments by name.
Action = Callable[..., str]
Arguments = Mapping[str, object]

# How alike two names must be, from 0 to 1, for one to pass as a slip for the other.
_NEAR_MISS = 0.8


@dataclass(frozen=True, kw_only=True)
class Tool:
    """`chooser` is the argument that names one of the `actions`. A tool with one action calls it "".

    A description is sent to the agent on every turn, so each is as short as it can be.
    """

    name: str
    description: str
    effect: Literal["reads", "writes", "needs approval"]
    actions: Mapping[str, Action]
    chooser: str = ""
    default_action: str = ""

    @cached_property
    def schema(self) -> dict[str, Any]:
        """Every argument of any action. Those that all the actions need are required."""
        properties: dict[str, Any] = {}
        required = []
        if self.chooser:
            properties[self.chooser] = {"type": "string", "enum": list(self.actions)}
            if not self.default_action:
                required.append(self.chooser)

        for action in self.actions.values():
            for name, parameter in _parameters_of(action).items():
                properties.setdefault(name, _schema_of(parameter))
        for name in properties:
            if all(name in _required_by(action) for action in self.actions.values()):
                required.append(name)
        properties["folder"] = {"type": "string"}
        return {"type": "object", "properties": properties, "required": required}

    def call(self, project: Project, arguments: Arguments) -> str:
        """Run the action that the arguments choose. An argument that it would not use is refused by name."""
        given = {name: value for name, value in arguments.items() if value is not None}
        choice = str(given.pop(self.chooser, self.default_action))
        if choice not in self.actions:
            raise CtxError(f'"{choice}" is no `{self.chooser}` of {self.name}', f"use {', '.join(self.actions)}")
        action = self.actions[choice]
        values = self._values_for(action, given, called=f"{self.name} {choice}".strip())
        return action(project, **values)

    def _values_for(self, action: Action, given: Arguments, called: str) -> dict[str, object]:
        """The arguments, checked against the action's signature. `called` names the action in a refusal."""
        parameters = _parameters_of(action)
        values = {}
        for name, value in given.items():
            if name in parameters:
                values[name] = _checked(name, value, parameters[name])
            elif value or name not in self.schema["properties"]:  # Some models send every argument, empty or not.
                raise CtxError(f"{called} does not take `{name}`", _what_to_use(name, list(parameters)))

        for name in _required_by(action):
            if name not in values:
                raise CtxError(f"{called} needs `{name}`", "give it")
        return values


def listed(text: str) -> list[str]:
    """An argument as the list that a request takes. The operation splits it at its commas."""
    if text.strip():
        return [text]
    return []


def _parameters_of(action: Action) -> dict[str, inspect.Parameter]:
    _project, *parameters = inspect.signature(action).parameters.values()
    return {parameter.name: parameter for parameter in parameters}


def _required_by(action: Action) -> list[str]:
    return [name for name, parameter in _parameters_of(action).items() if parameter.default is parameter.empty]


def _schema_of(parameter: inspect.Parameter) -> dict[str, Any]:
    """To leave an argument out is to give null, so the schema need not offer that."""
    schema = TypeAdapter(parameter.annotation).json_schema()
    choices: list[dict[str, Any]] = [choice for choice in schema.get("anyOf", ()) if choice != {"type": "null"}]
    if len(choices) == 1:
        return choices[0]
    return schema


def _checked(name: str, value: object, parameter: inspect.Parameter) -> object:
    if parameter.annotation in (str, str | None) and isinstance(value, str):
        return value
    try:
        return TypeAdapter(parameter.annotation).validate_python(value)
    except ValidationError as error:
        remedy = "mend it"
        if isinstance(value, list):
            remedy = "give one text, with commas between its parts"
        raise CtxError(f"bad value for `{name}` ({error.errors()[0]['msg']})", remedy) from None


def _what_to_use(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, n=1, cutoff=_NEAR_MISS)
    if close:
        return f"use `{close[0]}`"
    if not known:
        return "leave it out"
    return f"it takes {', '.join(known)}"
