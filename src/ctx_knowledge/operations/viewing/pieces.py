"""The page's data as JSON, a piece at a time.

In a large project it is tens of megabytes, and each step that took it whole would make another copy.
"""

import json
from collections.abc import Iterator, Mapping

_ELEMENTS_IN_A_PIECE = 50
# Most keys have a short value, and a piece is not worth handing on until it is this long.
_LEAST_CHARACTERS = 30_000
_as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def json_in_pieces(data: object) -> Iterator[str]:
    """Texts that join up to the data's JSON. No string is cut, so each piece can be masked or escaped by itself."""
    piece = ""
    for part in _parts_of(data):
        piece += part
        if len(piece) >= _LEAST_CHARACTERS:
            yield piece
            piece = ""
    yield piece


def _parts_of(data: object) -> Iterator[str]:
    if isinstance(data, dict):
        yield "{"
        yield from _members_of(data)
        yield "}"
    elif isinstance(data, list):
        yield "["
        yield from _elements_of(data)
        yield "]"
    else:
        yield _as_json(data)


def _members_of(mapping: Mapping[str, object]) -> Iterator[str]:
    for position, (key, value) in enumerate(mapping.items()):
        if position:
            yield ","
        yield f"{_as_json(key)}:"
        yield from _parts_of(value)


def _elements_of(elements: list[object]) -> Iterator[str]:
    for start in range(0, len(elements), _ELEMENTS_IN_A_PIECE):
        if start:
            yield ","
        yield _as_json(elements[start : start + _ELEMENTS_IN_A_PIECE])[1:-1]
