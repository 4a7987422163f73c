"""What a program can rely on, as sets of short facts. A later release may add facts, and never drops one."""

import inspect
import types
import typing

# Maps whose keys are data.
_DATA = ("classes.", "layers.", "left_out.")


def json_leaves(value, prefix=""):
    """Each key as a dotted path, with its value."""
    if isinstance(value, list):
        for item in value:
            yield from json_leaves(item, prefix)
    elif isinstance(value, dict) and not prefix.endswith(_DATA):
        for name, inner in value.items():
            yield prefix + name, inner
            yield from json_leaves(inner, f"{prefix}{name}.")


def json_keys(value):
    return {path for path, _ in json_leaves(value)}


def json_types(value):
    """`null` says nothing of a key's type."""
    leaves = [(".", value), *json_leaves(value)]
    return {f"{path}: {type(inner).__name__}" for path, inner in leaves if inner is not None}


def flag_types(command):
    """Whether each flag takes a value, and whether it can be repeated."""
    facts = set()
    for parameter in command.params:
        takes = "nothing" if getattr(parameter, "is_flag", False) else parameter.type.name
        facts |= {f"{flag} takes {takes}" for flag in parameter.opts if flag.startswith("-")}
        if parameter.multiple:
            facts.add(f"{parameter.opts[0]} repeats")
    return facts


def api_types(package):
    facts = set()
    for name in package.__all__:
        value = getattr(package, name)
        if typing.is_typeddict(value):
            facts |= shape_of(value, name)
        elif inspect.isfunction(value):
            hints = typing.get_type_hints(value)
            facts |= shape_of(hints["return"], f"{name}()")
            for place, parameter in enumerate(inspect.signature(value).parameters.values()):
                facts |= shape_of(hints[parameter.name], f"{name}({parameter.name})", of_argument=True)
                if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
                    facts.add(f"{name}({parameter.name}) is number {place}")
                if parameter.default is not parameter.empty:
                    facts.add(f"{name}({parameter.name}) = {parameter.default!r}")
    return facts


def shape_of(hint, path, of_argument=False):
    """An argument may come to take more types, but a result's type is one fact, so that it cannot widen."""
    if typing.is_typeddict(hint):
        inner = [shape_of(part, f"{path}.{key}") for key, part in typing.get_type_hints(hint).items()]
        return set().union(*inner)
    if typing.get_origin(hint) is list:
        return shape_of(typing.get_args(hint)[0], f"{path}[]")
    if of_argument and typing.get_origin(hint) in (typing.Union, types.UnionType, typing.Literal):
        return set().union(*(shape_of(part, path, of_argument) for part in typing.get_args(hint)))
    spelt = hint.__name__ if type(hint) is type else str(hint)
    return {f"{path}: {spelt.replace('typing.', '').replace('collections.abc.', '')}"}


def tool_types(schemas):
    facts = set()
    for tool, schema in schemas.items():
        for name, part in schema["properties"].items():
            for choice in part.get("anyOf", [part]):
                facts |= {f"{tool}.{name}: {value}" for value in (choice["type"], *choice.get("enum", ()))}
            facts.discard(f"{tool}.{name}: null")
            if name not in schema.get("required", ()):
                facts.add(f"{tool}.{name} is optional")
    return facts
