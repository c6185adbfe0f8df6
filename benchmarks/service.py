"""The editor service: previews, and page reads while others publish."""

import asyncio
import re
import time
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import urllib3

from benchmarks.blogs import sections
from benchmarks.commands import TGPRESS, server

_SECONDS = 10
_READERS = 16


class ServiceFigures(NamedTuple):
    first_preview: float
    preview_while_typing: float
    reads_a_second: float
    published_meanwhile: int


def service_figures(scratch: Path) -> ServiceFigures:
    with server([TGPRESS, "host", "--data", "data", "--open"], scratch) as (port, _):

        def post(path: str, markdown: str) -> Any:
            answer = urllib3.request(
                "POST", f"http://127.0.0.1:{port}/api/{path}", json={"markdown": markdown}
            )
            assert answer.status in (200, 201), answer.data
            return answer.json()

        def seconds(markdown: str) -> float:
            started = time.perf_counter()
            post("preview", markdown)
            return time.perf_counter() - started

        first = median(seconds(sections(seed, 4)) for seed in range(20))
        typing = median(seconds(f"{sections(19, 4)}$\\sqrt{{{n}}}$") for n in range(20))
        slug = post("posts", sections(0, 4))["slug"]

        async def load() -> tuple[int, int]:
            end = time.monotonic() + _SECONDS
            readers = asyncio.gather(*(_read(port, slug, end) for _ in range(_READERS)))
            published = 0
            # Four a second, which the limit on one address allows for this long.
            while time.monotonic() < end:
                published += 1
                publishing = asyncio.to_thread(post, "posts", sections(100 + published, 4))
                await asyncio.gather(publishing, asyncio.sleep(0.25))
            return sum(await readers), published

        reads, published = asyncio.run(load())
    return ServiceFigures(first, typing, reads / _SECONDS, published)


async def _read(port: int, slug: str, end: float) -> int:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    count = 0
    while time.monotonic() < end:
        writer.write(f"GET /{slug}/ HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"content-length: (\d+)", head)
        assert head.startswith(b"HTTP/1.1 200") and length
        await reader.readexactly(int(length[1]))
        count += 1
    writer.close()
    return count
