"""The changed posts and their links, for a workflow's summary."""

import re
from typing import Final

from tgpress.pipeline.choice import changed_since
from tgpress.pipeline.site import Site
from tgpress.telegram.message import Announcement, page_url

MAX_LISTED: Final = 50


def change_list(site: Site, commit: str) -> str:
    settings, entries = site.blog.settings, changed_since(site, commit)
    lines = ["### Changed posts", ""] if entries else ["No post has changed."]
    for entry in entries[:MAX_LISTED]:
        address = page_url(settings, entry.card.path)
        message = Announcement(address, site.revision(entry), settings.telegram.rhash)
        title = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", entry.card.title)
        lines.append(f"- [{title}](<{address}>)" + (f": <{message.url}>" if message.rhash else ""))
    if len(entries) > MAX_LISTED:
        lines.append(f"- and {len(entries) - MAX_LISTED} more")
    if entries and not settings.telegram.rhash:
        lines += ["", "For Instant View links, run `tgpress setup` once."]
    return "\n".join(lines)
