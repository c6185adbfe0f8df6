"""Compiles the posts that aren't in the cache, in several processes if there are many."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from mmap import mmap
from pathlib import Path
from typing import Final

from tgpress.model import tree
from tgpress.model.diagnostic import failure
from tgpress.model.names import digest
from tgpress.pipeline.blog import Blog
from tgpress.pipeline.cache import Cache, DamagedError
from tgpress.pipeline.folder import Source
from tgpress.pipeline.summary import Summary

# Less text than this is compiled before another process could start its own engine.
BYTES_PER_WORKER: Final = 30_000
MAX_WORKERS: Final = 8

Progress = Callable[[int, int], None]


def summaries(
    blog: Blog,
    cache: Cache,
    drafts: bool,
    jobs: int | None = None,
    progress: Progress | None = None,
    meanwhile: Callable[[], None] = lambda: None,
) -> dict[Source, Summary]:
    """Of every post, in order. `meanwhile` is called if there are other processes to wait for."""
    sources, _ = blog.folder.listing
    keys = {source: _key(blog, source) for source in sources}
    stored = cache.recall(keys.values(), Summary)
    known = {
        source: summary
        for source, key in keys.items()
        if (summary := stored.get(key))
        and (summary.compiled or (summary.card.draft and not drafts))
        and summary.reads.still_hold(blog.folder)
    }
    stale = [source for source in sources if source not in known]
    compiled = _compile_all(blog, cache, stale, drafts, jobs, meanwhile)
    for done, (source, summary) in enumerate(compiled, 1):
        known[source] = summary
        if progress:
            progress(done, len(stale))
    return {source: known[source] for source in sources}


def body_of(blog: Blog, cache: Cache, source: Source, summary: Summary) -> tree.Post:
    key = f"{_key(blog, source)} body"
    content, post = cache.recall([key], tuple[str, tree.Post]).get(key, ("", None))
    if post is None or content != summary.content:
        raise DamagedError
    return post


def _key(blog: Blog, source: Source) -> str:
    """One entry for each post, so that edits don't pile up. Its `reads` say if it still holds."""
    return digest(f"post {source} {blog.settings.title}")


def _compile(blog: Blog, cache: Cache, source: Source, drafts: bool) -> Summary:
    from tgpress.pipeline.compile import compile_post

    summary, post = compile_post(source, blog.settings.title, blog.folder, cache, drafts)
    cache.remember(_key(blog, source), summary)
    if post:
        cache.remember(f"{_key(blog, source)} body", (summary.content, post))
    cache.flush()
    return summary


def _compile_all(
    blog: Blog,
    cache: Cache,
    sources: Sequence[Source],
    drafts: bool,
    jobs: int | None,
    meanwhile: Callable[[], None],
) -> Iterator[tuple[Source, Summary]]:
    sizes = {source: _size(blog, source) for source in sources}
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    useful = sum(sizes.values()) // BYTES_PER_WORKER
    count = min(jobs or min(cores, MAX_WORKERS, useful), len(sources))
    if count < 2:
        yield from ((source, _compile(blog, cache, source, drafts)) for source in sources)
        return

    import multiprocessing
    import threading
    from concurrent.futures import ProcessPoolExecutor, as_completed
    from concurrent.futures.process import BrokenProcessPool

    from tgpress.formula.mathjax_bridge import Engine
    from tgpress.pipeline.head_start import head_start

    # Neither V8 nor a connection to SQLite survives a fork.
    may_fork = sys.platform == "linux" and not Engine.has_run and threading.active_count() == 1
    cache.close()
    context = multiprocessing.get_context("fork" if may_fork else "spawn")
    # The longest go first, so that no worker is left with one at the end.
    ordered = sorted(sources, key=lambda source: -sizes[source])
    with head_start(blog.folder, cache, ordered, drafts) if may_fork else nullcontext() as taken:
        arguments = (blog, cache.folder, drafts, taken)
        pool = ProcessPoolExecutor(count, context, _start_worker, arguments)
        try:
            futures = {pool.submit(_work, *task): task[1] for task in enumerate(ordered)}
            meanwhile()
            yield from ((futures[future], future.result()) for future in as_completed(futures))
            # Forked workers are idle now, and leave the cache alone as they end.
            pool.shutdown(wait=not may_fork)
        except BrokenProcessPool:
            hint = "it may be out of memory: try --jobs 1"
            raise failure("a worker process died", hint) from None
        finally:
            pool.shutdown(cancel_futures=True)


def _size(blog: Blog, source: Source) -> int:
    try:
        # Even an empty post has a cover to draw.
        return (blog.root / source.path).stat().st_size + 3000
    except OSError:
        return 0


_worker: tuple[Blog, Cache, bool, mmap | None]


def _start_worker(blog: Blog, folder: Path | None, drafts: bool, taken: mmap | None) -> None:
    global _worker
    _worker = blog, Cache(folder), drafts, taken
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()


def end_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for work for ever."""
    import multiprocessing
    import threading

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _work(index: int, source: Source) -> Summary:
    blog, cache, drafts, taken = _worker
    if taken:
        taken[index] = True
    return _compile(blog, cache, source, drafts)
