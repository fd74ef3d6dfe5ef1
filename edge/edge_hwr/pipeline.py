"""Reading many pictures in order, with the next one decoded meanwhile."""

import ctypes
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Protocol, TypeVar

from edge_hwr.errors import InputError
from edge_hwr.images import LastFile, Picture

PAGES_AHEAD = 2  # of the caller, which has its own work to do on each
SWITCH_INTERVAL = 0.0005  # seconds; else each piece of a picture that is decoded ends in a 5 ms wait for the search
LARGE_BLOCK = 1 << 20  # bytes
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8


class OnFile(Protocol):
    @property
    def path(self) -> Path: ...
    @property
    def index(self) -> int: ...


Item = TypeVar("Item", bound=OnFile)
Result = TypeVar("Result")


def read_ahead(
    items: Iterable[Item], read: Callable[[Item, Picture], Result]
) -> Generator[Result | InputError, None, None]:
    """Each item's result, or why its picture could not be had. Calls of `read` never overlap."""
    # One picture is decoded while another is read. Reading one page takes every core, so a second would only hinder it.
    files, decoding, reading = LastFile(), threading.Lock(), threading.Lock()

    def work(item: Item) -> Result | InputError:
        try:
            with decoding:
                picture = files.open(item.path).picture(item.index)
        except InputError as error:
            return InputError(str(error))  # without the traceback, which holds on to the pixels
        with reading:
            return read(item, picture)

    _give_back_large_blocks()
    sys.setswitchinterval(SWITCH_INTERVAL)
    readers = ThreadPoolExecutor(2)
    pending: deque[Future[Result | InputError]] = deque()
    with closing(files):
        try:
            for item in items:
                pending.append(readers.submit(work, item))
                if len(pending) > PAGES_AHEAD:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            readers.shutdown(cancel_futures=True)


def _give_back_large_blocks() -> None:
    """Left alone, glibc keeps each thread's freed pictures for reuse, which adds over 100 MB in a batch."""
    if sys.platform == "linux":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, LARGE_BLOCK)
        mallopt(_M_ARENA_MAX, 1)
