"""Memory that Kiln shares with other code: keeping it alive, and ordering work on it."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from . import _native
from ._errors import Error

if TYPE_CHECKING:
    from ._buffer import Buffer
    from ._queue import Queue


class Allocation:
    """What a buffer and its views have in common.

    owner: what must outlive the memory's use, where that is another library's.
    shared: whether another library may have work on it, which commands must be ordered with.
    read_only: whether that library forbids writing it.
    """

    __slots__ = ("owner", "read_only", "shared")

    def __init__(self, owner: object = None) -> None:
        self.owner = owner
        self.shared = self.read_only = False

    def check_writable(self) -> None:
        if self.read_only:
            raise Error("cannot write this buffer: the library that shares it made it read-only")


UNORDERED = contextlib.nullcontext()


def in_order(queue: Queue | None, *buffers: Buffer) -> contextlib.AbstractContextManager[object]:
    """Goes round a command on these buffers. A blocking one has no queue."""
    if queue is not None:
        queue._note(buffers)
    for buffer in buffers:
        if buffer._allocation.shared:
            return ordered(queue or buffer.device.queue())
    return UNORDERED


def ordered(queue: Queue) -> contextlib.AbstractContextManager[object]:
    from . import _dlpack

    return _dlpack.ordered(queue)


# Python does not free these as it ends, when the work may still be running.
_held: collections.deque[tuple[_native.Event, object]] = collections.deque()
_native.keep_forever(_held)


def hold(events: Iterable[_native.Event], used: object) -> None:
    """Keeps `used` alive until those events are done."""
    _held.extend([(event, used) for event in events])
    release_finished(2)


def release_finished(most: int | None = None) -> None:
    """Drops what is held for work that is over. It asks after the entries in turn."""
    for _ in range(len(_held) if most is None else min(most, len(_held))):
        # Another thread may have taken the last. Work that failed is over too.
        with contextlib.suppress(IndexError):
            entry, over = _held.popleft(), False
            try:
                over = _native.event_done(entry[0])
            except Error:
                over = True
            finally:
                if not over:
                    _held.append(entry)
