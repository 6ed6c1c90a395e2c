"""A compiled program."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING

from . import _native
from ._buffer import Buffer
from ._dtypes import Type, layout
from ._errors import Error, ErrorCode
from ._kernel import Kernel
from ._sharing import Allocation

if TYPE_CHECKING:
    from ._device import Device
    from ._dtypes import DTypeLike


@_native.adopt
class Program(_native.Program):
    """A program on one device, from `Device.build`.

    `program["name"]` and `program[id]` give a `Kernel`, and iterating gives each in order of ID.
    """

    @functools.cached_property
    def _kernels(self) -> dict[str | int, Kernel]:
        return {}

    @functools.cached_property
    def _facts(self) -> tuple[str, str, str, str, list[str], int, list[str]]:
        return _native.program_facts(self)

    def __getitem__(self, key: str | int) -> Kernel:
        try:
            return self._kernels[key]
        except KeyError:
            pass
        if isinstance(key, str):
            found = _native.kernel_named(self, key)
        elif 0 <= (number := operator.index(key)) < 2**63:
            found = _native.kernel_numbered(self, number)
        else:
            raise Error(f"'{self.name}' has no kernel with ID {key}", ErrorCode.not_found)
        found._set_up(self.device.queue())
        return self._kernels.setdefault(key, self._kernels.setdefault(found.id, found))

    def kernel(self, key: str | int) -> Kernel:
        """The same as `program[key]`. The error for a missing kernel lists those that there are."""
        return self[key]

    def __len__(self) -> int:
        return self._facts[5]

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Kernel]:
        return (self[number] for number in range(len(self)))

    def __contains__(self, key: object) -> bool:
        return any(key in (kernel, kernel.name, kernel.id) for kernel in self)

    @property
    def kernels(self) -> list[Kernel]:
        """Every kernel, in order of ID."""
        return list(self)

    @functools.cached_property
    def device(self) -> Device:
        """The device that it is loaded on."""
        return _native.program_device(self)._unique()

    @property
    def name(self) -> str:
        """Its name in bundles, traces and explanations."""
        return self._facts[0]

    @property
    def origin(self) -> str:
        """Where the build found it: "compiled", "disk", "memory" or "bundle"."""
        return self._facts[1]

    @property
    def checks(self) -> str:
        """What its kernels test as they run: "none", "bounds" or "all"."""
        return self._facts[2]

    @property
    def log(self) -> str:
        """The compiler's warnings, after a cache hit too."""
        return self._facts[3]

    @property
    def explanation(self) -> list[str]:
        """Why the build missed the caches: each difference from the last program of this name."""
        return list(self._facts[4])

    @property
    def variable_names(self) -> list[str]:
        """Its `__device__` and `__constant__` variables, or OpenCL C's program-scope ones."""
        return list(self._facts[6])

    def variable(self, name: str, dtype: DTypeLike = None) -> Buffer:
        """The memory of a variable, as a buffer of its elements. A struct needs its `dtype`."""
        raw = _native.variable(self, name)
        _, nbytes, kind = _native.buffer_facts(raw)
        held = Type(*kind)
        if held.scalar:
            lanes = held.size // held.scalar_dtype.itemsize
            own: DTypeLike = (held.scalar_dtype, (lanes,) if lanes > 1 else ())
        else:
            own = f"V{held.size or 1}"
        shape, element, _ = layout(nbytes // (held.size or 1), own)
        buffer = Buffer._of(raw, shape, element, Allocation())
        if dtype is None:
            return buffer
        viewed = buffer.reshape(-1).view(dtype)
        if held.scalar and viewed._element.type.scalar not in (0, held.scalar):
            raise Error(f"the variable '{name}' holds {held.name}, not {viewed.dtype}")
        return viewed

    def __repr__(self) -> str:
        names = ", ".join(kernel.name for kernel in self) or "no kernels"
        return f"<kiln.Program '{self.name}' on {self.device.selector}: {names}>"
