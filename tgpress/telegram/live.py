"""Looks at a published page as Telegram would."""

import io
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Final, Literal, NamedTuple
from urllib.parse import urljoin

from tgpress.instant_view.check import Reference, check_page, picture_fault
from tgpress.model.diagnostic import NOWHERE, Diagnostic, Failure, Report, failure, has_errors
from tgpress.telegram.message import Announcement
from tgpress.telegram.web import Fetched, fetch, fetch_fresh

_POLL_SECONDS: Final = 5
MAX_PICTURES: Final = 2000


class Sighting(NamedTuple):
    """`unknown` is when the site gave no answer that tells."""

    state: Literal["live", "stale", "unknown"]
    why: str
    page: Fetched


class Probe(NamedTuple):
    """A fetched picture. `content` is its real media type, width and height."""

    problem: str
    served_as: str
    content: tuple[str, int, int]


def look_for(page_url: str, revision: str) -> Sighting:
    # Not the revision's own URL, or a cache on the way could keep the old page under it.
    page = fetch_fresh(page_url)
    if page.status in (404, 410):
        return Sighting("stale", f"{page_url} isn't published yet ({page.status})", page)
    if page.problem:
        return Sighting("unknown", f"{page_url} {page.problem}", page)
    if revision.encode() in page.data:
        return Sighting("live", "", page)
    has_one = b"tgpress:revision" in page.data
    return Sighting("stale", f"{page_url} {'is another' if has_one else 'names no'} revision", page)


def confirm_live(message: Announcement, wait: float) -> None:
    """Fails unless the page has this revision and its pictures load, within `wait` seconds."""
    deadline, pause = time.monotonic() + wait, 0.25
    while True:
        seen = look_for(message.page_url, message.revision)
        faults = page_faults(seen.page, message.page_url, ours=True) if seen.state == "live" else []
        if seen.state == "live" and not has_errors(faults):
            return
        if time.monotonic() >= deadline:
            break
        time.sleep(min(pause, max(deadline - time.monotonic(), 0)))
        pause = min(2 * pause, _POLL_SECONDS)
    if faults:
        raise Failure(*faults)
    hint = "commit and push, then wait for the deploy: --wait 600 does the waiting"
    raise failure(f"this revision isn't live: {seen.why}", hint)


def page_faults(
    page: Fetched, name: str, ours: bool, known: dict[str, Probe] | None = None
) -> list[Diagnostic]:
    """`known` holds the pictures already fetched, which pages share."""
    report = Report(name)
    if page.problem:
        report.error(
            NOWHERE, f"the page {page.problem}", "check the address, and that it is public"
        )
    elif page.kind != "text/html":
        report.error(NOWHERE, f"the page is {page.kind or 'of no type'}", "serve it as text/html")
    else:
        html = page.data.decode(errors="replace")
        report.quote_from(html)
        base = re.search(r"""<base\s[^>]*href=["']([^"']*)""", html)
        references = check_page(html, report, ours)
        _check_pictures(references, _joined(page.url, base[1] if base else ""), report, known)
    return report.diagnostics


def measured(data: bytes) -> tuple[str, int, int]:
    """A picture's media type and size, by its content."""
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None
    try:
        with Image.open(io.BytesIO(data)) as image:
            kind = Image.MIME.get(image.format or "", "")
            return kind.replace("mpo", "jpeg"), *image.size
    except Exception:
        return "image/svg+xml" if b"<svg" in data[:20_000] else "", 0, 0


def _probe(url: str) -> Probe:
    picture = fetch(url)
    return Probe(picture.problem, picture.kind, measured(picture.data))


def _joined(base: str, address: str) -> str:
    try:
        return urljoin(base, address.strip())
    except ValueError:
        return address


def _check_pictures(
    references: Sequence[Reference], base: str, report: Report, known: dict[str, Probe] | None
) -> None:
    known = {} if known is None else known
    if len(references) > MAX_PICTURES:
        report.warn(NOWHERE, f"only the first {MAX_PICTURES:,} pictures are checked", "use fewer")
    urls = [_joined(base, reference.address) for reference in references[:MAX_PICTURES]]
    new = [url for url in dict.fromkeys(urls) if url not in known]
    with ThreadPoolExecutor(8) as pool:
        known |= zip(new, pool.map(_probe, new), strict=True)
    for reference, url in zip(references, urls, strict=False):
        picture = known[url]
        fault = picture_fault(reference, *picture.content)
        if picture.problem:
            fault = picture.problem, "one picture that can't be fetched fails the whole page"
        elif not fault and not picture.served_as.startswith("image/"):
            fault = f"is served as {picture.served_as or 'no type'}", "serve it as a picture"
        if fault:
            report.error(reference.place, f"the picture {url[:200]} {fault[0]}", fault[1])
