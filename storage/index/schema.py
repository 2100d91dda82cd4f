"""The tables of `index.db`."""

PASSAGE_BITS = 20
"""A passage's key is its document's row, shifted by this many bits, plus its number."""

CONTENT_TABLES = """
CREATE TABLE documents (
    row INTEGER PRIMARY KEY,  -- never reused: an edit makes a new row with the same id
    id INTEGER NOT NULL, file INTEGER NOT NULL, key TEXT NOT NULL, shelf TEXT NOT NULL,
    name TEXT NOT NULL, type TEXT NOT NULL, title TEXT NOT NULL, author TEXT NOT NULL, date INTEGER NOT NULL,
    url TEXT NOT NULL, size INTEGER NOT NULL, digest INTEGER NOT NULL, language TEXT NOT NULL,
    passages INTEGER NOT NULL, folded_name TEXT NOT NULL, folded_folder TEXT NOT NULL, folded_author TEXT NOT NULL,
    vector BLOB NOT NULL,
    starts BLOB NOT NULL  -- the word position at which each passage starts, if there are several
);
CREATE TABLE passages (key INTEGER PRIMARY KEY, page INTEGER NOT NULL, label TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE segments (id INTEGER PRIMARY KEY, shelf TEXT NOT NULL);
CREATE TABLE chunks (key INTEGER PRIMARY KEY, data BLOB NOT NULL);
"""

STREAM_TABLES = """
CREATE TABLE words (number INTEGER PRIMARY KEY, spelling TEXT NOT NULL, term INTEGER NOT NULL);
CREATE TABLE streams (row INTEGER PRIMARY KEY, facts BLOB NOT NULL, counts BLOB, codes BLOB NOT NULL);
"""
"""These, with `shipped`, `strays` and `tally`, stay empty unless there is a cluster (see `storage.opensearch`)."""

MIGRATIONS = [
    f"""
    {CONTENT_TABLES}
    {STREAM_TABLES}
    CREATE UNIQUE INDEX words_by_spelling ON words (spelling, term);
    CREATE INDEX words_by_term ON words (term);
    CREATE TABLE shipped (row INTEGER PRIMARY KEY);
    CREATE TABLE strays (row INTEGER PRIMARY KEY);
    CREATE TABLE tally (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
    CREATE UNIQUE INDEX documents_by_id ON documents (id);
    CREATE INDEX documents_by_file ON documents (file);
    CREATE TRIGGER forget AFTER DELETE ON documents BEGIN
        DELETE FROM passages WHERE key >= old.row << {PASSAGE_BITS} AND key < old.row + 1 << {PASSAGE_BITS};
    END;
    CREATE TABLE files (
        id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, size INTEGER NOT NULL, modified INTEGER NOT NULL,
        inode INTEGER NOT NULL, name TEXT NOT NULL, folder TEXT NOT NULL, address TEXT NOT NULL,
        shelf TEXT NOT NULL, analysis TEXT NOT NULL, skipped BLOB
    );
    CREATE INDEX skipped_files ON files (name) WHERE skipped IS NOT NULL
    """
]
