-- The tables that SQLite and PostgreSQL share. For PostgreSQL, BLOB is read as BYTEA.
--
-- Times are Unix milliseconds. Flags are 0 or 1. Roles are 0 view, 1 comment, 2 edit, 3 team admin.
-- A row's key starts with its file, team or person, and only rows of one file or one team refer to
-- each other by foreign key, so that they can be sharded.

-- One row. `counter` orders revocations, stale topics and events: raising it locks the row, so
-- transactions commit in its order. `epoch` is part of the key that signs tokens.
CREATE TABLE instance (
    counter BIGINT NOT NULL,
    epoch TEXT NOT NULL
);

CREATE TABLE people (
    id TEXT PRIMARY KEY,
    -- account, guest, embedded or system
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    email TEXT UNIQUE,
    password TEXT,
    admin BIGINT NOT NULL DEFAULT 0,
    active BIGINT NOT NULL DEFAULT 1,
    -- The account that the server made at its first start.
    founder BIGINT NOT NULL DEFAULT 0,
    -- For an embedding application's user: who asked for the grant, and the application's own id.
    issuer TEXT,
    external_id TEXT,
    created_at BIGINT NOT NULL,
    UNIQUE (issuer, external_id)
);

CREATE TABLE credentials (
    id TEXT PRIMARY KEY,
    -- The SHA-256 of the secret, which is not kept.
    hash TEXT NOT NULL UNIQUE,
    -- cookie, key, admin-key, grant, invitation or first-run
    kind TEXT NOT NULL,
    person TEXT NOT NULL,
    name TEXT,
    -- For a grant: what it gives, and the credential that asked for it.
    file TEXT,
    role BIGINT,
    parent TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX credentials_by_person ON credentials (person, kind);
CREATE INDEX credentials_by_file ON credentials (file);
CREATE INDEX credentials_by_expiry ON credentials (expires_at);

CREATE TABLE teams (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE team_members (
    team TEXT NOT NULL REFERENCES teams ON DELETE CASCADE,
    person TEXT NOT NULL,
    role BIGINT NOT NULL,
    PRIMARY KEY (team, person)
);
CREATE INDEX team_members_by_person ON team_members (person);

CREATE TABLE projects (
    team TEXT NOT NULL REFERENCES teams ON DELETE CASCADE,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (team, id)
);
CREATE INDEX projects_by_id ON projects (id);

-- A file is in a team's project, or else it is its owner's draft. A branch is where its `main` file is.
CREATE TABLE files (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    owner TEXT,
    team TEXT,
    project TEXT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    trashed_at BIGINT,
    main TEXT REFERENCES files ON DELETE CASCADE,
    CHECK (main IS NOT NULL OR (owner IS NULL) <> (team IS NULL) AND (team IS NULL) = (project IS NULL))
);
CREATE INDEX files_by_main ON files (main);
CREATE INDEX files_by_owner ON files (owner);
CREATE INDEX files_by_team ON files (team, project);
CREATE INDEX files_by_update ON files (updated_at, id);

CREATE TABLE file_members (
    file TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    person TEXT NOT NULL,
    role BIGINT NOT NULL,
    PRIMARY KEY (file, person)
);
CREATE INDEX file_members_by_person ON file_members (person);

CREATE TABLE links (
    file TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    id TEXT NOT NULL,
    -- Kept as it is, because those who share the file copy the link again later.
    code TEXT NOT NULL,
    role BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    PRIMARY KEY (file, id)
);
CREATE INDEX links_by_code ON links (code);

CREATE TABLE link_holders (
    file TEXT NOT NULL,
    link TEXT NOT NULL,
    person TEXT NOT NULL,
    PRIMARY KEY (file, link, person),
    FOREIGN KEY (file, link) REFERENCES links ON DELETE CASCADE
);
CREATE INDEX link_holders_by_person ON link_holders (person, file);

-- Every way in which someone reaches a file. `level` goes on from the roles: 3 shares, 4 manages.
CREATE VIEW ways AS
    SELECT id AS file, owner AS person, 4 AS level, 'owner' AS via, CAST(NULL AS BIGINT) AS expires_at
    FROM files WHERE owner IS NOT NULL
    UNION ALL
    SELECT file, person, CASE WHEN role = 2 THEN 3 ELSE role END, 'file', NULL FROM file_members
    UNION ALL
    SELECT f.id, m.person, CASE WHEN m.role >= 2 THEN 4 ELSE m.role END, 'team', NULL
    FROM files f JOIN team_members m ON m.team = f.team
    UNION ALL
    SELECT h.file, h.person, l.role, 'link', l.expires_at
    FROM link_holders h JOIN links l ON l.file = h.file AND l.id = h.link
    UNION ALL
    SELECT file, person, role, 'grant', expires_at FROM credentials WHERE kind = 'grant';

-- No foreign key: a file's first checkpoint comes before its row.
CREATE TABLE checkpoints (
    file TEXT NOT NULL,
    seq BIGINT NOT NULL,
    manifest BLOB NOT NULL,
    created_at BIGINT NOT NULL,
    trimmed BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (file, seq)
);
CREATE INDEX checkpoints_to_trim ON checkpoints (created_at) WHERE trimmed = 0;

-- A number is unique across a main `file` and its branches, and is `used_in` one of them. The sessions of
-- `pooled_sessions` have an `author` and no `person`, so that nobody can resume them.
CREATE TABLE sessions (
    file TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    session BIGINT NOT NULL,
    person TEXT,
    author TEXT,
    used_in TEXT NOT NULL,
    PRIMARY KEY (file, session)
);

-- The sessions that carry changes made over HTTP.
CREATE TABLE pooled_sessions (
    file TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    session BIGINT NOT NULL,
    next_batch BIGINT NOT NULL,
    next_counter BIGINT NOT NULL,
    leased_at BIGINT,
    author TEXT NOT NULL,
    PRIMARY KEY (file, session)
);

-- Idempotency keys. `operations` and `note` are kept until there is a `reply`.
CREATE TABLE requests (
    file TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    person TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    session BIGINT NOT NULL,
    batch BIGINT NOT NULL,
    first_counter BIGINT NOT NULL,
    operations BLOB,
    reply TEXT,
    created_at BIGINT NOT NULL,
    note TEXT NOT NULL,
    PRIMARY KEY (file, person, idempotency_key)
);
CREATE INDEX requests_by_age ON requests (created_at);

-- Work that one node at a time may do. The holder renews its row until it is done.
CREATE TABLE holds (
    name TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- The images and videos that a file has been given, so that its neighbours need no upload.
CREATE TABLE assets (
    file TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    hash TEXT NOT NULL,
    -- JSON. Absent for an imported image that nobody has asked about.
    description TEXT,
    touched_at BIGINT NOT NULL,
    PRIMARY KEY (file, hash)
);
CREATE INDEX assets_by_hash ON assets (hash);

CREATE TABLE fonts (
    team TEXT NOT NULL REFERENCES teams ON DELETE CASCADE,
    hash TEXT NOT NULL,
    family TEXT NOT NULL,
    weight BIGINT NOT NULL,
    italic BIGINT NOT NULL,
    PRIMARY KEY (team, hash)
);

CREATE TABLE threads (
    file TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    id TEXT NOT NULL,
    -- JSON
    anchor TEXT NOT NULL,
    resolved_at BIGINT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (file, id)
);

CREATE TABLE comments (
    file TEXT NOT NULL,
    thread TEXT NOT NULL,
    id TEXT NOT NULL,
    author TEXT NOT NULL,
    body TEXT NOT NULL,
    -- Ids of people, with spaces between them.
    mentions TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    edited_at BIGINT,
    PRIMARY KEY (file, thread, id),
    FOREIGN KEY (file, thread) REFERENCES threads ON DELETE CASCADE
);

CREATE TABLE notifications (
    file TEXT NOT NULL,
    thread TEXT NOT NULL,
    comment TEXT NOT NULL,
    person TEXT NOT NULL,
    id TEXT NOT NULL,
    -- mention or reply
    kind TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    read_at BIGINT,
    PRIMARY KEY (file, thread, comment, person),
    FOREIGN KEY (file, thread, comment) REFERENCES comments ON DELETE CASCADE
);
CREATE INDEX notifications_by_person ON notifications (person, id);

-- A token that names `scope` is void if it was made before `counter`.
CREATE TABLE revocations (
    scope TEXT PRIMARY KEY,
    counter BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX revocations_by_counter ON revocations (counter);

-- Live queries that watch `topic` went stale at `counter`.
CREATE TABLE stale_topics (
    topic TEXT PRIMARY KEY,
    counter BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX stale_topics_by_counter ON stale_topics (counter);

CREATE TABLE events (
    counter BIGINT PRIMARY KEY,
    file TEXT NOT NULL,
    -- JSON
    body TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- The last event that each consumer has dealt with.
CREATE TABLE consumers (
    name TEXT PRIMARY KEY,
    counter BIGINT NOT NULL
);
INSERT INTO consumers VALUES ('inbox', 0);

-- Mail that has not been sent yet.
CREATE TABLE letters (
    id TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    -- If present, the letter is sent only while the person can see this file.
    file TEXT,
    subject TEXT NOT NULL,
    body TEXT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    due_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX letters_by_due ON letters (due_at);

CREATE TABLE versions (
    file TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    id TEXT NOT NULL,
    seq BIGINT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT,
    created_by TEXT,
    created_at BIGINT NOT NULL,
    -- Ids of people, with spaces between them.
    authors TEXT NOT NULL,
    manifest BLOB NOT NULL,
    -- Of a branch, as it was then.
    merge_base BLOB,
    PRIMARY KEY (file, id)
);
CREATE INDEX versions_by_seq ON versions (file, seq, id);

CREATE TABLE branches (
    file TEXT PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    created_by TEXT NOT NULL,
    merged_at BIGINT,
    archived_at BIGINT,
    -- The manifest of the last state that it had in common with its main file.
    base BLOB NOT NULL,
    -- A state of either side from before these lacks some of the base.
    main_seq BIGINT NOT NULL,
    branch_seq BIGINT NOT NULL
);

-- Work that a consumer, named by `kind`, owes a file. No foreign key: some is for deleted files.
CREATE TABLE chores (
    file TEXT NOT NULL,
    kind TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    PRIMARY KEY (file, kind)
);
CREATE INDEX chores_by_due ON chores (kind, due_at);
INSERT INTO consumers VALUES ('versions', 0), ('search', 0), ('collection', 0);

-- Blobs that nothing has needed `since`. One that is `claimed` is being deleted.
CREATE TABLE unused_blobs (
    file TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    shelf TEXT NOT NULL,
    hash TEXT NOT NULL,
    since BIGINT NOT NULL,
    claimed BIGINT NOT NULL,
    PRIMARY KEY (file, shelf, hash)
);
CREATE INDEX unused_blobs_claimed ON unused_blobs (claimed) WHERE claimed = 1;

-- No foreign keys: a large file's rows are taken out a chunk at a time.
CREATE TABLE search_chunks (
    file TEXT NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (file, source)
);

-- `version` is empty for the file as it is now. `png` is empty if there is nothing to show.
CREATE TABLE thumbnails (
    file TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    version TEXT NOT NULL,
    seq BIGINT NOT NULL,
    png BLOB NOT NULL,
    PRIMARY KEY (file, version)
);
INSERT INTO consumers VALUES ('thumbnails', 0);
