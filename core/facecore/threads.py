"""Spreading work over the cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from joblib import effective_n_jobs, parallel_config
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

SHARE, SHARES_AHEAD = 8, 16  # pieces that a thread takes at once; shares in flight, which bounds the memory


def one_blas_thread() -> threadpool_limits:
    """For a block, or for good. Then workers do not fight, and results do not depend on their number."""
    return threadpool_limits(1, user_api="blas")


@contextmanager
def on_cores(jobs: int | None) -> Iterator[None]:
    """Let `spread` use this many threads, or by default one for each core."""
    with one_blas_thread(), parallel_config(n_jobs=jobs or -1):
        yield


def spread(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` for many small pieces of work. Outside `on_cores` it keeps to one thread."""
    rest = iter(items)
    shares = iter(lambda: list(islice(rest, SHARE)), [])
    with ThreadPoolExecutor(effective_n_jobs(None)) as pool:
        futures = (pool.submit(list, map(work, share)) for share in shares)
        flying = deque(islice(futures, SHARES_AHEAD))
        while flying:
            yield from flying.popleft().result()
            flying.extend(islice(futures, 1))
