-- A database as the first release wrote it. Every later one must open it.
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE posts (slug TEXT PRIMARY KEY, token_hash TEXT NOT NULL UNIQUE, revision TEXT NOT NULL, created TEXT NOT NULL, updated TEXT NOT NULL, shown_title TEXT NOT NULL, title TEXT NOT NULL, author TEXT NOT NULL, markdown TEXT NOT NULL);
CREATE TABLE pages (slug TEXT PRIMARY KEY REFERENCES posts ON DELETE CASCADE, html BLOB NOT NULL);
CREATE TABLE files (path TEXT PRIMARY KEY, added TEXT NOT NULL, data BLOB NOT NULL);
CREATE INDEX files_by_age ON files (added, path);
CREATE TABLE post_files (slug TEXT REFERENCES posts ON DELETE CASCADE, path TEXT REFERENCES files, PRIMARY KEY (slug, path));
CREATE INDEX post_files_by_path ON post_files (path);
INSERT INTO posts VALUES ('old', 'TOKEN_HASH', 'abc', '2027-01-02T00:00:00+00:00', '2027-01-02T00:00:00+00:00', 'Old', 'Old', '', 'Text.');
INSERT INTO pages VALUES ('old', CAST('page' AS BLOB));
INSERT INTO files VALUES ('media/a.png', '2027-01-02T00:00:00+00:00', CAST('picture' AS BLOB));
INSERT INTO post_files VALUES ('old', 'media/a.png');
PRAGMA user_version = 1;
