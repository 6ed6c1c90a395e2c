"""Arrays on the host, as the two ends of transfers."""

from __future__ import annotations

import math
import numbers
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._dtypes import Array, DType, Shape, ShapeLike, layout
from ._errors import Error
from ._values import Misfit, packed, show, spread

if TYPE_CHECKING:
    from ._dtypes import DTypeLike


def contiguous(values: Any, dtype: DTypeLike = None) -> Array:
    """The values in C order and the host's byte order. It copies only if it must."""
    if isinstance(values, (bytes, bytearray)):
        return np.frombuffer(values, "u1" if dtype is None else dtype)
    array = np.asarray(values, None if dtype is None else np.dtype(dtype).base)
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")


def check_fit(array: Array, shape: Shape, dtype: DType, action: str) -> None:
    """A flat array stands for any shape of its size, and the other way round."""
    if array.dtype.newbyteorder("=") != dtype:
        raise Error(
            f"cannot {action}: the array holds {array.dtype} and the buffer {dtype}, and a "
            "transfer converts nothing; use the array's astype, or the buffer's view"
        )
    flat = min(array.ndim, len(shape)) <= 1
    if array.shape != shape and not (flat and array.size == math.prod(shape)):
        raise Error(
            f"cannot {action}: the array's shape is {array.shape}, and the buffer's {shape}; slice "
            "the buffer to transfer a part"
        )


def source_for(values: Any, shape: Shape, dtype: DType) -> Array:
    """What to write to a buffer. An array must have its dtype, and a list's numbers must fit it."""
    is_plain = isinstance(values, (list, tuple, range, numbers.Number))
    if is_plain:
        try:
            flat = len(shape) > 1 and np.shape(values) == (math.prod(shape),)
            return packed(values, dtype, (math.prod(shape),) if flat else shape)
        except ValueError as misfit:
            raise Error(f"cannot write a buffer of shape {shape}: it was given {misfit}") from None
    array = contiguous(values)
    check_fit(array, shape, dtype, "write a buffer")
    return array


def target_for(out: object, shape: Shape, dtype: DType) -> Array:
    """`out` if it can take what is read, or a new array for None."""
    if out is None:
        return np.empty(shape, dtype)
    if not isinstance(out, np.ndarray) or not out.flags.writeable:
        raise Error(f"cannot read into {show(out)}; pass a NumPy array that can be written")
    check_fit(out, shape, dtype, "read a buffer")
    return out


def is_direct(array: Array, dtype: DType) -> bool:
    """Whether a transfer can use the array's own memory."""
    return bool(array.flags.c_contiguous and array.dtype == dtype)


def pattern_for(value: Any, shape: Shape, dtype: DType) -> Array:
    """What a fill repeats: an element, or values for the last axes."""
    try:
        if isinstance(value, (numbers.Number, np.bool_)):
            return spread(value, dtype)
        axes = 0 if dtype.kind == "V" else np.ndim(value)
        return packed(value, dtype, shape[max(len(shape) - axes, 0) :])
    except Misfit as misfit:
        raise Error(f"cannot fill a buffer of {dtype} with {misfit}") from None


@_native.adopt
class PinnedMemory(_native.HostBuffer):
    """The base of a pinned array."""

    __array_interface__: dict[str, object]


def pinned(device: _native.Device, shape: ShapeLike, dtype: DTypeLike) -> Array:
    full, element, nbytes = layout(shape, dtype)
    memory = _native.allocate_host(device, max(nbytes, 1))
    data = (_native.host_address(memory), False)
    memory.__array_interface__ = dict(version=3, shape=(nbytes,), typestr="|u1", data=data)
    return np.asarray(memory).view(element).reshape(full)
