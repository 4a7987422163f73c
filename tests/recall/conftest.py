from pathlib import Path

import pytest

from ctx_knowledge.project.locate import project_at
from ctx_knowledge.recall.index import with_index
from ctx_knowledge.recall.retrieve import Question, retrieve
from tests.support import page, write

ENTRIES = (
    "## [2026-02-05-080000] Flares expire\n\nReplace the red flares every third spring.\n",
    "## [2026-02-04-080000] The radio deflects the compass\n\nMount the radio a metre from the compass.\n",
    "## [2026-02-03-080000] Bilge pump clogs\n\nHair blocks the strainer, so the impeller runs dry.\n",
    "## [2026-02-02-080000] Winch grease freezes\n\nBelow zero the grease turns solid and the drum sticks.\n",
    "## [2026-02-01-080000] Anchor chain rusts\n\nRinse the chain with fresh water after a salty week.\n",
)


class Memory:
    """Asks `retrieve` about the project in the working folder."""

    def retrieved(self, text="", *, paths=(), tags=(), work=(), deadline=None, **options):
        question = Question(text=text, paths=paths, tags=tags, work=work)
        return self.with_index(lambda index: retrieve(index, question, **options), deadline)

    def with_index(self, use, deadline=None):
        return with_index(project_at(Path.cwd() / ".context"), use, deadline)

    def reasons(self, *arguments, **options):
        """Each title with its reasons, best first."""
        found = self.retrieved(*arguments, **options).found
        return [(hit.entry.title, *map(str, hit.reasons)) for hit in found]

    def titles(self, *arguments, **options):
        return [title for title, *_ in self.reasons(*arguments, **options)]

    def clear(self, *arguments, **options):
        return [hit.entry.title for hit in self.retrieved(*arguments, **options).found if hit.is_clear]

    def id(self, title):
        [id] = self.with_index(lambda index: [entry.id for entry in index.entries() if title in entry.title])
        return id


@pytest.fixture
def memory():
    return Memory()


@pytest.fixture
def boat(root):
    """Five learnings that share no word. Call it to put more entries before them."""

    def with_entries(*entries):
        write(root, page(*entries, *ENTRIES))

    with_entries()
    return with_entries
