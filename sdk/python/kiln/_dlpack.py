"""Arrays that are shared with other libraries, through DLPack. Nothing here copies unasked."""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _arguments, _native
from ._buffer import Buffer
from ._dtypes import DType, Shape, layout
from ._errors import Error, ErrorCode
from ._sharing import Allocation, hold, in_order

if TYPE_CHECKING:
    from ._device import Device
    from ._kernel import Kernel
    from ._queue import Queue
    from ._range import Range

CPU, CUDA, PINNED, OPENCL, VULKAN, EXTENSION, MANAGED = 1, 2, 3, 4, 7, 12, 13
DEVICE_TYPES = {"cuda": CUDA, "opencl": OPENCL, "spirv": VULKAN}
READ_ONLY, COPIED = 1, 2
UNORDERED, LEGACY_STREAM = -1, 1

# By DLPack's code and bits. A number that NumPy lacks is a struct of its bits.
FLOAT8 = ("e3m4", "e4m3", "e4m3b11fnuz", "e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu")
DTYPES: dict[tuple[int, int], DType] = {
    **{(0, 8 * size): np.dtype(f"i{size}") for size in (1, 2, 4, 8)},
    **{(1, 8 * size): np.dtype(f"u{size}") for size in (1, 2, 4, 8)},
    **{(2, 8 * size): np.dtype(f"f{size}") for size in (2, 4, 8)},
    (4, 16): np.dtype([("bfloat16", "u2")]),
    **{(5, 8 * size): np.dtype(f"c{size}") for size in (8, 16)},
    (6, 8): np.dtype("?"),
    **{(code, 8): np.dtype([(f"float8_{name}", "u1")]) for code, name in enumerate(FLOAT8, 7)},
}
ELEMENTS = {dtype: element for element, dtype in DTYPES.items()}


class SharingError(Error, BufferError):
    """Memory cannot be shared. DLPack's consumers expect a `BufferError` for that."""

    def __init__(self, message: str, code: ErrorCode = ErrorCode.unsupported) -> None:
        super().__init__(message, code)


class Tensor(NamedTuple):
    address: int
    device: Sequence[int]  # A type and a number.
    element: Sequence[int]  # A code, bits and lanes.
    shape: Sequence[int]
    strides: Sequence[int] | None  # In elements.
    flags: int


def c_strides(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def device_of(device: Device) -> tuple[int, int]:
    """As DLPack names it."""
    return DEVICE_TYPES.get(device.backend, EXTENSION), int(device.selector.rpartition(":")[2])


def library_streams(device: Device) -> dict[type, int]:
    """The stream that each library would now use, by its class of arrays. DLPack cannot tell."""
    streams, number = {}, device_of(device)[1]
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        streams[torch.Tensor] = torch.cuda.current_stream(number).cuda_stream or LEGACY_STREAM
    if cupy := sys.modules.get("cupy"):
        streams[cupy.ndarray] = cupy.cuda.get_current_stream(number).ptr or LEGACY_STREAM
    return streams


def stream_of(queue: Queue) -> int:
    return queue.native_handle or LEGACY_STREAM


def shared_streams(device: Device) -> set[int]:
    """Where other code may have work on a shared buffer."""
    return {LEGACY_STREAM, *library_streams(device).values()}


@contextlib.contextmanager
def ordered(queue: Queue) -> Iterator[None]:
    """Puts commands after the other libraries' earlier work, and before their later work."""
    if queue.is_recording:
        yield
        return
    streams = shared_streams(queue.device) - {stream_of(queue)}
    for stream in streams:
        queue.wait(_native.mark_stream(queue.device, stream))
    try:
        yield
    finally:
        done = queue.mark()
        for stream in streams:
            _native.hold_stream(stream, done)


def wait_for_libraries(device: Device) -> None:
    for stream in shared_streams(device):
        _native.mark_stream(device, stream).wait()


def check_place(device: Device, place: Sequence[int]) -> None:
    kind, number = place
    if kind in (CPU, PINNED):
        raise BufferError("it is in the host's memory; device.upload(array) makes a copy")
    if device.backend != "cuda":
        raise BufferError(f"only the cuda backend shares memory, and this is {device.selector}")
    if kind not in (CUDA, MANAGED):
        raise BufferError(f"it is not in CUDA's memory, but on DLPack's device type {int(kind)}")
    if kind == CUDA and number != device_of(device)[1]:
        raise BufferError(f"it is on cuda:{number}, not on {device.selector}")


def capsule_of(array: Any, device: Device, stream: int) -> object:
    """The producer makes `stream` wait for its work."""
    if type(array).__name__ == "PyCapsule":
        return array
    if not hasattr(array, "__dlpack__"):
        raise BufferError("it has no __dlpack__")
    if hasattr(array, "__dlpack_device__"):
        check_place(device, array.__dlpack_device__())
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
    except TypeError:  # It predates DLPack 1.0.
        return array.__dlpack__(stream=stream)


def layout_of(tensor: Tensor) -> tuple[Shape, DType, int]:
    code, bits, lanes = tensor.element
    if (code, bits) not in DTYPES:
        raise BufferError(f"Kiln has no element of DLPack's type {code} with {bits} bits")
    if tensor.flags & COPIED:
        raise BufferError("its library gave a copy")
    strides = tensor.strides or c_strides(tensor.shape)
    axes = zip(tensor.shape, strides, c_strides(tensor.shape), strict=True)
    if 0 not in tensor.shape and any(length > 1 and has != wants for length, has, wants in axes):
        raise BufferError(
            f"it is not contiguous in C order: its shape is {tuple(tensor.shape)} and its strides "
            f"are {tuple(strides)}; pass a contiguous copy"
        )
    return layout((*tensor.shape, *[lanes] * (lanes != 1)), DTYPES[code, bits])


def share(array: object, device: Device, stream: int, *, borrow: bool, action: str) -> Buffer:
    """A buffer on the array's memory. Dropping a borrowed one does not wait for its work."""
    try:
        owner, fields = _native.take_tensor(capsule_of(array, device, stream))
        tensor = Tensor(*fields)
        check_place(device, tensor.device)
        shape, dtype, nbytes = layout_of(tensor)
        wrap = _native.borrow_buffer if borrow else _native.wrap_buffer
        memory = wrap(device, tensor.address, nbytes)
    except (BufferError, RuntimeError, ValueError) as cause:
        kind = f"{type(array).__module__.partition('.')[0]}.{type(array).__name__}"
        raise SharingError(f"{action} a {kind} that cannot be shared: {cause}") from cause
    allocation = Allocation(owner)
    allocation.shared, allocation.read_only = not borrow, bool(tensor.flags & READ_ONLY)
    return Buffer._of(memory, shape, dtype, allocation)


def from_dlpack(device: Device, array: object, action: str = "from_dlpack was given") -> Buffer:
    if isinstance(array, Buffer) and array.device is device:
        return array
    # Whichever queue uses a shared buffer waits for the legacy stream.
    return share(array, device, LEGACY_STREAM, borrow=False, action=action)


def may_write(kernel: Kernel, index: int) -> bool:
    """False also where the program does not say."""
    try:
        return not kernel.has_qualifier(index, "const")
    except Error:
        return False


def launch(queue: Queue, kernel: Kernel, work: Range, arguments: Sequence[object]) -> None:
    """A launch with other libraries' arrays, or with buffers that they share."""
    device, converted = queue.device, list(arguments)
    known = library_streams(device) if device.backend == "cuda" else {}
    streams: set[int | None] = set()  # Of the arrays' libraries; None for one that does not say.
    borrowed = []
    for index, (parameter, value) in enumerate(zip(kernel.parameters, arguments, strict=True)):
        if not _arguments.is_shared(parameter, value):
            continue
        action = f"cannot launch '{kernel.name}': parameter {index} ({parameter}) was given"
        theirs = next((known[kind] for kind in known if isinstance(value, kind)), None)
        if isinstance(value, Buffer):
            buffer = value
        elif queue.is_recording:
            buffer = from_dlpack(device, value, action)
            if theirs is None:
                raise SharingError(
                    f"{action} an array whose library could not be made to wait for a replay; "
                    "record device.from_dlpack(array), and finish the queue after replaying"
                )
        else:
            buffer = share(value, device, stream_of(queue), borrow=True, action=action)
            borrowed.append(buffer)
            streams.add(theirs)
        if buffer._allocation.read_only and may_write(kernel, index):
            raise SharingError(f"{action} a read-only array, and is not const")
        converted[index] = buffer

    with in_order(queue, *(value for value in converted if isinstance(value, Buffer))):
        try:
            _arguments.enqueue(queue, kernel, work, converted)
        finally:
            if borrowed:
                done = queue.mark()
                hold([done], borrowed)
    for stream in streams:
        done.wait() if stream is None else _native.hold_stream(stream, done)


def tensor_of(buffer: Buffer, address: int, device: Sequence[int], flags: int) -> Tensor:
    dtype, shape, held = buffer.dtype, buffer.shape, buffer._element.type
    if dtype in ELEMENTS:
        return Tensor(address, device, (*ELEMENTS[dtype], 1), shape, c_strides(shape), flags)
    if not held.scalar:
        raise SharingError(f"DLPack has no element like {dtype}; share a view of another dtype")
    # No consumer takes DLPack's lanes, so a vector's become the last axis, which may be padded.
    lane = held.scalar_dtype
    strides = c_strides((*shape, held.size // lane.itemsize))
    return Tensor(address, device, (*ELEMENTS[lane], 1), (*shape, held.lanes), strides, flags)


def export(
    buffer: Buffer,
    stream: int | None,
    max_version: tuple[int, int] | None,
    wanted: tuple[int, int] | None,
    copy: bool | None,
) -> object:
    device, versioned = buffer.device, max_version is not None and max_version[0] >= 1
    place = device_of(device)
    if wanted is not None and wanted[0] == CPU and copy:
        array = buffer.read()
        tensor = tensor_of(buffer, array.ctypes.data, (CPU, 0), COPIED)
        return _native.give_tensor(array, tensor, versioned)
    if place[0] != CUDA:
        raise SharingError(
            f"cannot share a buffer on {device.selector}: only the cuda backend shares memory; "
            "buffer.read() makes a copy"
        )
    if wanted is not None and tuple(wanted) != place:
        raise SharingError(
            f"cannot share a buffer on {device.selector} with DLPack's device {tuple(wanted)}; "
            "buffer.read() makes a copy"
        )
    if not (stream is None or (isinstance(stream, int) and stream >= UNORDERED)):
        raise SharingError(f"a DLPack stream is None or an integer from -1 up, not {stream!r}")

    buffer = buffer.copy() if copy else buffer
    flags = COPIED if copy else READ_ONLY * buffer._allocation.read_only
    if flags == READ_ONLY and not versioned:
        raise SharingError("cannot share a read-only buffer with a library that predates DLPack 1")
    tensor = tensor_of(buffer, 0, place, flags)
    if stream != UNORDERED:
        with in_order(None, buffer):
            for event in _native.buffer_pending(buffer):
                _native.hold_stream(stream or LEGACY_STREAM, event)
    if buffer.size:
        tensor = tensor._replace(address=buffer.native_handle + buffer.offset_bytes)
    buffer._allocation.shared = True
    return _native.give_tensor(buffer, tensor, versioned)
