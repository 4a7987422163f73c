"""The names of the kinds. They stand apart from the other results, which hooks have no time to import."""

from typing import Literal

KindName = Literal["learning", "decision", "convention"]
