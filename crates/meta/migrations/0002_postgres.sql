INSERT INTO instance VALUES (0, md5(gen_random_uuid()::text));

-- Words as SQLite cuts them: in lower case, without accents, and apart at all that is no letter or digit.
-- A tsvector holds under 1 MB, so only the start of a very long text counts.
CREATE FUNCTION search_text(text) RETURNS text LANGUAGE sql IMMUTABLE RETURN regexp_replace(
    regexp_replace(normalize(lower(left($1, 100000)), NFD), '[\u0300-\u036f]', '', 'g'), '[[:punct:]]', ' ', 'g');

-- `source` is a chunk's, a comment's id, or 'name'. A comment's `object` is its thread.
CREATE TABLE search_entries (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    file TEXT NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    page TEXT,
    object TEXT,
    text TEXT NOT NULL,
    words TSVECTOR GENERATED ALWAYS AS (to_tsvector('simple', search_text(text))) STORED
);
CREATE INDEX search_entries_by_source ON search_entries (file, source);
CREATE INDEX search_entries_by_word ON search_entries USING gin (words);

CREATE FUNCTION index_file() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    DELETE FROM search_entries WHERE file = old.id AND source = 'name';
    IF tg_op <> 'DELETE' THEN
        INSERT INTO search_entries (file, source, kind, text) VALUES (new.id, 'name', 'file', new.name);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER file_changed AFTER INSERT OR UPDATE OF name OR DELETE ON files
    FOR EACH ROW EXECUTE FUNCTION index_file();

CREATE FUNCTION index_comment() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    DELETE FROM search_entries WHERE file = old.file AND source = old.id;
    IF tg_op <> 'DELETE' THEN
        INSERT INTO search_entries (file, source, kind, object, text)
        VALUES (new.file, new.id, 'comment', new.thread, new.body);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER comment_changed AFTER INSERT OR UPDATE OF body OR DELETE ON comments
    FOR EACH ROW EXECUTE FUNCTION index_comment();
