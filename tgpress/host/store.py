"""The service's database. A post, its page and its pictures are stored in one transaction."""

import contextlib
import hmac
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path
from typing import Any, Final, NamedTuple

from tgpress.host.limits import MAX_STORE_BYTES, UNUSED_UPLOAD_DAYS
from tgpress.model.diagnostic import failure

DATABASE_FILE: Final = "tgpress.sqlite"
# Step N takes a database from format N to N + 1. A released step is never changed.
_MIGRATIONS: Final = (
    (
        "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
        """CREATE TABLE posts (
            slug TEXT PRIMARY KEY, token_hash TEXT NOT NULL UNIQUE, revision TEXT NOT NULL,
            created TEXT NOT NULL, updated TEXT NOT NULL, shown_title TEXT NOT NULL,
            title TEXT NOT NULL, author TEXT NOT NULL, markdown TEXT NOT NULL)""",
        """CREATE TABLE pages (
            slug TEXT PRIMARY KEY REFERENCES posts ON DELETE CASCADE, html BLOB NOT NULL)""",
        "CREATE TABLE files (path TEXT PRIMARY KEY, added TEXT NOT NULL, data BLOB NOT NULL)",
        "CREATE INDEX files_by_age ON files (added, path)",
        """CREATE TABLE post_files (
            slug TEXT REFERENCES posts ON DELETE CASCADE, path TEXT REFERENCES files,
            PRIMARY KEY (slug, path))""",
        "CREATE INDEX post_files_by_path ON post_files (path)",
    ),
)
FORMAT: Final = len(_MIGRATIONS)


class Stored(NamedTuple):
    revision: str
    created: str
    title: str
    author: str
    markdown: str


class Edition(NamedTuple):
    """What is stored of one press of Publish."""

    slug: str
    source: Stored
    shown_title: str
    html: bytes
    files: dict[str, bytes]


class StaleError(Exception):
    """The post has changed, or gone, since the editor read it."""


class FullError(Exception):
    pass


class Store:
    def __init__(self, folder: Path, create: bool) -> None:
        self.file = folder / DATABASE_FILE
        if not create and not self.file.exists():
            raise failure("there is no such database", "check --data", str(self.file))
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self.file.touch(0o600)
        self._lock = threading.Lock()
        try:
            self._writer = self._connect()
            self._migrate()
            # With a write-ahead log, a reader never waits for the writer.
            self._writer.execute("PRAGMA journal_mode = WAL")
            self._reader = self._connect()
        except sqlite3.DatabaseError as error:
            raise failure(
                f"the database can't be opened: {error}", "restore a backup", str(self.file)
            ) from None

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(
            self.file, timeout=30, isolation_level=None, check_same_thread=False
        )
        for pragma in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
            database.execute(f"PRAGMA {pragma}")
        return database

    def _migrate(self) -> None:
        with self._writing() as database:
            found = database.execute("PRAGMA user_version").fetchone()[0]
            if found > FORMAT:
                message = f"this database has format {found}, and this tgpress reads up to {FORMAT}"
                raise failure(message, "upgrade tgpress", str(self.file))
            for number, statements in enumerate(_MIGRATIONS[found:], found + 1):
                for statement in statements:
                    database.execute(statement)
                database.execute(f"PRAGMA user_version = {number}")

    @contextlib.contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._writer:
            self._writer.execute("BEGIN IMMEDIATE")
            yield self._writer

    # Keys. They are random and long, so a plain hash keeps them safe.

    def has_invite(self) -> bool:
        return bool(self.setting("invite_hash"))

    def new_invite(self) -> str:
        key = new_token()
        self.set("invite_hash", _hashed(key))
        return key

    def is_invite(self, key: str) -> bool:
        return hmac.compare_digest(self.setting("invite_hash"), _hashed(key))

    def slug_of(self, token: str) -> str | None:
        row = self._one("SELECT slug FROM posts WHERE token_hash = ?", _hashed(token))
        return row[0] if row else None

    def setting(self, key: str) -> str:
        row = self._one("SELECT value FROM settings WHERE key = ?", key)
        return row[0] if row else ""

    def set(self, key: str, value: str) -> None:
        with self._writing() as database:
            database.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (key, value))

    # Reading

    def _one(self, query: str, *values: str) -> Any:
        return next(iter(self._reader.execute(query, values).fetchall()), None)

    def page(self, slug: str) -> tuple[str, bytes] | None:
        """Its revision and its HTML."""
        row = self._one(
            "SELECT revision, html FROM posts JOIN pages USING (slug) WHERE slug = ?", slug
        )
        return (row[0], row[1]) if row else None

    def picture(self, path: str) -> bytes | None:
        row = self._one("SELECT data FROM files WHERE path = ?", path)
        return row[0] if row else None

    def source(self, slug: str) -> Stored | None:
        row = self._one(f"SELECT {', '.join(Stored._fields)} FROM posts WHERE slug = ?", slug)
        return Stored(*row) if row else None

    def posts(self) -> list[tuple[str, str, str, str]]:
        query = "SELECT slug, updated, shown_title, author FROM posts ORDER BY updated DESC"
        return self._reader.execute(query).fetchall()

    # Writing

    def add_upload(self, path: str, data: bytes) -> None:
        cutoff = now(-timedelta(days=UNUSED_UPLOAD_DAYS))
        with self._writing() as database:
            unused = "path NOT IN (SELECT path FROM post_files)"
            database.execute(f"DELETE FROM files WHERE added < ? AND {unused}", (cutoff,))
            _add_files(database, {path: data})
            database.execute("UPDATE files SET added = ? WHERE path = ?", (now(), path))

    def create(self, edition: Edition, token: str) -> None:
        revision, created, *written = edition.source
        row = (
            edition.slug,
            _hashed(token),
            revision,
            created,
            now(),
            edition.shown_title,
            *written,
        )
        with self._writing() as database:
            query = "INSERT OR IGNORE INTO posts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
            if not database.execute(query, row).rowcount:
                raise StaleError
            _put_page(database, edition)

    def replace(self, edition: Edition, expected: str | None) -> None:
        """Pictures of earlier editions stay, for pages that a cache still holds."""
        revision, _, *written = edition.source
        with self._writing() as database:
            changed = database.execute(
                """UPDATE posts SET revision = ?, updated = ?, shown_title = ?, title = ?,
                author = ?, markdown = ? WHERE slug = ? AND revision = coalesce(?, revision)""",
                (revision, now(), edition.shown_title, *written, edition.slug, expected),
            )
            if not changed.rowcount:
                raise StaleError
            _put_page(database, edition)

    def remove(self, slug: str) -> None:
        with self._writing() as database:
            paths = database.execute(
                "SELECT path FROM post_files WHERE slug = ?", (slug,)
            ).fetchall()
            if not database.execute("DELETE FROM posts WHERE slug = ?", (slug,)).rowcount:
                raise failure(f"there is no post {slug}", "tgpress host list shows the slugs")
            unused = "NOT EXISTS (SELECT 1 FROM post_files WHERE post_files.path = files.path)"
            database.executemany(f"DELETE FROM files WHERE path = ? AND {unused}", paths)

    def back_up(self, file: Path) -> None:
        if file.exists():
            raise failure("this file exists already", "back up to a new one", str(file))
        partial = file.with_name(f".{file.name}.partial")
        partial.unlink(missing_ok=True)
        partial.touch(0o600)
        try:
            self._reader.execute("VACUUM INTO ?", (str(partial),))
        except sqlite3.DatabaseError as error:
            partial.unlink()
            raise failure(
                f"the backup failed: {error}", "check the free space", str(file)
            ) from None
        partial.replace(file)


def new_token() -> str:
    return secrets.token_urlsafe(24)


def now(shift: timedelta = timedelta()) -> str:
    return (datetime.now(UTC) + shift).isoformat(timespec="seconds")


def _hashed(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def _add_files(database: sqlite3.Connection, files: dict[str, bytes]) -> None:
    pages = "SELECT (page_count - freelist_count) * page_size"
    tables = "pragma_page_count(), pragma_freelist_count(), pragma_page_size()"
    if database.execute(f"{pages} FROM {tables}").fetchone()[0] > MAX_STORE_BYTES:
        raise FullError
    rows = [(path, now(), data) for path, data in files.items()]
    database.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", rows)


def _put_page(database: sqlite3.Connection, edition: Edition) -> None:
    database.execute("INSERT OR REPLACE INTO pages VALUES (?, ?)", (edition.slug, edition.html))
    _add_files(database, edition.files)
    uses = [(edition.slug, path) for path in edition.files]
    database.executemany("INSERT OR IGNORE INTO post_files VALUES (?, ?)", uses)
