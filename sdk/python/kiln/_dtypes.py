"""Between NumPy's dtypes and the types that launches check."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, TypeAlias

import numpy as np

from ._errors import Error, ErrorCode

if TYPE_CHECKING:
    import numpy.typing

    DTypeLike: TypeAlias = numpy.typing.DTypeLike

Array: TypeAlias = "np.ndarray[Any, np.dtype[Any]]"
DType: TypeAlias = "np.dtype[Any]"
Shape: TypeAlias = tuple[int, ...]
ShapeLike: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

# In the order of `kiln::Scalar`: NumPy's code, and OpenCL C's name.
SCALARS = {
    "": "",
    "i1": "char",
    "u1": "uchar",
    "i2": "short",
    "u2": "ushort",
    "i4": "int",
    "u4": "uint",
    "i8": "long",
    "u8": "ulong",
    "f2": "half",
    "f4": "float",
    "f8": "double",
}
CODES = tuple(SCALARS)
LANES = (2, 3, 4, 8, 16)


class Type(NamedTuple):
    """`kiln::Type`: a scalar, a vector, a struct (no scalar), or unknown (no size either)."""

    scalar: int = 0
    lanes: int = 0
    size: int = 0

    @property
    def scalar_dtype(self) -> DType:
        return np.dtype(CODES[self.scalar])

    @property
    def name(self) -> str:
        return SCALARS[CODES[self.scalar]] + (str(self.lanes) if self.lanes > 1 else "")


def lane_names(lanes: int) -> tuple[str, ...]:
    return tuple("xyzw"[:lanes] if lanes <= 4 else (f"s{lane:x}" for lane in range(lanes)))


def vector(scalar: DTypeLike, lanes: int) -> DType:
    """The dtype of an OpenCL C vector: `kiln.vector("f4", 3)` is `float3`, padded to 16 bytes.

    Its fields are x, y, z and w, or s0 to sf for 8 and 16 lanes.
    """
    lane = np.dtype(scalar).newbyteorder("=")
    if lane.str[1:] not in SCALARS or lanes not in LANES:
        raise Error(f"there is no vector of {lanes} {lane}: it has 2, 3, 4, 8 or 16 real numbers")
    size = lane.itemsize * (4 if lanes == 3 else lanes)
    layout: Any = {"names": lane_names(lanes), "formats": [lane] * lanes, "itemsize": size}
    return np.dtype(layout)


def fields_of(dtype: DType) -> list[tuple[str, DType, int]]:
    """The name, dtype and offset of each field, if it has any."""
    fields: Any = dtype.fields
    return [(name, fields[name][0], fields[name][1]) for name in dtype.names or ()]


def type_of(dtype: DType) -> Type:
    """What a launch takes an element to be. Plain bytes, such as "V1", match any type."""
    code, fields = dtype.str[1:], fields_of(dtype)
    if code in SCALARS or code == "b1":
        return Type(CODES.index(code.replace("b", "u")), 1, dtype.itemsize)
    if code in ("c8", "c16"):
        return Type(CODES.index(f"f{dtype.itemsize // 2}"), 2, dtype.itemsize)
    if dtype.kind != "V" or dtype.hasobject or dtype.itemsize == 0:
        raise Error(
            f"a device cannot hold elements of dtype {dtype}; convert them to numbers of up to "
            "64 bits, or to a structured dtype of those"
        )
    if len(fields) in LANES and (lane := fields[0][1]).str[1:] in SCALARS:
        lanes = len(fields)
        padded = vector(lane, lanes)
        packed = dtype.itemsize == lanes * lane.itemsize
        if fields == fields_of(padded) and (packed or dtype == padded):
            return Type(CODES.index(lane.str[1:]), lanes, dtype.itemsize)
    return Type(0, 0, dtype.itemsize) if fields else Type()


class Element:
    """All that a launch checks of a buffer's contents. Equal ones are one object, so a kernel
    remembers by identity those that it has accepted."""

    __slots__ = ("dtype", "in_threes", "type")

    def __init__(self, dtype: DType, in_threes: bool) -> None:
        self.dtype = dtype
        self.type = type_of(dtype)
        self.in_threes = in_threes  # The shape is (..., 3), as a padded vector's never is.


element_of = functools.lru_cache(maxsize=1024)(Element)


def counts(what: str, given: ShapeLike) -> Shape:
    """An integer, or several, as a tuple."""
    axes = getattr(given, "ndim", 1)
    each: Any = given if isinstance(given, Iterable) and axes else (given,)
    try:
        numbers = tuple(map(operator.index, each))
    except TypeError:
        raise Error(f"{what} must be an integer or a tuple of them, not {given!r}") from None
    if not all(0 <= number < 2**63 for number in numbers):
        raise Error(f"{what} cannot be {given!r}: it counts from 0 to 2**63 - 1")
    return numbers


def layout(shape: ShapeLike, dtype: DTypeLike) -> tuple[Shape, DType, int]:
    """The shape, dtype and size in bytes of an array on a device. As in NumPy, the shape of a
    dtype such as `("f4", 4)` joins the array's."""
    element = np.dtype(dtype).newbyteorder("=")
    full = counts("a shape", shape) + element.shape
    element_of(element.base, False)
    size = math.prod(full) * element.base.itemsize
    if size >= 2**63:
        raise Error(f"an array of shape {full} is larger than any memory", ErrorCode.out_of_memory)
    return full, element.base, size


def describe(dtype: DType) -> str:
    """A short name for messages and reprs."""
    kind = type_of(dtype)
    return kind.name if dtype.names and kind.scalar else str(dtype)
