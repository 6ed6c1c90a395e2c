"""Checks and converts the arguments of a launch.

The native module makes the usual launch by itself. It comes here for a refusal, a rarer kind of
argument, and the first time that a parameter is given a kind of element.
"""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _native
from ._buffer import Buffer
from ._dtypes import DType, Element, Type, describe, type_of
from ._errors import Error
from ._kernel import Kernel
from ._parameter import Parameter
from ._queue import Queue
from ._range import LocalMemory, Range
from ._structs import difference, struct_dtype
from ._values import Misfit, packed, show

REMEDIES = {
    "value": "a number, or a tuple for a vector or a struct",
    "opaque": "a number or a kiln.Buffer",
    "buffer": "a kiln.Buffer, or None for a null pointer",
    "local": "kiln.local(count, dtype)",
    "image": "a kiln.Image",
    "sampler": "a kiln.Sampler",
}
REINTERPRET = 'or its .view("V1") if the bits are meant to be reinterpreted'


def launch(queue: Any, kernel: object, positional: list[Any], named: dict[str, Any]) -> None:
    """All that `Kernel.__call__` and `Queue.launch` were given."""
    if not isinstance(kernel, Kernel):
        raise Error(f"launch takes a kernel first, such as program['name'], not {show(kernel)}")
    if not positional:
        raise Error(f"cannot launch '{kernel.name}': give the range first, then the arguments")
    size, *arguments = positional
    rest = kernel.parameters[len(arguments) :]
    given = {at: named.pop(rest[at].name) for at in range(len(rest)) if rest[at].name in named}
    group = named.pop("group", None)
    if queue is None and (queue := named.pop("queue", None)) is None:
        queue = kernel._queue
    if not isinstance(queue, Queue):
        raise Error(f"cannot launch '{kernel.name}': queue= takes a kiln.Queue, not {show(queue)}")
    if named or len(arguments) + len(given) != len(kernel.parameters):
        missing = [parameter for at, parameter in enumerate(rest) if at not in given]
        raise count_error(kernel, len(arguments) + len(given), missing, list(named))
    arguments += given.values()

    try:
        work = size if isinstance(size, Range) else Range(size)
        work = work if group is None else work.replace(group=group)
    except Error as error:
        raise Error(f"cannot launch '{kernel.name}': {error}") from None
    if any(map(is_shared, kernel.parameters, arguments)):
        from . import _dlpack

        _dlpack.launch(queue, kernel, work, tuple(arguments))
    else:
        enqueue(queue, kernel, work, arguments)


def enqueue(queue: Queue, kernel: Kernel, work: Range, arguments: Sequence[object]) -> None:
    """Launches with an argument for each parameter, and with no regard for other libraries."""
    prepared = [prepare(kernel, index, value) for index, value in enumerate(arguments)]
    _native.launch(queue, kernel, work, prepared)
    queue._note(arguments)


def count_error(kernel: Kernel, count: int, missing: list[Parameter], unknown: list[str]) -> Error:
    parameters = kernel.parameters
    listed = ", ".join(map(str, parameters))
    if unknown and any(parameter.name == unknown[0] for parameter in parameters):
        cause = f"'{unknown[0]}' was given both by position and by name"
    elif unknown:
        cause = f"it has no parameter named '{unknown[0]}'; it takes ({listed})"
    else:
        takes = f"{len(parameters)} argument{'' if len(parameters) == 1 else 's'}"
        cause = f"after the range it takes {takes} ({listed}) and was given {count}"
        cause += f"; the first one missing is {missing[0]}" if missing else ""
    return Error(f"cannot launch '{kernel.name}': {cause}")


def is_foreign(value: object) -> bool:
    return hasattr(value, "__dlpack__") and not isinstance(value, (Buffer, np.ndarray))


def is_shared(parameter: Parameter, value: object) -> bool:
    if isinstance(value, Buffer):
        return value._allocation.shared
    return parameter.kind in ("buffer", "opaque") and is_foreign(value)


def prepare(kernel: Kernel, index: int, value: object) -> _native.Argument:
    parameter = kernel.parameters[index]
    try:
        return convert(parameter, value, kernel._approved[index])
    except Misfit as misfit:
        raise Error(
            f"cannot launch '{kernel.name}': parameter {index} ({parameter}) was given {misfit}"
        ) from None


def convert(parameter: Parameter, value: Any, approved: list[object]) -> _native.Argument:
    kind = parameter.kind
    if isinstance(value, Buffer):
        if kind == "buffer" and not is_approved(approved, value._element):
            check_elements(value._element, parameter)
        if kind in ("buffer", "opaque"):
            approve(approved, value._element)
            return _native.buffer_argument(value)
    elif value is None:
        if kind in ("buffer", "opaque"):
            return _native.buffer_argument(None)
    elif isinstance(prepared := getattr(value, "_argument", None), _native.Argument):
        if kind != "buffer" and isinstance(value, LocalMemory) == (kind == "local"):
            return prepared
    elif kind in ("value", "opaque"):
        return convert_value(parameter, value, approved)
    elif kind == "buffer" and isinstance(value, np.ndarray):
        raise Misfit(f"{show(value)}, which is on the host; pass device.upload(array)")
    elif kind == "buffer" and is_foreign(value):
        raise Misfit("another library's array; here, pass device.from_dlpack(array)")
    what = repr(value) if type(value).__module__.startswith("kiln") else show(value)
    raise Misfit(f"{what}; pass {REMEDIES[kind]}")


def is_approved(approved: list[object], element: object) -> bool:
    return id(element) in map(id, approved)


def approve(approved: list[object], element: object) -> None:
    """Lets the native launch take this element, or a record of this very dtype, from now on."""
    if not is_approved(approved, element):
        approved[:] = [*approved[-15:], element]


def check_elements(element: Element, parameter: Parameter) -> None:
    given, wanted = element.type, parameter._type
    if not given.size or not wanted.size:
        return
    what = f"a buffer of {describe(element.dtype)}"
    if given.scalar and wanted.scalar:
        lane = wanted.scalar_dtype
        if given.scalar != wanted.scalar:
            raise Misfit(f"{what}; pass a buffer of {lane}, {REINTERPRET}")
        if given.lanes > 1 and wanted.lanes > 1 and given.size != wanted.size:
            raise Misfit(f"{what} with {given.size} bytes to an element, not {wanted.size}")
        is_padded = wanted.lanes == 3 and wanted.size == 4 * lane.itemsize
        if is_padded and element.in_threes and given.lanes == 1:
            raise Misfit(
                f"{what} whose shape ends in 3, but a {wanted.name} takes the room of 4; make that "
                f"axis 4 long, or use the dtype kiln.vector('{lane}', 3)"
            )
    elif wanted.lanes == 1:
        raise Misfit(f"{what}; pass a buffer of {wanted.scalar_dtype}, {REINTERPRET}")
    elif given.lanes == 1:
        raise Misfit(f"{what}; pass one of a structured dtype, {REINTERPRET}")
    else:
        check_fields(element.dtype, parameter, "a buffer")


def check_fields(dtype: DType, parameter: Parameter, what: str) -> None:
    wanted, held = parameter.dtype, parameter._type
    if wanted is None:
        return
    remedy = "; the parameter's .dtype is the one that fits" if wanted.names else ""
    if held.scalar:
        wanted = struct_dtype(held.size, [(held.name, held, 0, 1, 0)])
    if cause := difference(dtype, wanted):
        raise Misfit(f"{what} of another layout: {cause}{remedy}")


def convert_value(parameter: Parameter, value: Any, approved: list[object]) -> _native.Argument:
    wanted, dtype = parameter._type, parameter.dtype
    if isinstance(value, (bytes, bytearray, memoryview)):
        return _native.value_argument(bytes(value), Type())
    from_numpy = isinstance(value, (np.ndarray, np.generic)) and not value.dtype.hasobject
    if from_numpy and value.dtype.kind == "V" and wanted.lanes != 1:
        if value.size != 1:
            raise Misfit(f"{show(value)}; pass one element")
        if (native := value.dtype.newbyteorder("=")) != value.dtype:
            value = np.asarray(value).astype(native)
        if value.dtype.names and not is_approved(approved, value.dtype):
            check_fields(value.dtype, parameter, "a value")
            approve(approved, value.dtype)
        return _native.value_argument(value.tobytes(), Type())
    if dtype is None or (not wanted.scalar and dtype.names is None):
        if not from_numpy:
            raise Misfit(f"{show(value)}, and its layout is unknown; pass a NumPy value, or bytes")
        value = np.asarray(value, value.dtype.newbyteorder("="))
        return _native.value_argument(value.tobytes(), Type())
    if parameter.kind == "opaque" and dtype.kind in "iu" and isinstance(value, numbers.Real):
        # The code shows only a width, so the number's own sign picks the type.
        dtype = np.dtype(f"{'i' if value < 0 else 'u'}{dtype.itemsize}")
        wanted = type_of(dtype)
    lanes = (wanted.lanes,) if wanted.lanes > 1 else ()
    if lanes and from_numpy and value.shape == dtype.shape:
        value = value[: wanted.lanes]
    data = packed(value, dtype.base, lanes).tobytes()
    return _native.value_argument(data.ljust(wanted.size, b"\0"), wanted)
