"""Threads that share work, and stop together at the first error or Ctrl-C."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

Item = TypeVar("Item")
Result = TypeVar("Result")
Added = TypeVar("Added", contravariant=True)

# A worker that takes longer than this to stop is waiting for input, and is left to wait.
SECONDS_TO_STOP = 2.0


class Vessel(Protocol[Added]):
    """Something that threads add to side by side."""

    @property
    def full(self) -> bool: ...

    def add(self, item: Added, /) -> None: ...


def run_together(work: Callable[[threading.Event], Result], workers: int) -> list[Result]:
    """Runs `work` on each worker. It should return once the event is set.

    The calling thread only waits, so that it hears Ctrl-C even while every worker waits for input.
    """
    stop = threading.Event()
    results: list[Result] = []
    errors: list[BaseException] = []

    def guarded() -> None:
        try:
            results.append(work(stop))
        except BaseException as error:
            errors.append(error)
            stop.set()

    threads = [threading.Thread(target=guarded, daemon=True) for _ in range(workers)]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive() and not stop.is_set():
                thread.join(0.1)
    finally:
        stop.set()
        deadline = time.monotonic() + SECONDS_TO_STOP
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join(max(0, deadline - time.monotonic()))
    if errors:
        raise errors[0]
    return results


def map_together(function: Callable[[Item], Result], items: Sequence[Item], workers: int) -> list[Result]:
    """Like `map`, in order."""
    numbered = Shared(enumerate(items))
    results: dict[int, Result] = {}

    def work(stop: threading.Event) -> None:
        for index, item in numbered:
            results[index] = function(item)
            if stop.is_set():
                return

    run_together(work, min(workers, len(items)))
    return [results[index] for index in range(len(items))]


def fill_together(
    feeds: Sequence[Iterator[Item | None]],
    vessel: Vessel[Item],
    empty: Callable[[], None],
    here: bool = False,
) -> None:
    """A worker for each feed adds its items. Once the vessel is full they all wait, and `empty` is called.

    None is no item, but a chance to stop. `here` has the calling thread work through a single feed.
    """
    paused = list(feeds)

    def work(stop: threading.Event) -> None:
        feed = waiting.pop()
        for item in feed:
            if item is not None:
                vessel.add(item)
            if stop.is_set() or vessel.full:
                paused.append(feed)
                return

    while paused:
        waiting, paused = paused, []
        if here:
            work(threading.Event())
        else:
            run_together(work, len(waiting))
        if paused:
            empty()


def map_in_order(function: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    """Like `map`, a few items ahead. The calling thread reads the items."""
    from concurrent.futures import ThreadPoolExecutor

    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


class Background:
    """Runs calls that mostly wait, up to `most` at once. Unlike a pool's, its threads never hold up an exit."""

    def __init__(self, most: int) -> None:
        self._free = threading.Semaphore(most)
        self._waiting: deque[tuple[Future[Any], Callable[[], Any]]] = deque()

    def start(self, call: Callable[[], Result]) -> "Future[Result]":
        from concurrent.futures import Future

        future: Future[Result] = Future()
        self._waiting.append((future, call))
        if self._free.acquire(blocking=False):
            threading.Thread(target=self._work, daemon=True).start()
        return future

    def _work(self) -> None:
        while True:
            try:
                future, call = self._waiting.popleft()
            except IndexError:
                self._free.release()
                # A call that came just now found no room for a thread of its own.
                if self._waiting and self._free.acquire(blocking=False):
                    continue
                return
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(call())
                except Exception as error:
                    future.set_exception(error)


class PerThread(Generic[Item]):
    """Makes an object for each thread that asks. `all` has those made so far."""

    def __init__(self, make: Callable[[], Item]) -> None:
        self.all: list[Item] = []
        self._make, self._local = make, threading.local()

    def own(self) -> Item:
        if not hasattr(self._local, "item"):
            self._local.item = self._make()
            self.all.append(self._local.item)
        item: Item = self._local.item
        return item


class Shared(Generic[Item]):
    """An iterator that gives each item to one of several threads."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._items = iter(items)
        self._lock = threading.Lock()

    def __iter__(self) -> Iterator[Item]:
        return self

    def __next__(self) -> Item:
        with self._lock:
            return next(self._items)


class SharedStreams(Generic[Item]):
    """Each thread opens a stream of its own while there are any, and then helps with the unfinished ones.

    So many compressed files are unpacked side by side, and one big file still keeps every core busy.
    """

    def __init__(self, streams: Iterable[Iterator[Item]]) -> None:
        self._open: set[Shared[Item]] = set()
        self._fresh = Shared(map(self._start, streams))

    def _start(self, stream: Iterator[Item]) -> Shared[Item]:
        self._open.add(shared := Shared(stream))
        return shared

    def __iter__(self) -> Iterator[Item]:
        for stream in self._fresh:
            yield from stream
            self._open.discard(stream)
        for stream in self._open.copy():
            yield from stream
