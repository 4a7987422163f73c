"""The child process that runs users' regular expressions. It is run as a script, and imports nothing of ours.

It reads a JSON list of `[pattern, texts]`, and writes a line of JSON for each as soon as that one is done: a list of
what the pattern finds in each text, or a sentence if it is no pattern.
"""

import faulthandler
import json
import re
import sys


def search(pattern: str, texts: list[str]) -> list[list[str]] | str:
    try:
        compiled = re.compile(pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        return str(error)
    return [names_in(text, compiled) for text in texts]


def names_in(text: str, pattern: re.Pattern[str]) -> list[str]:
    """The last group that took part in each match, or else the whole match."""
    names = [match[match.lastindex or 0] for match in pattern.finditer(text)]
    return list(dict.fromkeys(names))


def main() -> None:
    # Ends this process even if the parent was killed first. It is the one timer that can interrupt a match everywhere.
    faulthandler.dump_traceback_later(float(sys.argv[1]), exit=True)
    for pattern, texts in json.load(sys.stdin.buffer):
        print(json.dumps(search(pattern, texts)), flush=True)


if __name__ == "__main__":
    main()
