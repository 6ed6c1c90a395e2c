"""Commands that are captured once and replayed."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from . import _native
from ._arguments import prepare
from ._buffer import Buffer, check_buffer
from ._errors import Error, ErrorCode
from ._kernel import Kernel
from ._queue import Queue
from ._sharing import Allocation, hold

if TYPE_CHECKING:
    from ._device import Device

# A parameter of a kernel, in some of its launches.
Target = tuple[Kernel, int, list[int]]


@_native.adopt
class Recording(_native.Recording):
    """Commands from `Device.record`, for `Queue.replay`. It keeps alive what they use.

    Its launches count from 0 in the order given, and their arguments can be changed. A change is
    checked as a launch is, and holds for later replays; those already queued are not disturbed.
    """

    @functools.cached_property
    def device(self) -> Device:
        """The device that it runs on."""
        return _native.recording_device(self)._unique()

    @functools.cached_property
    def kernels(self) -> tuple[Kernel, ...]:
        """The kernel of each launch."""
        found = [_native.recorded_kernel(self, at) for at in range(self.launch_count)]
        distinct = {kernel: kernel._set_up(self.device.queue()) for kernel in set(found)}
        return tuple(distinct[kernel] for kernel in found)

    @property
    def launch_count(self) -> int:
        """How many launches it has."""
        return _native.launch_count(self)

    def launches_of(self, kernel: Kernel) -> list[int]:
        """The launches of that kernel, in order."""
        return [at for at, launched in enumerate(self.kernels) if launched == kernel]

    def replay(self, times: int = 1) -> None:
        """Replays it on the device's default queue."""
        self.device.queue().replay(self, times)

    def set(self, /, *change: Any, **values: Any) -> None:
        """Changes arguments, all of them or none.

        recording.set(dt=0.1)              # In every launch that has a parameter `dt`.
        recording.set(kernel, dt=0.1)      # In every launch of that kernel.
        recording.set(3, dt=0.1, x=other)  # In launch 3.
        recording.set(3, 0, 0.1)           # A parameter may be given by position, or as a string.
        """
        if not (len(change) <= 1 if values else len(change) in (2, 3)):
            raise Error("set takes a launch or kernel, if any, then name=value or parameter, value")
        where = change[0] if len(change) % 2 else None
        if len(change) == 2 and not isinstance(change[0], str):
            raise Error(f"set(parameter, value) takes a name, not {change[0]!r}")
        self.update([(where, *pair) for pair in (values.items() if values else [change[-2:]])])

    def update(self, changes: Iterable[tuple[Any, ...]]) -> None:
        """Makes several changes as one. Each is `(launch or kernel, parameter, value)`."""
        found = [
            (*target, value)
            for where, parameter, value in changes
            for target in self._targets(where, parameter)
        ]
        _native.update_recording(
            self, [(at, index, prepare(kernel, index, value)) for kernel, index, at, value in found]
        )
        for _, index, launches, value in found:
            if isinstance(value, Buffer):
                self._keep(value._allocation, [(launch, index) for launch in launches])

    def swap_buffers(self, a: Buffer, b: Buffer) -> None:
        """Makes every command that uses `a`, or a view of it, use `b`, and the other way round."""
        check_buffer(a, "swap")
        check_buffer(b, "swap")
        if a.dtype != b.dtype:
            raise Error(f"cannot swap a buffer of {a.dtype} with one of {b.dtype}")
        _native.swap_buffers(self, a, b)
        self._kept.update({buffer._allocation: buffer._allocation for buffer in (a, b)})

    def _keep(self, allocation: Allocation, places: list[tuple[int, int]]) -> None:
        replaced = {self._kept.get(place, allocation) for place in places} - {allocation}
        if any(old.owner is not None for old in replaced):
            hold(_native.device_pending(self.device), replaced)
        self._kept.update(dict.fromkeys(places, allocation))

    @functools.cached_property
    def _found(self) -> dict[object, list[Target]]:
        return {}

    def _targets(self, where: int | Kernel | None, parameter: int | str) -> list[Target]:
        if known := self._found.get((where, parameter)):
            return known
        launches: dict[Kernel, list[int]] = {}
        for at, kernel in enumerate(self.kernels):
            named = any(parameter == own.name for own in kernel.parameters)
            if named if where is None else where in (at, kernel):
                launches.setdefault(kernel, []).append(at)
        if not launches:
            lack = f"with a parameter {parameter!r}" if where is None else repr(where)
            raise Error(f"{self!r} has no launch {lack}", ErrorCode.not_found)
        targets = [(kernel, kernel._position(parameter), at) for kernel, at in launches.items()]
        return self._found.setdefault((where, parameter), targets)

    def __repr__(self) -> str:
        count = self.launch_count
        return f"<kiln.Recording of {count} launch{'es' * (count != 1)} on {self.device.selector}>"


def record(device: Device, commands: Callable[[Queue], object]) -> Recording:
    # By itself, or by the launch and parameter that it was later given to.
    allocations: dict[object, Allocation] = {}

    def run(queue: Queue) -> None:
        queue._kept = allocations
        commands(queue)

    recording = _native.record(device, run)
    recording._kept = allocations
    return recording
