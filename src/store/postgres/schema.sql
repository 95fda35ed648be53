CREATE TABLE gridroute.store (
    format  integer NOT NULL,
    retired bigint NOT NULL
);
INSERT INTO gridroute.store VALUES (1, 0);

-- Ids rise, and their low 20 bits are random: after a restore from backup, a new revision must not pass
-- for a lost one that some replica still holds.
CREATE SEQUENCE gridroute.revision_numbers;
CREATE TABLE gridroute.revisions (
    id     bigint PRIMARY KEY,
    parent bigint REFERENCES gridroute.revisions,
    data   bytea NOT NULL
);
-- Records are compressed already.
ALTER TABLE gridroute.revisions ALTER data SET STORAGE EXTERNAL;
CREATE INDEX ON gridroute.revisions (parent);

CREATE TABLE gridroute.maps (
    name       text COLLATE "C" PRIMARY KEY,
    version    bigint NOT NULL,
    revision   bigint NOT NULL REFERENCES gridroute.revisions,
    ttl_ms     bigint,
    expires_ms bigint,
    born       bigint NOT NULL DEFAULT 0,
    source     text
);
CREATE INDEX ON gridroute.maps (revision);

CREATE TABLE gridroute.files (
    name        text COLLATE "C" PRIMARY KEY,
    fingerprint text NOT NULL
);
