"""Arrays in device memory."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _host, _native
from ._dtypes import Array, DType, Element, Shape, counts, describe, element_of, layout
from ._errors import Error
from ._regions import Region, pieces, select
from ._sharing import Allocation, in_order

if TYPE_CHECKING:
    from ._device import Device
    from ._dtypes import DTypeLike


@_native.adopt
class Buffer(_native.RawBuffer):
    """An array in device memory, in C order, from `Device.upload`, `allocate` or `zeros`.

    Indexing, `reshape` and `view` give views of the same memory, which must be contiguous. The
    methods that move data block, and first wait for the work that any queue has been given on this
    memory; `Queue` has those that do not. Their `region` selects a rectangle, as `np.s_[1:3, 2:5]`
    does. A buffer may be dropped while work uses it.
    """

    __slots__ = ("__weakref__", "_allocation", "_element", "_shape")
    _allocation: Allocation
    _element: Element
    _shape: Shape

    @staticmethod
    def _of(
        memory: _native.RawBuffer,
        shape: Shape,
        dtype: DType,
        allocation: Allocation,
        offset: int = 0,
    ) -> Buffer:
        """A new view of `memory`, from `offset` bytes on."""
        element = element_of(dtype, len(shape) > 1 and shape[-1] == 3)
        self = _native.view_buffer(memory, offset, math.prod(shape) * dtype.itemsize, element.type)
        self._shape, self._element, self._allocation = shape, element, allocation
        self._kept = (element, allocation)
        return self

    @property
    def shape(self) -> Shape:
        """The length of each axis."""
        return self._shape

    @property
    def dtype(self) -> DType:
        """The type of the elements, in the host's byte order."""
        return self._element.dtype

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        """The size in bytes."""
        return self.size * self.dtype.itemsize

    @property
    def device(self) -> Device:
        """The device that holds it."""
        return _native.buffer_device(self)._unique()

    @property
    def offset_bytes(self) -> int:
        """Where this view starts in its allocation. A kernel takes only views that start at a
        multiple of `DeviceInfo.view_alignment`."""
        return _native.buffer_facts(self)[0]

    @property
    def native_handle(self) -> int:
        """The `CUdeviceptr`, `cl_mem` or `VkBuffer` of the whole allocation."""
        return _native.buffer_handle(self)

    def _region(self, key: Any) -> Region:
        return select(... if key is None else key, self._shape, self.dtype.itemsize)

    def read(self, out: Array | None = None, *, region: Any = None) -> Array:
        """The contents, in a new NumPy array or in `out`."""
        box = None if region is None else self._region(region)
        shape = self._shape if box is None else box.shape
        out = _host.target_for(out, shape, self.dtype)
        direct = out if _host.is_direct(out, self.dtype) else np.empty(out.shape, self.dtype)
        with in_order(None, self):
            if box is None:
                _native.read(self, direct)
            else:
                for piece in pieces(box, direct):
                    _native.read_box(self, *piece)
        if direct is not out:
            out[...] = direct
        return out

    def write(self, values: Any, *, region: Any = None) -> None:
        """Replaces the contents with an array of this dtype and shape, or a list that fits."""
        if isinstance(values, Buffer) and region is None:
            return values.copy_to(self)
        self._allocation.check_writable()
        box = None if region is None else self._region(region)
        array = _host.source_for(values, self._shape if box is None else box.shape, self.dtype)
        with in_order(None, self):
            if box is None:
                _native.write(self, array)
            else:
                for piece in pieces(box, array):
                    _native.write_box(self, *piece)

    def fill(self, value: Any) -> None:
        """Sets every element to a value. A sequence is a record, or values for the last axes."""
        self._allocation.check_writable()
        pattern = _host.pattern_for(value, self._shape, self.dtype)
        with in_order(None, self):
            _native.fill(self, pattern)

    def copy_to(self, target: Buffer) -> None:
        """Copies into the start of a buffer of this dtype, which may be on any device."""
        check_copy(self, target)
        with in_order(None, self), in_order(None, target):
            _native.copy(self, target)

    def copy(self) -> Buffer:
        """A new buffer on the same device, with the same contents."""
        target = self.device.allocate(self._shape, self.dtype)
        self.copy_to(target)
        return target

    def reshape(self, *shape: Any) -> Buffer:
        """The same memory with another shape, in which one length may be -1."""
        wanted = list(np.atleast_1d(shape[0]) if len(shape) == 1 else shape)
        if wanted.count(-1) == 1 and (rest := -math.prod(wanted)) > 0:
            wanted[wanted.index(-1)] = self.size // rest
        lengths = counts("a shape", wanted)
        if math.prod(lengths) != self.size:
            raise Error(f"cannot give a buffer of shape {self._shape} the shape {lengths}")
        return Buffer._of(self, lengths, self.dtype, self._allocation)

    def view(self, dtype: DTypeLike) -> Buffer:
        """The same bits as another dtype; the last axis changes to suit. Any pointer parameter
        takes `view("V1")`."""
        if (given := np.dtype(dtype)) != given.newbyteorder("="):
            raise Error(f"cannot view a buffer as {given}: devices use the host's byte order")
        inner, element, size = layout((), given)
        shape = self._shape
        if size != self.dtype.itemsize:
            row = math.prod(shape[-1:]) * self.dtype.itemsize
            if size == 0 or row % size:
                raise Error(f"cannot view rows of {row} bytes as {given}, which has {size}")
            shape = (*shape[:-1], row // size)
        return Buffer._of(self, shape + inner, element, self._allocation)

    def __getitem__(self, key: Any) -> Buffer:
        box = select(key, self._shape, self.dtype.itemsize)
        if not box.is_contiguous:
            raise Error(
                f"that part of a buffer of shape {self._shape} is not contiguous, as a view must "
                "be; pass it as region= to read, write or Queue.copy"
            )
        return Buffer._of(self, box.shape, self.dtype, self._allocation, box.offset)

    def __setitem__(self, key: Any, values: Any) -> None:
        box = select(key, self._shape, self.dtype.itemsize)
        if isinstance(values, Buffer) and values.size != math.prod(box.shape):
            raise Error(f"cannot assign a buffer of shape {values.shape} to a part of {box.shape}")
        is_one = isinstance(values, (numbers.Number, np.generic))
        if box.is_contiguous:
            self[key].fill(values) if is_one else self[key].write(values)
        elif is_one:
            one = _host.pattern_for(values, (), self.dtype)
            self.write(np.broadcast_to(one, box.shape), region=key)
        else:
            self.write(values, region=key)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("a buffer of no axes has no length")
        return self._shape[0]

    def __iter__(self) -> Iterator[Buffer]:
        return (self[index] for index in range(len(self)))

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a kiln.Buffer cannot become a NumPy array without a copy")
        return np.asarray(self.read(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        from . import _dlpack

        return _dlpack.device_of(self.device)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Shares the memory, on CUDA, as in `torch.from_dlpack(buffer)`. The other library's stream
        waits for the work on the buffer. It copies only if `copy` is true."""
        from . import _dlpack

        return _dlpack.export(self, stream, max_version, dl_device, copy)

    def __repr__(self) -> str:
        contents = f"{describe(self.dtype)}, shape {self._shape}"
        return f"<kiln.Buffer of {contents}, on {self.device.selector}>"


def check_buffer(value: object, action: str) -> None:
    if not isinstance(value, Buffer):
        raise Error(f"cannot {action} a {type(value).__name__}; pass a kiln.Buffer")


def check_copy(source: Buffer, target: Buffer) -> None:
    check_buffer(source, "copy from")
    check_buffer(target, "copy to")
    target._allocation.check_writable()
    if source.dtype != target.dtype and source._element.type.size and target._element.type.size:
        raise Error(
            f"cannot copy a buffer of {source.dtype} into one of {target.dtype}: a copy converts "
            "nothing; use view to copy the bits"
        )
