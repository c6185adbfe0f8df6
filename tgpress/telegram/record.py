"""The record of what was sent. It is committed, so that no machine sends a post twice."""

import os
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Final, Literal, Protocol

import msgspec
from msgspec import Struct, structs

from tgpress.model.diagnostic import Diagnostic, Failure, Refusal, failure
from tgpress.model.files import decode

RECORD_FILE: Final = "tgpress-sent.json"
FORMAT: Final = 1

Kind = Literal["link", "rich"]


class Sent(Struct, frozen=True, forbid_unknown_fields=True):
    """A `pending` message may or may not have arrived. A `retired` one has lost its page, or was
    deleted. A `skipped` post is one that the workflow passed over, and will never send.
    """

    slug: str
    kind: Kind
    chat: str
    state: Literal["pending", "sent", "retired", "skipped"]
    revision: str
    message_id: int | None = None

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.slug, self.kind, self.chat.lower()


class _Version(Struct):
    version: int


class _Record(Struct, forbid_unknown_fields=True):
    version: int
    messages: list[Sent]


Change = Callable[[list[Sent]], list[Sent]]


class Store(Protocol):
    def load(self) -> list[Sent]: ...

    def change(self, change: Change, why: str) -> None:
        """Apply `change` to the latest record, and return once the result is safely stored."""


class FileStore:
    """The caller holds the lock that keeps two senders apart."""

    def __init__(self, root: Path) -> None:
        self._file = root / RECORD_FILE

    def load(self) -> list[Sent]:
        try:
            return parse_record(decode(self._file.read_bytes())) if self._file.exists() else []
        except Refusal as refusal:
            raise Failure(refusal.in_file(RECORD_FILE)) from None

    def change(self, change: Change, why: str) -> None:
        text = format_record(change(self.load()))
        temporary = self._file.with_name(f".{RECORD_FILE}")
        with temporary.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(self._file)


def parse_record(text: str) -> list[Sent]:
    try:
        version = msgspec.json.decode(text, type=_Version).version
        if version > FORMAT:
            message = f"this record has format {version}, and this tgpress reads up to {FORMAT}"
            raise failure(message, "upgrade tgpress", RECORD_FILE)
        return msgspec.json.decode(text, type=_Record).messages
    except (msgspec.DecodeError, RecursionError) as error:
        hint = "mend it or restore it from git; without it, posts could be sent twice"
        raise failure(
            f"the record of sent messages can't be read: {error}", hint, RECORD_FILE
        ) from None


def format_record(messages: list[Sent]) -> str:
    record = _Record(FORMAT, sorted(messages, key=lambda sent: sent.identity))
    return msgspec.json.format(msgspec.json.encode(record), indent=2).decode() + "\n"


def without(entry: Sent) -> Change:
    return lambda messages: [other for other in messages if other.identity != entry.identity]


def with_entry(entry: Sent) -> Change:
    return lambda messages: [*without(entry)(messages), entry]


def lost_pages(messages: list[Sent], slugs: Collection[str]) -> list[Diagnostic]:
    """A message in the channel leads to each of these addresses, where no post now is."""
    return [
        Diagnostic(
            "error",
            f"a message in {sent.chat} leads to /{sent.slug}/, but no published post is there now",
            RECORD_FILE,
            hint=f"if it was renamed, give it slug: {sent.slug} in its front matter;"
            f" if it is gone for good, run: tgpress record {sent.slug} --retire",
        )
        for sent in messages
        if sent.kind == "link" and sent.state in ("pending", "sent") and sent.slug not in slugs
    ]


def marked_arrived(entry: Sent, link: str) -> Change:
    """`entry` stands for the message, unless the record has one already."""
    found = re.fullmatch(
        r"(?:(?:https?://)?t\.me/(c/)?(\w+)/)?([1-9][0-9]{0,11})/?(?:\?.*)?", link.strip()
    )
    if not found:
        raise failure(f"{link} names no message", "give its link: https://t.me/channel/123")
    if (
        found[2]
        and not found[1]
        and entry.chat.startswith("@")
        and entry.chat[1:].lower() != found[2].lower()
    ):
        raise failure(f"{link} is not a message in {entry.chat}", "copy its link in that channel")

    def change(messages: list[Sent]) -> list[Sent]:
        known = next((sent for sent in messages if sent.identity == entry.identity), entry)
        return with_entry(structs.replace(known, state="sent", message_id=int(found[3])))(messages)

    return change


def withdrawn(entry: Sent, retire: bool) -> Change:
    """The post's messages are retired; or the one in `entry`'s chat is forgotten."""

    def change(messages: list[Sent]) -> list[Sent]:
        every = [sent for sent in messages if sent.identity[:2] == entry.identity[:2]]
        here = [sent for sent in every if sent.identity == entry.identity]
        chosen = every if retire else here or every
        if not chosen:
            hint = "run git pull if the workflow sent it, or add --rich for a rich message"
            raise failure(f"the record has no such message for {entry.slug}", hint, RECORD_FILE)
        rest = [sent for sent in messages if sent not in chosen]
        return rest + [structs.replace(sent, state="retired") for sent in chosen if retire]

    return change
