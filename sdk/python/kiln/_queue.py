"""Queues of commands, and points in their work."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from . import _host, _native
from ._buffer import Buffer, check_buffer, check_copy
from ._dtypes import Array
from ._errors import Error
from ._images import Image, checked
from ._regions import boxes, pieces
from ._sharing import hold, in_order, ordered, release_finished

if TYPE_CHECKING:
    from ._device import Device
    from ._recording import Recording


@_native.adopt
class Event(_native.Event):
    """A point in a queue's work, from `Queue.mark`."""

    __slots__ = ("__weakref__",)

    def wait(self) -> None:
        """Blocks until the work before this point has run, and raises `Error` if it failed."""
        _native.wait_event(self)
        release_finished()

    def done(self) -> bool:
        """Whether that work has run. Never blocks."""
        return _native.event_done(self)

    def __repr__(self) -> str:
        try:
            return f"<kiln.Event, {'done' if self.done() else 'pending'}>"
        except Error:
            return "<kiln.Event, failed>"


def elapsed(start: Event, end: Event) -> float:
    """The device's time between two of its events, in seconds. Waits for both."""
    if not (isinstance(start, Event) and isinstance(end, Event)):
        raise Error(f"elapsed takes two events from Queue.mark, not {start!r} and {end!r}")
    return _native.elapsed(start, end)


@_native.adopt
class Queue(_native.Queue):
    """Runs commands on a device in the order given, from `Device.queue` or `create_queue`.

    Different queues run independently, unless an event orders them. A wrong command raises `Error`
    at once; a fault on the device is raised by a later wait. Dropping a queue waits for its work.
    """

    @property
    def device(self) -> Device:
        """The device that it gives commands to."""
        return _native.queue_device(self)._unique()

    @property
    def native_handle(self) -> int:
        """The `CUstream`, `cl_command_queue` or `VkQueue`. Flushes."""
        return _native.queue_handle(self)

    @property
    def is_recording(self) -> bool:
        """Whether it came from `Device.record`."""
        # Such a queue keeps the allocations that it has used, for its recording.
        return self._kept is not None

    def _note(self, used: Iterable[object]) -> None:
        if self._kept is not None:
            allocations = [value._allocation for value in used if hasattr(value, "_allocation")]
            self._kept.update({allocation: allocation for allocation in allocations})

    @contextlib.contextmanager
    def _borrowing(self, array: object) -> Iterator[None]:
        """Goes round a transfer. A recording takes only pinned memory, which it keeps itself."""
        try:
            yield
        finally:
            if not self.is_recording:
                hold([self.mark()], array)

    def copy(
        self, source: Buffer, target: Buffer, *, region: Any = None, target_region: Any = None
    ) -> None:
        """Copies all of `source` into the start of `target`, or a region into one of its shape.
        Between devices, the copy goes through the host and blocks."""
        check_copy(source, target)
        with in_order(self, source, target):
            if region is None and target_region is None:
                return _native.copy_async(self, source, target)
            first, second = source._region(region), target._region(target_region)
            if (first.shape, first.itemsize) != (second.shape, second.itemsize):
                raise Error(
                    f"cannot copy a region of {source.dtype} with shape {first.shape} into one of "
                    f"{target.dtype} with shape {second.shape}"
                )
            for size, origin, place in boxes(first, second):
                _native.copy_box(self, source, origin, target, place, size)

    def fill(self, buffer: Buffer, value: Any) -> None:
        """See `Buffer.fill`."""
        check_buffer(buffer, "fill")
        buffer._allocation.check_writable()
        pattern = _host.pattern_for(value, buffer.shape, buffer.dtype)
        if pattern.size:
            with in_order(self, buffer):
                _native.fill_async(self, buffer, pattern)

    def write_async(self, buffer: Buffer, values: Any, *, region: Any = None) -> None:
        """See `Buffer.write`. The array is kept alive, and must not change until a later event or
        `finish`. Only one from `Device.allocate_host` is sure to move in the background, and only
        that can be recorded."""
        check_buffer(buffer, "write to")
        buffer._allocation.check_writable()
        box = None if region is None else buffer._region(region)
        array = _host.source_for(values, buffer.shape if box is None else box.shape, buffer.dtype)
        with in_order(self, buffer), self._borrowing(array):
            if box is None:
                _native.write_async(self, buffer, array)
            else:
                for piece in pieces(box, array):
                    _native.write_box_async(self, buffer, *piece)

    def read_async(self, buffer: Buffer, out: Array | None = None, *, region: Any = None) -> Array:
        """Returns `out`, which must be contiguous, or a new array. It holds the buffer's contents
        after a later event or `finish`. See `write_async`."""
        check_buffer(buffer, "read from")
        box = None if region is None else buffer._region(region)
        out = _host.target_for(out, buffer.shape if box is None else box.shape, buffer.dtype)
        if not _host.is_direct(out, buffer.dtype):
            raise Error(
                "cannot read in the background into an array that is not contiguous, or not in "
                "the host's byte order; use Buffer.read"
            )
        with in_order(self, buffer), self._borrowing(out):
            if box is None:
                _native.read_async(self, buffer, out)
            else:
                for piece in pieces(box, out):
                    _native.read_box_async(self, buffer, *piece)
        return out

    def write_image_async(self, image: Image, values: Any, *, region: Any = None) -> None:
        """See `Image.write` and `write_async`."""
        checked(image, self)._write(self, values, region)

    def read_image_async(
        self, image: Image, out: Array | None = None, *, region: Any = None
    ) -> Array:
        """See `Image.read` and `read_async`."""
        return checked(image, self)._read(self, out, region)

    def fill_image(
        self, image: Image, color: float | Sequence[float], *, region: Any = None
    ) -> None:
        """See `Image.fill`."""
        checked(image, self)._fill(self, color, region)

    def copy_image(
        self,
        source: Image | Buffer,
        target: Image | Buffer,
        *,
        region: Any = None,
        target_region: Any = None,
    ) -> None:
        """Copies between two images, or an image and a buffer. See `Image.copy_to`."""
        self._note([target])
        if not isinstance(source, Buffer):
            return checked(source, self)._copy_to(self, target, region, target_region)
        if region is not None:
            raise Error("texels are copied from the start of a buffer; slice the buffer")
        checked(target)._copy_from(self, source, target_region)

    def replay(self, recording: Recording, times: int = 1) -> None:
        """Enqueues a recording's commands, so many times over."""
        if not isinstance(recording, _native.Recording):
            raise Error(f"cannot replay a {type(recording).__name__}; pass a kiln.Recording")
        if not 0 <= (times := operator.index(times)) < 2**63:
            raise Error(f"cannot replay a recording {times} times")
        allocations = list(recording._kept.values())
        if self._kept is not None:
            self._kept.update({allocation: allocation for allocation in allocations})
        for allocation in allocations:
            if allocation.shared:
                with ordered(self):
                    return _native.replay(self, recording, times)
        _native.replay(self, recording, times)

    def mark(self, *, flush: bool = True) -> Event:
        """An event that ends with the commands given so far. Without `flush`, many events can
        share a batch, which goes to the device when one is waited for."""
        return _native.mark(self, flush)

    def wait(self, event: Event) -> None:
        """Holds later commands back until `event` has ended. For another device's, blocks."""
        if not isinstance(event, Event):
            raise Error(f"cannot wait for a {type(event).__name__}; pass a kiln.Event")
        _native.queue_wait(self, event)

    def flush(self) -> None:
        """Hands batched commands to the device without waiting."""
        _native.flush(self)

    def finish(self) -> None:
        """Blocks until every command has run, and raises `Error` if one failed."""
        _native.finish(self)
        release_finished()

    def time(self, enqueue: Callable[[], object]) -> float:
        """The device's time, in seconds, for the commands that `enqueue()` gives this queue."""
        start = self.mark()
        enqueue()
        return elapsed(start, self.mark())

    def __repr__(self) -> str:
        return (
            f"<kiln.Queue{', recording,' if self.is_recording else ''} on {self.device.selector}>"
        )
