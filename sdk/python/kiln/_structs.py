"""The dtype of a kernel's struct, and how another dtype differs from it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ._dtypes import DType, Type, fields_of, vector

if TYPE_CHECKING:
    from ._native import _Field


def struct_dtype(size: int, fields: list[_Field]) -> DType:
    """From `Kernel::fields`. A vector is an array of its lanes, and a union is plain bytes."""
    layout: Any = {"names": [], "formats": [], "offsets": [], "itemsize": size}
    for at, (name, kind, offset, count, depth) in enumerate(fields):
        if depth != fields[0][4] or count == 0:
            continue
        held = Type(*kind)
        inner = list(itertools.takewhile(lambda field: field[4] > fields[0][4], fields[at + 1 :]))
        shape = (count,) if count > 1 else ()
        if held.scalar == 0:
            element = struct_dtype(held.size, inner) if inner else np.dtype(f"V{held.size}")
        elif shape and held.size > held.lanes * held.scalar_dtype.itemsize:
            element = vector(held.scalar_dtype, 3)
        else:
            element = held.scalar_dtype
            shape += (held.lanes,) if held.lanes > 1 else ()
        member = (name or f"at {offset}", np.dtype((element, shape)), 0)
        is_anonymous = inner and not name and not shape
        for label, dtype, start in fields_of(element) if is_anonymous else [member]:
            taken = label in layout["names"]
            layout["names"].append(f"{label} at {offset + start}" if taken else label)
            layout["formats"].append(dtype)
            layout["offsets"].append(offset + start)
    return np.dtype(layout)


class Member(NamedTuple):
    path: str
    start: int
    dtype: DType

    @property
    def end(self) -> int:
        return self.start + self.dtype.itemsize

    @property
    def is_leaf(self) -> bool:
        return self.dtype.base.names is None

    @property
    def scalar(self) -> str:
        base = self.dtype.base
        return f"f{base.itemsize // 2}" if base.kind == "c" else base.str[1:]

    def __str__(self) -> str:
        lengths = "".join(f"[{length}]" for length in self.dtype.shape)
        what = f"{self.dtype.base}{lengths}" if self.is_leaf else "a struct"
        name = f"'{self.path}' as " if self.path else ""
        return f"{name}{what} at byte {self.start}"


def members(dtype: DType, path: str = "", start: int = 0) -> Iterator[Member]:
    """Everything in a dtype, each struct before its own members."""
    yield Member(path, start, dtype)
    if dtype.shape and dtype.base.names:
        for index in range(math.prod(dtype.shape)):
            yield from members(dtype.base, f"{path}[{index}]", start + index * dtype.base.itemsize)
    for name, field, offset in fields_of(dtype):
        yield from members(field, f"{path}.{name}" if path else name, start + offset)


def holds(given: Member, wanted: Member) -> bool:
    """Whether numbers of the wanted kind lie in step with the given ones."""
    width = int(wanted.scalar[1:])
    if given.scalar[0] in "bS":
        return width == 1
    return given.scalar == wanted.scalar and (wanted.start - given.start) % width == 0


def difference(given: DType, wanted: DType) -> str | None:
    """The first field of `wanted` that `given` does not hold in the same place.

    Names may differ, but a name that both have must be that of the same field. Numbers may be
    grouped otherwise, and anything may lie in padding or in a union.
    """
    by_path = {member.path: member for member in members(given)}
    leaves = sorted(
        (member for member in by_path.values() if member.is_leaf), key=lambda m: m.start
    )
    next_leaf = 0
    for field in sorted(members(wanted), key=lambda member: member.start):
        namesake = by_path.get(field.path)
        if namesake is not None and namesake.start != field.start:
            return f"the kernel has {field}, and the dtype has {namesake}"
        reached = field.start if field.is_leaf and field.dtype.base.kind != "V" else field.end
        while reached < field.end:
            while next_leaf < len(leaves) and leaves[next_leaf].end <= reached:
                next_leaf += 1
            if next_leaf == len(leaves) or leaves[next_leaf].start > reached:
                return f"the kernel has {field}, and the dtype has nothing at byte {reached}"
            if not holds(leaves[next_leaf], field):
                return f"the kernel has {field}, and the dtype has {leaves[next_leaf]}"
            reached = leaves[next_leaf].end
    if given.itemsize != wanted.itemsize:
        return (
            f"the kernel's elements have {wanted.itemsize} bytes, and the dtype's {given.itemsize}"
        )
    return None
