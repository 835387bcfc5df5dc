"""Which thread does what, and when. No choice made here can change the result."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Condition, Lock
from typing import Any

from lsc_core._support.threads import check_wanted


class Schedule[Job, Chunk]:
    """Prepares a chunk from each job, and trains the chunks in order, each as `side` × `side` squares.

    `train(chunk, i, s)` uses rows i and contexts i XOR s. It starts as soon as round s - 1 is done with
    those two, and a thread that finds no such square prepares a chunk instead of waiting.
    """

    def __init__(
        self,
        jobs: Iterator[Job],
        prepare: Callable[[Job], Chunk],
        train: Callable[[Chunk, int, int], None],
        side: int,
    ) -> None:
        self.jobs, self.prepare, self.train, self.side = enumerate(jobs), prepare, train, side
        self.changed, self.taking = Condition(), Lock()
        self.chunks: dict[int, Chunk] = {}
        self.begun = self.finished = 0  # chunks
        self.exhausted = self.stopped = False
        self.rounds = [0] * side  # that each part of the rows has finished, in the current chunk
        self.busy: set[int] = set()

    def run(self, threads: int, report: Callable[[Chunk], Any]) -> None:
        """Work until all is done. This thread takes part, and reports on chunks as it meets them."""
        with ThreadPoolExecutor(threads) as pool:
            others = [pool.submit(self._work, threads, lambda chunk: None) for _ in range(threads - 1)]
            self._work(threads, report)
            for other in others:
                other.result()

    def _work(self, threads: int, report: Callable[[Chunk], Any]) -> None:
        try:
            while True:
                check_wanted()
                with self.changed:
                    while not (task := self._choose(threads, report)):
                        if self.stopped or (self.exhausted and self.begun == self.finished):
                            return
                        self.changed.wait()
                task()
        finally:
            # After an error or Ctrl-C, the others must not wait for what this thread had begun.
            with self.changed:
                self.stopped = True
                self.changed.notify_all()

    def _choose(self, threads: int, report: Callable[[Chunk], Any]) -> Callable[[], None] | None:
        if self.stopped:
            return None
        rounds, ahead = self.rounds, self.begun - self.finished
        ready = [
            (s, i)
            for i, s in enumerate(rounds if self.finished in self.chunks else [])
            if s < self.side and i not in self.busy and (s == 0 or rounds[i ^ s ^ (s - 1)] >= s)
        ]
        # The next chunk must be there in time. Any further ones are for idle moments, and few, for memory.
        if not self.exhausted and ahead < (min(threads, 2) if ready else min(threads + 1, 4)):
            self.begun += 1
            return self._prepare
        if not ready:
            return None
        s, i = min(ready)
        self.busy.add(i)
        return partial(self._train, self.chunks[self.finished], i, s, report)

    def _prepare(self) -> None:
        with self.taking:
            taken = next(self.jobs, None)
        made = {taken[0]: self.prepare(taken[1])} if taken else {}
        with self.changed:
            self.chunks |= made
            if not taken:
                self.begun, self.exhausted = self.begun - 1, True
            self.changed.notify_all()

    def _train(self, chunk: Chunk, i: int, s: int, report: Callable[[Chunk], Any]) -> None:
        self.train(chunk, i, s)
        with self.changed:
            self.busy.remove(i)
            self.rounds[i] += 1
            if min(self.rounds) == self.side:
                del self.chunks[self.finished]
                self.finished, self.rounds = self.finished + 1, [0] * self.side
            self.changed.notify_all()
        report(chunk)
