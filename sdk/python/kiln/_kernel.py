"""One kernel of a program."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from . import _native
from ._errors import Error, ErrorCode, choose
from ._parameter import Parameter

if TYPE_CHECKING:
    from ._device import Device
    from ._queue import Queue
    from ._range import RangeLike

QUALIFIERS = ("constant", "const", "volatile", "restrict")


@_native.adopt
class Kernel(_native.Kernel):
    """A kernel, from `program["name"]`. Calling it enqueues a launch and does not wait:

        kernel(range, *arguments, group=None, queue=None, **named)

    The range is `n`, `(x, y)`, `(x, y, z)`, `at_least(...)` or a `Range`. Arguments go by position
    or by name, and a parameter's name comes before `group` and `queue`. A wrong one raises `Error`.

        a number       a Python or NumPy number that fits it; a floating type rounds
        a vector       a tuple, list or array of its lanes, or a complex number
        a struct       an element of a structured array, a tuple, a dict, or bytes
        a pointer      a `Buffer` of its type, another library's array on the device, or None
        `__local`      `kiln.local(count, dtype)`

    name, id: IDs run from 0 in the byte order of the names, on every backend.
    parameters: a `Parameter` for each.
    max_group_size: the most work-items that one group may have.
    required_group_size: the size that the source fixes, or None.
    local_memory: the bytes that the kernel declares.
    """

    name: str
    id: int
    parameters: tuple[Parameter, ...]
    max_group_size: int
    required_group_size: tuple[int, ...] | None
    local_memory: int

    def _set_up(self, queue: Queue) -> Kernel:
        facts = _native.kernel_facts(self)
        self.name, self.id, parameters, self.max_group_size, required, self.local_memory = facts
        self.parameters = tuple(Parameter(*parameter) for parameter in parameters)
        self.required_group_size = tuple(required) if required else None
        self._queue = queue
        # For each parameter, the kinds of element that it is known to take.
        self._approved: tuple[list[object], ...] = tuple([] for _ in parameters)
        names = tuple(sys.intern(parameter.name) for parameter in self.parameters)
        self._kept = (queue, names, self._approved)
        return self

    if TYPE_CHECKING:

        def __call__(self, range: RangeLike, /, *arguments: Any, **named: Any) -> None: ...

    @property
    def device(self) -> Device:
        """The device that it was built for."""
        return self._queue.device

    def parameter(self, which: int | str) -> Parameter:
        """A parameter, by its name or position."""
        return self.parameters[self._position(which)]

    def code(self) -> str | bytes:
        """PTX or SPIR-V disassembly as text, or the OpenCL driver's binary."""
        code = _native.kernel_code(self)
        return code if b"\0" in code.rstrip(b"\0") else code.rstrip(b"\0").decode(errors="replace")

    def declared_type(self, parameter: int | str) -> str:
        """A parameter's type as the source names it. This and the next three need OpenCL C that was
        built with the option -cl-kernel-arg-info."""
        return _native.declared_type(self, self._position(parameter))

    def has_qualifier(self, parameter: int | str, qualifier: str) -> bool:
        """Whether a pointer is declared "constant", "const", "volatile" or "restrict"."""
        which = choose("a qualifier", qualifier, QUALIFIERS)
        return _native.has_qualifier(self, self._position(parameter), which)

    def attributes(self) -> str:
        """Such as "reqd_work_group_size(8,8,1)"."""
        return _native.kernel_attributes(self)

    def private_memory(self) -> int:
        """Bytes of each work-item's variables that stay in memory."""
        return _native.private_memory(self)

    def _position(self, which: int | str) -> int:
        for index, parameter in enumerate(self.parameters):
            if which in (index, parameter.name):
                return index
        raise Error(f"{self._signature()} has no parameter {which!r}", ErrorCode.not_found)

    def _signature(self) -> str:
        return f"{self.name}({', '.join(map(str, self.parameters))})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Kernel) and hash(self) == hash(other)

    def __hash__(self) -> int:
        return _native.kernel_identity(self)

    def __repr__(self) -> str:
        return f"<kiln.Kernel {self._signature()} on {self.device.selector}>"
