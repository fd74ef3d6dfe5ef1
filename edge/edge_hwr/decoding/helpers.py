"""Search a page's lines on several cores. The search is Python throughout, so it takes processes and not threads."""

import gc
import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections import deque
from contextlib import suppress

from edge_hwr.decoding.search import Reading, Search, Task

LEAST_SHARE = 120  # characters to choose from: about a millisecond of searching

Searches = dict[str | None, Search]  # by language


class Crew:
    """Gives the same readings with any number of helpers, and does the share of one that fails by itself."""

    def __init__(self, searches: Searches, helpers: int) -> None:
        self._searches, self._unstarted = searches, helpers
        self._idle: deque[_Helper] = deque()
        self._lock, self._owner = threading.Lock(), os.getpid()

    def search(self, code: str | None, tasks: list[Task]) -> list[Reading]:
        costs = [len(task.steps.odds) for task in tasks]
        helpers = self._borrow(min(sum(costs) // LEAST_SHARE, len(tasks)) - 1)
        own, *shares = _deal(costs, len(helpers) + 1)
        for helper, share in zip(helpers, shares, strict=True):
            helper.send((code, [tasks[index] for index in share]))
        search = self._searches[code].line
        readings = {index: search(tasks[index]) for index in own}
        for helper, share in zip(helpers, shares, strict=True):
            if (answer := helper.receive()) is None:
                answer = [search(tasks[index]) for index in share]
            else:
                self._idle.append(helper)
            readings.update(zip(share, answer, strict=True))
        return [readings[index] for index in range(len(tasks))]

    def _borrow(self, wanted: int) -> list["_Helper"]:
        """Those that are idle. Any more that are wanted start now, to be ready for the next page."""
        if os.getpid() != self._owner:  # a forked copy would take the answers that are meant for the original
            return []
        with self._lock:
            helpers = [self._idle.popleft() for _ in range(min(wanted, len(self._idle)))]
            for _ in range(min(wanted - len(helpers), self._unstarted)):
                self._unstarted -= 1
                with suppress(OSError):
                    self._idle.append(_Helper(self._searches))
        return helpers


def _deal(costs: list[int], hands: int) -> list[list[int]]:
    """The indices of `costs`, in shares of about equal cost."""
    shares: list[list[int]] = [[] for _ in range(hands)]
    loads = [0] * hands
    for index in sorted(range(len(costs)), key=costs.__getitem__, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(index)
        loads[lightest] += costs[index]
    return shares


class _Helper:
    """Not from `multiprocessing`, which would run the caller's script again, or fork its threads."""

    def __init__(self, searches: Searches) -> None:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C is for the caller, which may have a page to finish
        )
        assert process.stdin and process.stdout
        self._requests, self._answers = process.stdin, process.stdout
        weakref.finalize(self, _end, process)
        self.send(searches)

    def send(self, message: object) -> None:
        with suppress(OSError):  # `receive` will tell
            pickle.dump(message, self._requests)
            self._requests.flush()

    def receive(self) -> list[Reading] | None:
        try:
            return pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            return None


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()


def _serve() -> None:
    """Until the caller ends, and with it the input."""
    gc.disable()  # the search makes no cycles
    searches: Searches = pickle.load(sys.stdin.buffer)
    while True:
        code, tasks = pickle.load(sys.stdin.buffer)
        pickle.dump([searches[code].line(task) for task in tasks], sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
