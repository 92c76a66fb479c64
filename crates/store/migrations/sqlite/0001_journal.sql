-- Every append is conditional on its file's row here, which is never trimmed.
CREATE TABLE heads (
    file TEXT PRIMARY KEY,
    lock_id BIGINT NOT NULL,
    seq BIGINT NOT NULL
) WITHOUT ROWID;

-- One row per append: an Entries message that ends with entry `last_seq`.
CREATE TABLE appends (
    file TEXT NOT NULL,
    last_seq BIGINT NOT NULL,
    crc BIGINT NOT NULL,
    entries BLOB NOT NULL,
    PRIMARY KEY (file, last_seq)
);

-- Small appends wait here, and are moved to `appends` some thousands at a time. With no index, a commit for
-- many files writes a page or two, and not one for each file.
CREATE TABLE recent_appends (
    file TEXT NOT NULL,
    last_seq BIGINT NOT NULL,
    crc BIGINT NOT NULL,
    entries BLOB NOT NULL
);
