"""The tables of the index of entries."""

from ctx_knowledge.recall import postings
from ctx_knowledge.recall.caches import SETTINGS

NAME = "entries.sqlite"
# The one definition of an entry that may be offered unasked. A removed entry is never indexed.
CURRENT = "NOT superseded AND NOT stale"
IS_GLOB = "value GLOB '*[*?]*'"

# An entry is keyed by its text and placed apart from that, so a fold or a new neighbour indexes nothing again.
# A page has no hash until all of its entries are stored.
# `claims` are for counting once what is in two places: see knowledge/borrowed/twins.py.
#
# The sorts of anchor:
#   surface, tag, from, checked   the values of those fields
#   mention, path                 a path that the entry has in backticks, and one that it has in any way
#   name                          what citations and commits call it: see citations.py
#   prefix, origin                the letters of its number, and the folder that it is read or was imported from
#   rule, loaded by               a fingerprint of a rule's words, and the client that loads that rule by itself
#   borrowed                      that it is a record or another project's; the value is empty
#   replaces, successor           the names of the entries that it took over from, and that took over from it
#
# A change to this text rebuilds every index, so raise the number in it when entries or terms are read differently.
SCHEMA = f"""
-- Reading 6
CREATE TABLE pages (path TEXT PRIMARY KEY, stamp TEXT, hash BLOB, theme TEXT, bullets TEXT, gaps TEXT);
CREATE INDEX pages_unfinished ON pages (path) WHERE hash IS NULL;
CREATE INDEX pages_with_bullets ON pages (path) WHERE bullets != '[]';
CREATE INDEX pages_with_gaps ON pages (path) WHERE gaps != '[]';
CREATE TABLE claims (name TEXT, path TEXT, claim TEXT);
CREATE INDEX claims_by_name ON claims (name);
CREATE INDEX claims_by_path ON claims (path);
CREATE TABLE entries (
    row INTEGER PRIMARY KEY, hash BLOB UNIQUE, id TEXT, kind TEXT, timestamp TEXT, date TEXT, title TEXT,
    superseded INTEGER, stale INTEGER, size INTEGER, status TEXT, origin TEXT, distance INTEGER, is_personal INTEGER
);
CREATE INDEX entries_by_date ON entries (date, kind, superseded, stale);
CREATE INDEX entries_withheld ON entries (row) WHERE NOT ({CURRENT});
CREATE TABLE contents (row INTEGER PRIMARY KEY, content TEXT);
CREATE TABLE places (path TEXT, line INTEGER, row INTEGER, theme TEXT, PRIMARY KEY (path, line)) WITHOUT ROWID;
CREATE INDEX places_by_row ON places (row);
CREATE TABLE anchors (sort TEXT, value TEXT, row INTEGER, PRIMARY KEY (sort, value, row)) WITHOUT ROWID;
CREATE INDEX anchors_by_row ON anchors (row);
CREATE INDEX anchors_that_are_globs ON anchors (sort) WHERE {IS_GLOB};
CREATE VIRTUAL TABLE words USING fts5 (title, body, joined, tokenize = 'ascii');
{postings.schema_of()};
{SETTINGS}
"""
