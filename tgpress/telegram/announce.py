"""What the workflow sends after a deploy: new posts that ask for it, and corrections."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Final

from tgpress.model.diagnostic import Diagnostic, Failure
from tgpress.model.site import newest_first
from tgpress.pipeline.site import Entry, Site
from tgpress.telegram.bot import Bot
from tgpress.telegram.record import Store
from tgpress.telegram.send import channel_of, deliver, link_parcel

# These two keep an archive, or a secret that is set late, from flooding the channel.
MAX_AGE: Final = timedelta(days=7)
MAX_NEW: Final = 3
# An upgrade changes every revision, and Telegram takes about this many messages a minute.
MAX_EDITS: Final = 20


def announce(site: Site, store: Store, bot: Bot, wait: float) -> Iterator[str | Diagnostic]:
    """What was done, and what was not."""
    asking = {entry.card.slug: entry for entry in site.shown if entry.summary.announce}
    if not asking:
        yield "No post has announce: true."
        return
    chat, messages = channel_of(site.blog.settings), store.load()
    # To whichever chat: a channel that is renamed must not get everything again.
    ever_sent = {sent.slug for sent in messages if sent.kind == "link"}
    new: list[Entry] = []
    changed: list[Entry] = []
    for card in newest_first(entry.card for entry in asking.values()):
        entry = asking[card.slug]
        if card.slug in ever_sent:
            parcel = link_parcel(site, entry)
            earlier = parcel.earlier(chat, messages)
            if earlier and earlier.state != "retired":
                is_settled = earlier.state == "sent" and earlier.revision == parcel.revision
                changed += [] if is_settled else [entry]
        elif card.moment and datetime.now(UTC) - card.moment <= MAX_AGE:
            new.append(entry)
        else:
            yield _passed_over(entry, f"it has no date in the last {MAX_AGE.days} days")
    if len(new) > MAX_NEW:
        yield from (
            _passed_over(entry, f"more than {MAX_NEW} posts are due at once") for entry in new
        )
        new = []
    if not new and not changed:
        yield "Nothing to announce."
    for entry in (*reversed(new), *changed[:MAX_EDITS]):
        try:
            yield deliver(link_parcel(site, entry), chat, store, lambda: bot, wait)
        except Failure as error:
            yield from error.diagnostics
        # The whole site is deployed at once, so it is waited for once.
        wait = 0


def _passed_over(entry: Entry, why: str) -> Diagnostic:
    hint = f"send it yourself with: tgpress send {entry.card.slug}; or remove its announce: line"
    return Diagnostic("warning", f"this post is not announced: {why}", entry.source.path, hint=hint)
