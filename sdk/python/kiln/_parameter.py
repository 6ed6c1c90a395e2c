"""What a kernel says of a parameter."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ._dtypes import DType, Type
from ._structs import struct_dtype

if TYPE_CHECKING:
    from ._native import _Field, _Type

KINDS = ("value", "buffer", "local", "opaque", "image", "sampler")


class Parameter:
    """One parameter of a kernel.

    name: empty where the language hides it.
    type_name: with typedefs resolved and no qualifiers, such as "float*".
    kind: "value", "buffer", "local", "image", "sampler", or "opaque" where only a size is known.
    dtype: of the value, or of what a pointer points to; None if it is unknown. A struct has its
        fields at the kernel's offsets. A vector is an array of lanes and any padding.
    """

    __slots__ = ("_type", "dtype", "kind", "name", "type_name")

    def __init__(
        self, name: str, type_name: str, kind: int, held: _Type, fields: list[_Field]
    ) -> None:
        self.name = name
        self.type_name = type_name
        self.kind = KINDS[kind]
        self._type = Type(*held)
        if fields and not self._type.size:
            self._type = Type(size=fields[-1][2])  # The last one marks the struct's end.
        self.dtype: DType | None = None
        if self._type.scalar:
            lane = self._type.scalar_dtype
            lanes = self._type.size // lane.itemsize
            self.dtype = np.dtype((lane, (lanes,))) if lanes > 1 else lane
        elif 0 < (size := self._type.size) < 2**31:  # NumPy has no larger elements.
            self.dtype = struct_dtype(size, fields) if fields else np.dtype(f"V{size}")

    def __str__(self) -> str:
        return f"{'__local ' if self.kind == 'local' else ''}{self.type_name} {self.name}".strip()

    def __repr__(self) -> str:
        return f"<kiln.Parameter {self}>"
