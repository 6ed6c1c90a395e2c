"""Images and samplers."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _host, _native
from ._buffer import Buffer, check_buffer
from ._dtypes import Array, DType, Shape, ShapeLike
from ._errors import Error, ErrorCode, choose
from ._range import extents, padded
from ._regions import each_axis
from ._sharing import Allocation, in_order

if TYPE_CHECKING:
    from ._device import Device
    from ._queue import Queue

# In the order of `kiln::ImageShape`, with the coordinates of each.
KINDS = {
    "image1d": 1,
    "image1d_buffer": 1,
    "image1d_array": 2,
    "image2d": 2,
    "image2d_array": 3,
    "image3d": 3,
}
ORDERS = ("r", "rg", "rgba", "bgra")
CHANNEL_TYPES = {
    **{"snorm8": "i1", "snorm16": "i2", "unorm8": "u1", "unorm16": "u2", "f16": "f2", "f32": "f4"},
    **{f"{sign}{8 * size}": f"{sign}{size}" for sign in "iu" for size in (1, 2, 4)},
}
ACCESSES = ("read_only", "write_only", "read_write")
ADDRESSINGS = ("none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat")
FILTERS = ("nearest", "linear")


class ImageSupport(NamedTuple):
    """A device's images of one kind: the accesses that each format may have, the largest size,
    and the multiple of bytes at which an image on a buffer starts."""

    formats: dict[str, tuple[str, ...]]
    max_size: Shape
    buffer_alignment: int


class Sampler:
    """How a kernel reads an image. It suits every device.

    addressing: what lies outside the image: "clamp_to_edge", "clamp" (zeros), "none", or, with
        normalised coordinates, "repeat" or "mirrored_repeat".
    filter: "nearest" or "linear".
    normalized: whether coordinates run from 0 to 1, and not in texels.
    """

    __slots__ = ("_argument", "_bits")

    def __init__(
        self, addressing: str = "clamp_to_edge", filter: str = "nearest", normalized: bool = False
    ) -> None:
        self._bits = (
            choose("addressing", addressing, ADDRESSINGS) << 1
            | 0x10 << choose("a filter", filter, FILTERS)
            | bool(normalized)
        )
        self._argument = _native.sampler_argument(self._bits)

    @property
    def addressing(self) -> str:
        """As it was made."""
        return ADDRESSINGS[self._bits >> 1 & 7]

    @property
    def filter(self) -> str:
        """As it was made."""
        return FILTERS[self._bits >> 5]

    @property
    def normalized(self) -> bool:
        """As it was made."""
        return bool(self._bits & 1)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sampler) and self._bits == other._bits

    def __hash__(self) -> int:
        return self._bits

    def __repr__(self) -> str:
        return f"kiln.Sampler({self.addressing!r}, {self.filter!r}, normalized={self.normalized})"


class Texels(NamedTuple):
    """A region of an image: its origin and size, x first, and the shape of its array."""

    box: tuple[Shape, Shape]
    shape: Shape


@_native.adopt
class Image(_native.Image):
    """Texels that kernels read through the texture hardware, from `Device.upload_image` or
    `create_image`. It follows `Buffer`'s rules, and transfers convert nothing.

    kind: "image1d", "image2d", "image3d", "image1d_array", "image2d_array" or "image1d_buffer".
    format: the channels and their type, such as "rgba unorm8".
    access: what kernels may do with it: "read_only", "write_only" or "read_write".
    size: (width, height, depth), or as many as it has. An array's layers come last.
    shape, dtype: of its NumPy array: (depth, height, width), then the channels if it has several.

    A `region` indexes that shape, without the channels, as `np.s_[0:2, 4:8]` does.
    """

    device: Device
    kind: str
    format: str
    access: str
    size: Shape
    shape: Shape
    dtype: DType
    _allocation: Allocation
    _argument: _native.Argument

    def _set_up(
        self, device: Device, kind: str, format: str, access: str, allocation: Allocation
    ) -> Image:
        order, channel_type = names_of(format)
        self.device, self.kind, self.access = device, kind, access
        self.format = f"{order} {channel_type}"
        self.size = tuple(_native.image_size(self)[: KINDS[kind]])
        self.shape = (*self.size[::-1], *[len(order)] * (len(order) > 1))
        self.dtype = np.dtype(CHANNEL_TYPES[channel_type])
        self._allocation = self._kept = allocation
        self._argument = _native.image_argument(self)
        return self

    def _texels(self, region: Any) -> Texels:
        lengths, origin, size, shape = self.size[::-1], [], [], []
        for length, part in zip(
            lengths, each_axis(... if region is None else region, lengths), strict=True
        ):
            if isinstance(chosen := range(length)[part], int):
                chosen = range(chosen, chosen + 1)
            elif chosen.step == 1:
                shape.append(len(chosen))
            else:
                raise Error("a region of an image has no steps; read it, and slice the array")
            origin.append(chosen.start)
            size.append(len(chosen))
        box = padded(tuple(origin[::-1]), 0), padded(tuple(size[::-1]), 1)
        return Texels(box, (*shape, *self.shape[len(lengths) :]))

    def _check_array(self, array: Array, shape: Shape) -> None:
        if array.dtype != self.dtype:
            raise Error(
                f"an image of {self.format} holds {self.dtype}, not {array.dtype}, and a transfer "
                "converts nothing"
            )
        if array.shape not in (shape, (*shape, 1), (math.prod(shape),)):
            raise Error(f"those texels of {self!r} have the shape {shape}, not {array.shape}")

    def _read(self, queue: Queue | None, out: Array | None, region: Any) -> Array:
        box, shape = self._texels(region)
        out = np.empty(shape, self.dtype) if out is None else out
        if not (isinstance(out, np.ndarray) and out.flags.writeable and out.flags.c_contiguous):
            raise Error("an image is read into a contiguous NumPy array that can be written")
        self._check_array(out, shape)
        with queue._borrowing(out) if queue else contextlib.nullcontext():
            _native.read_image(queue, self, box, out)
        return out

    def _write(self, queue: Queue | None, values: Any, region: Any) -> None:
        box, shape = self._texels(region)
        is_list = isinstance(values, (list, tuple))
        array = _host.source_for(values, shape, self.dtype) if is_list else _host.contiguous(values)
        self._check_array(array, shape)
        with queue._borrowing(array) if queue else contextlib.nullcontext():
            _native.write_image(queue, self, box, array)

    def _fill(self, queue: Queue | None, color: float | Sequence[float], region: Any) -> None:
        parts = np.asarray(color)
        if parts.dtype.kind not in "biuf" or parts.ndim > 1 or not 1 <= parts.size <= 4:
            raise Error(f"a colour is a number, or red, green, blue and alpha, not {color!r}")
        rgba = (
            [float(parts)] * 4
            if parts.ndim == 0
            else [*parts.tolist(), *(0, 0, 0, 1)[parts.size :]]
        )
        _native.fill_image(queue, self, self._texels(region).box, rgba)

    def _copy_to(self, queue: Queue | None, target: Any, region: Any, target_region: Any) -> None:
        box = self._texels(region).box
        if isinstance(target, Image):
            origin, size = target._texels(target_region).box
            if target_region is not None and size != box[1]:
                raise Error(f"cannot copy {box[1]} texels into a region of {size}")
            return _native.copy_image(queue, self, box, target, origin)
        check_buffer(target, "copy an image to")
        if target_region is not None:
            raise Error("an image is copied into the start of a buffer; slice the buffer")
        target._allocation.check_writable()
        with in_order(queue, target):
            _native.copy_from_image(queue, self, box, target)

    def _copy_from(self, queue: Queue | None, source: Buffer, region: Any) -> None:
        check_buffer(source, "copy an image from")
        with in_order(queue, source):
            _native.copy_to_image(queue, self, self._texels(region).box, source)

    def read(self, out: Array | None = None, *, region: Any = None) -> Array:
        """The texels, in a new NumPy array or in `out`."""
        return self._read(None, out, region)

    def write(self, values: Any, *, region: Any = None) -> None:
        """Replaces the texels with an array of this dtype and shape."""
        self._write(None, values, region)

    def fill(self, color: float | Sequence[float], *, region: Any = None) -> None:
        """Sets every texel to red, green, blue and alpha as a kernel would write them, or every
        channel to one number. Those left out are 0, and alpha 1."""
        self._fill(None, color, region)

    def copy_to(
        self, target: Image | Buffer, *, region: Any = None, target_region: Any = None
    ) -> None:
        """Copies into an image of this format, or with no gaps into the start of a buffer."""
        self._copy_to(None, target, region, target_region)

    def copy_from(self, source: Buffer, *, region: Any = None) -> None:
        """Copies texels that lie with no gaps at the start of a buffer."""
        self._copy_from(None, source, region)

    def __repr__(self) -> str:
        size = "x".join(map(str, self.size))
        return f"<kiln.Image {self.kind} of {self.format}, {size}, on {self.device.selector}>"


class ImageObject:
    """An image as an argument of CUDA C++. See `texture` and `surface`."""

    __slots__ = ("_allocation", "_argument", "_image", "_kind")

    def __init__(self, image: Image, sampler: Sampler | None) -> None:
        self._image, self._allocation = checked(image), image._allocation
        self._kind = "surface" if sampler is None else "texture"
        self._argument = _native.object_argument(image, None if sampler is None else sampler._bits)

    def __repr__(self) -> str:
        return f"kiln.{self._kind}({self._image!r})"


def texture(image: Image, sampler: Sampler | None = None) -> ImageObject:
    """The image as a CUDA C++ kernel's `cudaTextureObject_t`."""
    return ImageObject(image, sampler or Sampler())


def surface(image: Image) -> ImageObject:
    """The image as a CUDA C++ kernel's `cudaSurfaceObject_t`."""
    return ImageObject(image, None)


def checked(image: object, queue: Queue | None = None) -> Image:
    if not isinstance(image, Image):
        raise Error(f"a kiln.Image is needed here, not a {type(image).__name__}")
    if queue is not None:
        queue._note([image])
    return image


def names_of(format: str) -> tuple[str, str]:
    order, _, channel_type = str(format).partition(" ")
    if order not in ORDERS or channel_type not in CHANNEL_TYPES:
        raise Error(
            f"an image's format cannot be {format!r}; it is one of {', '.join(ORDERS)}, a space, "
            f"and one of {', '.join(CHANNEL_TYPES)}"
        )
    return order, channel_type


def support(device: Device, kind: str) -> ImageSupport:
    number = choose("a kind of image", kind, tuple(KINDS))
    bits, size, alignment = _native.image_support(device, number)
    formats = {
        format: tuple(name for at, name in enumerate(ACCESSES) if accesses >> at & 1)
        for format, accesses in bits.items()
    }
    return ImageSupport(formats, tuple(size[: KINDS[kind]]), alignment)


def create(
    device: Device, size: ShapeLike | Buffer, format: str, kind: str | None, access: str
) -> Image:
    names, bit = names_of(format), 1 << choose("an image's access", access, ACCESSES)
    if isinstance(size, Buffer):
        if kind not in (None, "image1d_buffer"):
            raise Error(f"an image on a buffer is an image1d_buffer, not an {kind}")
        if size._allocation.shared:
            raise Error(
                "cannot make an image on a buffer that another library shares, whose work its "
                "launches would not wait for; use Image.copy_from",
                ErrorCode.unsupported,
            )
        image = _native.image_on_buffer(device, size, names, bit)
        return image._set_up(device, "image1d_buffer", format, access, size._allocation)
    lengths = extents("an image's size", size)
    kind = kind or f"image{len(lengths)}d"
    number = choose("a kind of image", kind, tuple(KINDS))
    image = _native.create_image(device, number, names, padded(lengths, 1), bit)
    return image._set_up(device, kind, format, access, Allocation())


def format_for(array: Array, has_channels: bool) -> str:
    channels = array.shape[-1] if has_channels else 1
    order = {1: "r", 2: "rg", 4: "rgba"}.get(channels)
    types = [name for name, code in CHANNEL_TYPES.items() if array.dtype == code]
    if order is None:
        raise Error(
            f"an image has 1, 2 or 4 channels, and this array's last axis has {channels}; add "
            "a channel, or for a volume say kind='image3d'"
        )
    if not types:
        raise Error(f"no image holds {array.dtype}; use float32, float16 or up to 32-bit integers")
    if len(types) > 1:
        raise Error(
            f"an image of {array.dtype} needs its format: '{order} {types[0]}' for read_imagef, "
            f"or '{order} {types[1]}' for integers"
        )
    return f"{order} {types[0]}"


def upload(device: Device, values: Any, format: str | None, kind: str | None, access: str) -> Image:
    array = _host.contiguous(values)
    if kind is not None:
        choose("a kind of image", kind, tuple(KINDS))
        has_channels = array.ndim > KINDS[kind]
    elif format is not None:
        has_channels = names_of(format)[0] != "r" or (array.ndim > 2 and array.shape[-1] == 1)
    else:
        has_channels = array.ndim > 2
    size = array.shape[: array.ndim - has_channels][::-1]
    image = create(device, size, format or format_for(array, has_channels), kind, access)
    image.write(array)
    return image
