"""The tables of a study's database, as migrations. A new study applies all of them.

A collection study stores a route as an item, a writer as a rater and an instruction as a comment.
"""

import sqlite3

FAILED_CHECKS_REASON = "failed attention checks"

_FORMAT_1 = """
CREATE TABLE study (config TEXT, entry_token TEXT, organiser_token TEXT);
CREATE TABLE episodes (id TEXT PRIMARY KEY, instruction TEXT, arena TEXT);
CREATE TABLE items (
    id INTEGER PRIMARY KEY, system TEXT, episode TEXT, poses TEXT, metrics TEXT,
    load INTEGER DEFAULT 0,  -- its open and answered pages, without those of excluded raters
    lot INTEGER DEFAULT (random())  -- breaks ties between items of equal load
);
CREATE INDEX items_by_need ON items (load, lot);
CREATE TABLE raters (
    id INTEGER PRIMARY KEY, token TEXT UNIQUE, participant TEXT UNIQUE, code TEXT,
    consented_at REAL, check_offset INTEGER, failures INTEGER DEFAULT 0, excluded INTEGER DEFAULT 0
);
CREATE TABLE pages (
    token TEXT PRIMARY KEY, rater INTEGER, item INTEGER,
    expected INTEGER,  -- the score that an attention check asks for; otherwise NULL
    state TEXT DEFAULT 'open',  -- open, abandoned or done
    opened_at REAL, done_at REAL, scores TEXT, flag TEXT, comment TEXT
);
CREATE INDEX pages_by_rater ON pages (rater);
CREATE INDEX pages_by_age ON pages (state, opened_at);
"""

_FORMAT_2 = f"""
CREATE TABLE IF NOT EXISTS landmarks (stored TEXT);  -- the custom classes, in at most one row
CREATE TABLE IF NOT EXISTS routes (episode TEXT PRIMARY KEY, route TEXT);
CREATE TABLE earlier_configs (version INTEGER PRIMARY KEY, config TEXT, replaced_at REAL);
CREATE INDEX pages_by_item ON pages (item);
ALTER TABLE episodes ADD COLUMN content_hash TEXT;
ALTER TABLE raters ADD COLUMN consent_version INTEGER DEFAULT 1;
ALTER TABLE raters ADD COLUMN finished_at REAL;
ALTER TABLE raters ADD COLUMN exclusion_reason TEXT;
ALTER TABLE raters ADD COLUMN erased INTEGER DEFAULT 0;
UPDATE raters SET exclusion_reason = '{FAILED_CHECKS_REASON}' WHERE excluded;
-- In format 1, a rater who got no new page after an answer was shown the completion code.
UPDATE raters SET finished_at = (SELECT max(done_at) FROM pages WHERE rater = raters.id)
WHERE excluded
   OR 'done' = (SELECT state FROM pages WHERE rater = raters.id ORDER BY opened_at DESC LIMIT 1);
"""

_MIGRATIONS = (_FORMAT_1, _FORMAT_2)
FORMAT = len(_MIGRATIONS)


def get_format(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def apply_migrations(connection: sqlite3.Connection) -> None:
    """Bring the database to `FORMAT`, inside the caller's transaction."""
    for script in _MIGRATIONS[get_format(connection) :]:
        connection.executescript(script)
    connection.execute(f"PRAGMA user_version = {FORMAT}")
