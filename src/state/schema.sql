CREATE TABLE events (
    id          TEXT PRIMARY KEY,
    story       TEXT NOT NULL,
    status      TEXT NOT NULL CHECK (status IN ('active', 'ended', 'merged')),
    merged_into TEXT,
    sequence    INTEGER NOT NULL,
    score       REAL NOT NULL,
    headline    TEXT NOT NULL,
    started     TEXT NOT NULL,
    detected    TEXT NOT NULL,
    ended       TEXT NOT NULL,
    documents   INTEGER NOT NULL,
    observed    INTEGER NOT NULL,
    record      TEXT NOT NULL
);
CREATE INDEX events_by_end ON events (ended);

CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE positions (source TEXT PRIMARY KEY, position TEXT NOT NULL);
CREATE TABLE seen (time INTEGER, identity INTEGER, PRIMARY KEY (time, identity)) WITHOUT ROWID;
CREATE TABLE journal (number INTEGER PRIMARY KEY, last_period INTEGER NOT NULL, step BLOB NOT NULL);
CREATE TABLE snapshot (number INTEGER PRIMARY KEY, part TEXT NOT NULL, piece BLOB NOT NULL);
