"""How often an add names an entry that people later merged with it: `python -m benchmarks.similar [FOLDER]`.

FOLDER holds Markdown files in which learnings stand under `## Group:` headings; by default it is
`$CTX_REAL_DATA/overlaps`. All are added to one empty project, in the order of their dates.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import ctx_knowledge


class Learning(NamedTuple):
    timestamp: str
    text: str
    group: str


class Score(NamedTuple):
    """`findable` adds had an earlier entry of their group. `spoken` ones named any entry, and `right` ones that."""

    adds: int
    findable: int
    spoken: int
    right: int
    named: int
    named_rightly: int


def learnings_in(folder: Path) -> list[Learning]:
    learnings = []
    for path in sorted(folder.glob("*.md")):
        group = ""
        for entry in ctx_knowledge.parse(path.read_text(encoding="utf-8"))["staging"]:
            if entry["title"].startswith("Group:"):
                group = f"{path.name} {entry['title']}"
            elif group and entry["timestamp"]:
                _, _, body = entry["text"].strip().removesuffix("---").partition("\n")
                learnings.append(Learning(entry["timestamp"], f"{entry['title']}\n{body}", group))
    return sorted(learnings)


def score(learnings: list[Learning], project: Path) -> Score:
    (project / ".context").mkdir()
    (project / ".ctxrc").write_text("required_parts: {learning: []}\n", encoding="utf-8")  # The text has its parts.
    groups: dict[str, str] = {}
    findable = 0
    answers = []
    for learning in learnings:
        if learning.group in groups.values():
            findable += 1
        added = ctx_knowledge.add("learning", learning.text, folder=project)
        if added["similar"]:
            answers.append([groups[entry["id"]] == learning.group for entry in added["similar"]])
        groups[added["id"]] = learning.group
    return Score(
        adds=len(learnings),
        findable=findable,
        spoken=len(answers),
        right=sum(map(any, answers)),
        named=sum(map(len, answers)),
        named_rightly=sum(map(sum, answers)),
    )


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.0%})"


def main(arguments: list[str]) -> None:
    if arguments:
        folder = Path(arguments[0])
    elif os.environ.get("CTX_REAL_DATA"):
        folder = Path(os.environ["CTX_REAL_DATA"]) / "overlaps"
    else:
        print("Skipped: name a folder, or set CTX_REAL_DATA")
        return
    with tempfile.TemporaryDirectory() as project:
        result = score(learnings_in(folder), Path(project))
    print(f"Adds that name any entry:              {share(result.spoken, result.adds)}")
    print(f"Found, of those that have one to find: {share(result.right, result.findable)}")
    print(f"Right, of those that name any:         {share(result.right, result.spoken)}")
    print(f"Entries named that are of the group:   {share(result.named_rightly, result.named)}")


if __name__ == "__main__":
    main(sys.argv[1:])
