"""The parts of a buffer that indices select."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ._dtypes import Array, Shape
from ._errors import Error


class Region(NamedTuple):
    """Elements of a buffer. The offset and the strides count bytes."""

    shape: Shape
    strides: Shape
    offset: int
    itemsize: int

    @property
    def is_contiguous(self) -> bool:
        return len(merged_axes([self])) == 1


def each_axis(key: Any, shape: Shape) -> tuple[Any, ...]:
    keys = key if isinstance(key, tuple) else (key,)
    dots = next((at for at, part in enumerate(keys) if part is Ellipsis), len(keys))
    before, after = keys[:dots], keys[dots + 1 :]
    if len(before) + len(after) > len(shape):
        raise IndexError(f"too many indices for a buffer of shape {shape}")
    return (*before, *[slice(None)] * (len(shape) - len(before) - len(after)), *after)


def select(key: Any, shape: Shape, itemsize: int) -> Region:
    """What NumPy selects with these integers and slices."""
    offset, lengths, strides = 0, [], []
    for axis, part in enumerate(each_axis(key, shape)):
        length, stride = shape[axis], math.prod(shape[axis + 1 :]) * itemsize
        if isinstance(part, slice):
            chosen = range(length)[part]
            if chosen.step < 0:
                raise Error("a buffer cannot be sliced backwards; read it, and slice the array")
            offset += chosen.start * stride
            lengths.append(len(chosen))
            strides.append(chosen.step * stride)
        elif isinstance(part, bool) or not hasattr(part, "__index__") or np.ndim(part):
            raise Error(f"a buffer is indexed by integers and slices, not {type(part).__name__}")
        elif -length <= (index := operator.index(part)) < length:
            offset += index % length * stride
        else:
            raise IndexError(f"index {index} is outside axis {axis} of a buffer of shape {shape}")
    return Region(tuple(lengths), tuple(strides), 0 if 0 in lengths else offset, itemsize)


def merged_axes(regions: list[Region]) -> list[tuple[int, list[int]]]:
    """The fewest axes that walk the bytes of regions of one shape, innermost first: each one's
    length, and its stride in each region."""
    shape = regions[0].shape
    if 0 in shape:
        return [(0, [1] * len(regions))]
    axes = [(regions[0].itemsize, [1] * len(regions))]
    for axis in reversed(range(len(shape))):
        strides = [region.strides[axis] for region in regions]
        length, inner = axes[-1]
        if strides == [length * stride for stride in inner]:
            axes[-1] = (length * shape[axis], inner)
        elif shape[axis] > 1:
            axes.append((shape[axis], strides))
    return axes


def boxes(*regions: Region) -> Iterator[tuple[Shape, ...]]:
    """Splits regions of one shape into rectangles or boxes of bytes, in C order. Gives the size of
    each, then for each region its offset and its two pitches."""
    axes = merged_axes(list(regions))
    stacks = len(axes) > 2 and all(
        pitch % row == 0 and pitch >= row * axes[1][0]
        for row, pitch in zip(axes[1][1], axes[2][1], strict=True)
    )
    inner, outer = axes[: 2 + stacks], axes[2 + stacks :][::-1]
    inner += [(1, [0] * len(regions))] * (3 - len(inner))
    for index in itertools.product(*(range(length) for length, _ in outer)):
        places = []
        for which, region in enumerate(regions):
            skipped = sum(at * axis[1][which] for at, axis in zip(index, outer, strict=True))
            places.append((region.offset + skipped, inner[1][1][which], inner[2][1][which]))
        yield tuple(length for length, _ in inner), *places


def pieces(region: Region, array: Array) -> Iterator[tuple[Shape, Shape, Array]]:
    """The place and size of each box of a region, with its bytes of a contiguous array."""
    data = array.reshape(-1).view("u1")
    for number, (size, place) in enumerate(boxes(region)):
        yield place, size, data[number * math.prod(size) :][: math.prod(size)]
