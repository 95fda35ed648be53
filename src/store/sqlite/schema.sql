CREATE TABLE revisions (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    parent INTEGER REFERENCES revisions,
    data   BLOB NOT NULL
) STRICT;
CREATE INDEX revisions_by_parent ON revisions (parent);

CREATE TABLE maps (
    name       TEXT PRIMARY KEY,
    version    INTEGER NOT NULL,
    revision   INTEGER NOT NULL REFERENCES revisions,
    ttl_ms     INTEGER,
    expires_ms INTEGER
) STRICT, WITHOUT ROWID;
CREATE INDEX maps_by_revision ON maps (revision);

CREATE TABLE files (
    name        TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE retired (version INTEGER NOT NULL) STRICT;
INSERT INTO retired VALUES (0);
