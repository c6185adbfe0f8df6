"""The address that opens a page as Instant View."""

from urllib.parse import quote


def revised_url(page_url: str, revision: str) -> str:
    """Telegram caches by URL, so each revision of a page gets its own."""
    return f"{page_url}?v={revision}"


def instant_view_url(page_url: str, rhash: str) -> str:
    return f"https://t.me/iv?url={quote(page_url, safe='')}&rhash={quote(rhash, safe='')}"
