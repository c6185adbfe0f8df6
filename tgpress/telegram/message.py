"""The announcement: a message whose only text is a word joiner, carrying the Instant View link."""

import json
from html import escape
from typing import Any, Final, NamedTuple

from tgpress.instant_view.link import instant_view_url, revised_url
from tgpress.model.diagnostic import failure
from tgpress.model.settings import SETTINGS_FILE, Settings

# It shows nothing, yet doesn't count as empty text.
WORD_JOINER: Final = "\u2060"


class Announcement(NamedTuple):
    page_url: str
    revision: str
    rhash: str

    @property
    def revised_url(self) -> str:
        return revised_url(self.page_url, self.revision)

    @property
    def url(self) -> str:
        """With no template, it is only the page's own address."""
        return instant_view_url(self.revised_url, self.rhash) if self.rhash else self.revised_url

    @property
    def html(self) -> str:
        return f'<a href="{escape(self.url)}">{WORD_JOINER}</a>'

    @property
    def fields(self) -> dict[str, Any]:
        """Those of `sendMessage` and `editMessageText`."""
        return {
            "text": WORD_JOINER,
            "entities": [{"type": "text_link", "offset": 0, "length": 1, "url": self.url}],
            "link_preview_options": {"url": self.url},
        }

    def formatted(self, form: str) -> str:
        return {
            "url": self.url,
            "html": self.html,
            "markdown": f"[{WORD_JOINER}]({self.url})",
            "json": json.dumps(self.fields),
        }[form]


def page_url(settings: Settings, path: str) -> str:
    if not settings.base_url:
        raise failure(
            "the site's address isn't known",
            f"add a GitHub remote called origin, or set base_url in {SETTINGS_FILE}",
        )
    return settings.base_url + path


def announcement(settings: Settings, path: str, revision: str) -> Announcement:
    address = page_url(settings, path)
    if not settings.telegram.rhash:
        raise failure(
            f"Instant View needs a one-time set-up, and {SETTINGS_FILE} has no rhash yet",
            "run tgpress setup: it gives you a template to paste at instantview.telegram.org, and"
            f" saves the hash that comes back. Until then, {address} opens as a web page",
        )
    return Announcement(address, revision, settings.telegram.rhash)
