"""The index's record of which entry is shown where one is in two places. See knowledge/borrowed/twins.py."""

import json
import sqlite3
from collections.abc import Iterable

from ctx_knowledge.knowledge.borrowed.twins import Claim, Verdicts, verdicts_on
from ctx_knowledge.recall.caches import read_setting, write_setting

_CONTESTED = "SELECT claim FROM claims WHERE name IN (SELECT name FROM claims GROUP BY name HAVING count(*) > 1)"


def keep_claims(database: sqlite3.Connection, claims: Iterable[Claim]) -> None:
    rows = [(claim.name, claim.path, json.dumps(claim)) for claim in claims]
    database.executemany("INSERT INTO claims VALUES (?, ?, ?)", rows)


def kept_verdicts(database: sqlite3.Connection) -> Verdicts:
    verdicts: Verdicts = json.loads(read_setting(database, "verdicts") or "{}")
    return verdicts


def judge_claims(database: sqlite3.Connection) -> bool:
    """Decide the claims anew, and say whether any page has to be stored again for that."""
    old = kept_verdicts(database)
    new = verdicts_on(Claim(*json.loads(claim)) for (claim,) in database.execute(_CONTESTED))
    changed = [path for path in old.keys() | new.keys() if old.get(path) != new.get(path)]
    if not changed:
        return False
    write_setting(database, "verdicts", json.dumps(new))
    database.executemany("UPDATE pages SET stamp = '', hash = NULL WHERE path = ?", zip(changed))
    return True
