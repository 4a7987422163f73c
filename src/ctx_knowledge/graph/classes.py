"""What sort of thing a file is, by its path alone. Paths here are relative, with `/`."""

import re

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
_BY_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_CONFIG_NAME = re.compile(
    r"(?i)\.[\w.-]+|(docker|make|just|gem|rake|proc|jenkins)file(\.\w+)?|cmakelists\.txt|requirements.*\.txt"
)
_DOC_NAME = re.compile(r"(?i)readme|licen[cs]e|notice|authors|changelog|copying")
_TEST_FOLDER = re.compile(r"(?i)(?:\A|/)(?:tests?|specs?|__tests__|e2e|[\w.]+\.tests)/")
_DATA_FOLDER = re.compile(r"(?i)(?:\A|/)(?:data|testdata|fixtures?|__snapshots__)/")
_TEST_MARK = re.compile(r"\Atest_|[._-](?:test|spec)s?\Z|(?<=[a-z0-9])(?:Tests?|Spec)\Z")


def class_of(path: str) -> str:
    """`code`, `test`, `config`, `doc`, `data`, or `other` for a suffix that is none of those."""
    name = path.rpartition("/")[2]
    found = _BY_SUFFIX.get(suffix_of(path), "other")
    if found == "code":
        return "test" if is_test_module(path) or name == "conftest.py" or _TEST_FOLDER.search(path) else "code"
    if _DATA_FOLDER.search(path) and found != "doc":
        return "data"
    return "config" if _CONFIG_NAME.fullmatch(name) else "doc" if _DOC_NAME.fullmatch(name) else found


def is_prose(path: str) -> bool:
    """A document that is unlikely to be a test's input."""
    near_tests = _TEST_FOLDER.search(path) or _DATA_FOLDER.search(path)
    return class_of(path) == "doc" and suffix_of(path) != "txt" and not near_tests


def is_test_module(path: str) -> bool:
    """Whether the name itself says that it holds tests."""
    return bool(_TEST_MARK.search(path.rpartition("/")[2].rpartition(".")[0]))


def suffix_of(path: str) -> str:
    stem, dot, suffix = path.rpartition("/")[2].rpartition(".")
    return suffix.lower() if dot and stem else ""


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def subject_of(path: str) -> str:
    """The name that twins share: `gate.py`, `test_gate.py`, `Gate.spec.ts` and `gate.md` all give `gate`."""
    name = path.rpartition("/")[2]
    return _TEST_MARK.sub("", name.rpartition(".")[0] or name).lower().replace("-", "_")
