"""What sort of thing a file is, by its path alone. Paths here are relative, with `/`."""

import re
from functools import cache, lru_cache

_SUFFIXES = {
    "code": """
        c cc clj cljs cpp cs css cxx dart elm erl ex exs fs go groovy h hpp hs html java jl js jsx kt kts lua m mjs
        cjs ml mm php pl proto ps1 py pyi r rb rs sass scala scss sh bash sql svelte swift ts tsx mts cts vue zig zsh
    """,
    "config": """
        bazel bzl cfg cmake conf env gradle hcl ini json jsonc lock mk mod nix properties sum tf tfvars toml xml
        yaml yml
    """,
    "doc": "adoc markdown md mdx org pdf rst tex txt",
    "data": "avro csv db geojson gif ico jpeg jpg jsonl ndjson npy parquet png sqlite svg tsv webp xlsx",
}
# These are compiled on first use, since a question about a source file needs few of them.
_CONFIG_NAME = r"(?i)\.[\w.-]+|(docker|make|just|gem|rake|proc|jenkins)file(\.\w+)?|cmakelists\.txt|requirements.*\.txt"
_DOC_NAME = r"(?i)readme|licen[cs]e|notice|authors|changelog|copying"
_DATA_FOLDER = r"(?i)(?:\A|/)(?:data|testdata|fixtures?|__snapshots__)/"

_TEST_FOLDER = re.compile(r"(?i)(?:\A|/)(?:tests?|specs?|__tests__|e2e|[\w.]+\.tests)/")
_TEST_MARK = re.compile(r"\Atest_|[._-](?:test|spec)s?\Z|(?<=[a-z0-9])(?:Tests?|Spec)\Z")


def class_of(path: str) -> str:
    """`code`, `test`, `config`, `doc`, `data`, or `other` for a suffix that is none of those."""
    name = name_of(path)
    by_suffix = _class_of_suffix(suffix_of(path))
    if by_suffix == "code":
        if is_test_module(path) or name == "conftest.py" or _TEST_FOLDER.search(path):
            return "test"
        return "code"
    if by_suffix != "doc" and re.search(_DATA_FOLDER, path):
        return "data"
    if re.fullmatch(_CONFIG_NAME, name):
        return "config"
    if re.fullmatch(_DOC_NAME, name):
        return "doc"
    return by_suffix


@cache
def _class_of_suffix(suffix: str) -> str:
    for name, suffixes in _SUFFIXES.items():
        if suffix in suffixes.split():
            return name
    return "other"


def is_source(path: str) -> bool:
    return class_of(path) in ("code", "test")


def is_prose(path: str) -> bool:
    """Whether this is a document that is unlikely to be a test's input."""
    if _TEST_FOLDER.search(path) or re.search(_DATA_FOLDER, path):
        return False
    return class_of(path) == "doc" and suffix_of(path) != "txt"


@lru_cache(maxsize=10_000)
def is_test_module(path: str) -> bool:
    """Whether the name itself says that the file holds tests."""
    stem = name_of(path).rpartition(".")[0]
    return bool(_TEST_MARK.search(stem))


def is_pytest_module(path: str) -> bool:
    """Whether pytest collects this file by default."""
    name = name_of(path)
    if name.startswith("test_"):
        return name.endswith(".py")
    return name.endswith("_test.py")


def subject_of(path: str) -> str:
    """What a file is named for: `gate.py`, `test_gate.py`, `Gate.spec.ts` and `gate.md` all give `gate`.

    Files with the same subject are called twins.
    """
    name = name_of(path)
    stem = name.rpartition(".")[0] or name
    return _TEST_MARK.sub("", stem).lower().replace("-", "_")


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def suffix_of(path: str) -> str:
    """The suffix in lower case and without its dot. A name such as `.gitignore` has none."""
    stem, _, suffix = name_of(path).rpartition(".")
    if not stem:
        return ""
    return suffix.lower()


def folder_of(path: str) -> str:
    """The folder that holds a path. The top is the empty string."""
    return path.rpartition("/")[0]


def upwards(path: str) -> list[str]:
    """The path and each folder above it: `a/b` gives `a/b`, `a` and the top."""
    places = [path]
    while path:
        path = folder_of(path)
        places.append(path)
    return places


def storable(path: str) -> str:
    """The path as SQLite can hold it. That takes only Unicode, which a file's name need not be."""
    if path.isascii():
        return path
    return path.encode(errors="replace").decode()
