INSERT INTO instance VALUES (0, lower(hex(randomblob(16))));

-- `source` is a chunk's, a comment's id, or 'name'. A comment's `object` is its thread.
CREATE TABLE search_entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file TEXT NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    page TEXT,
    object TEXT,
    text TEXT NOT NULL
);
CREATE INDEX search_entries_by_source ON search_entries (file, source);

CREATE VIRTUAL TABLE search_words USING fts5 (
    text, content = search_entries, content_rowid = id, columnsize = 0, tokenize = 'unicode61 remove_diacritics 2'
);
CREATE TRIGGER search_entry_added AFTER INSERT ON search_entries BEGIN
    INSERT INTO search_words (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER search_entry_removed AFTER DELETE ON search_entries BEGIN
    INSERT INTO search_words (search_words, rowid, text) VALUES ('delete', old.id, old.text);
END;

CREATE TRIGGER file_added AFTER INSERT ON files BEGIN
    INSERT INTO search_entries (file, source, kind, text) VALUES (new.id, 'name', 'file', new.name);
END;
CREATE TRIGGER file_renamed AFTER UPDATE OF name ON files BEGIN
    DELETE FROM search_entries WHERE file = old.id AND source = 'name';
    INSERT INTO search_entries (file, source, kind, text) VALUES (new.id, 'name', 'file', new.name);
END;
CREATE TRIGGER file_removed AFTER DELETE ON files BEGIN
    DELETE FROM search_entries WHERE file = old.id AND source = 'name';
END;

CREATE TRIGGER comment_added AFTER INSERT ON comments BEGIN
    INSERT INTO search_entries (file, source, kind, object, text)
    VALUES (new.file, new.id, 'comment', new.thread, new.body);
END;
CREATE TRIGGER comment_edited AFTER UPDATE OF body ON comments BEGIN
    DELETE FROM search_entries WHERE file = old.file AND source = old.id;
    INSERT INTO search_entries (file, source, kind, object, text)
    VALUES (new.file, new.id, 'comment', new.thread, new.body);
END;
CREATE TRIGGER comment_removed AFTER DELETE ON comments BEGIN
    DELETE FROM search_entries WHERE file = old.file AND source = old.id;
END;
