-- Every append is conditional on its file's row here, which is never trimmed. The spare room in each page
-- lets an update leave the index alone.
CREATE TABLE journal_heads (
    file TEXT PRIMARY KEY,
    lock_id BIGINT NOT NULL,
    seq BIGINT NOT NULL
) WITH (fillfactor = 50);

-- One row per append: an Entries message that ends with entry `last_seq`.
CREATE TABLE journal_appends (
    file TEXT NOT NULL,
    last_seq BIGINT NOT NULL,
    crc BIGINT NOT NULL,
    entries BYTEA NOT NULL,
    PRIMARY KEY (file, last_seq)
);
