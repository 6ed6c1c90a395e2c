"""Python's numbers, tuples and dicts as elements of a dtype, where they fit it."""

from __future__ import annotations

import math
import numbers
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._dtypes import Array, DType, fields_of


class Misfit(ValueError):
    """Its message completes "... was given": the value, and what is wrong with it."""


def show(value: object) -> str:
    if isinstance(value, np.ndarray) and value.ndim > 0:
        return f"a NumPy array of {value.dtype} with shape {value.shape}"
    if isinstance(value, int) and value.bit_length() > 128:
        return f"an integer of {value.bit_length()} bits"
    if isinstance(value, numbers.Number):
        return str(value)
    return "None" if value is None else f"the {type(value).__name__} {reprlib.repr(value)}"


def number_for(value: Any, dtype: DType) -> Any:
    """An integer type takes only what it holds exactly. A floating type rounds, but not to
    infinity."""
    if isinstance(value, (np.ndarray, np.generic)) and value.ndim == 0:
        value = value.item()
    if isinstance(value, np.longdouble):  # It has no Python type to be an item of.
        value = int(value) if value.is_integer() else float(value)
    if not isinstance(value, numbers.Complex if dtype.kind == "c" else numbers.Real):
        raise Misfit(f"{show(value)}, which is not a real number")
    number: Any = value
    if dtype.kind in "fc":
        largest = np.finfo(dtype).max
        # From half a step beyond the largest number, rounding gives infinity.
        limit = int(largest) + int(largest - np.nextafter(largest, largest.dtype.type(0))) // 2
        if any(limit <= abs(part) < math.inf for part in (number.real, number.imag)):
            raise Misfit(f"{show(value)}, which is too large for {dtype}")
        return complex(number) if dtype.kind == "c" else float(number)
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    if not low <= number <= high:
        raise Misfit(f"{show(value)}, which does not fit {dtype}, from {low} to {high}")
    if number != int(number):
        raise Misfit(f"{show(value)}, which is not a whole number, as {dtype} needs")
    return int(number)


def store(value: Any, to: Array) -> None:
    """Writes a value of the shape of `to` there."""
    if isinstance(value, (np.ndarray, np.generic)) and value.dtype == to.dtype:
        if value.shape == to.shape:
            to[...] = value
            return
    elif to.ndim == 0 and to.dtype.kind in "biufc":
        to[...] = number_for(value, to.dtype)
        return
    elif to.ndim == 0 and to.dtype.kind == "V":
        store_record(value, to)
        return
    if to.ndim == 0:
        raise Misfit(f"{show(value)}, where one {to.dtype} belongs")
    for index, item in enumerate(items(value, len(to))):
        store(item, to[index, ...])


def items(value: Any, count: int) -> Any:
    if isinstance(value, (complex, np.complexfloating)):
        value = (value.real, value.imag)
    elif isinstance(value, np.void):
        value = value.item()
    several = isinstance(value, Sequence) or (isinstance(value, np.ndarray) and value.ndim > 0)
    if not several or isinstance(value, str) or len(value) != count:
        raise Misfit(f"{show(value)}, where {count} values belong")
    return value


def store_record(value: Any, to: Array) -> None:
    names = to.dtype.names
    if names is None:
        to.reshape(1).view("u1")[:] = packed(value, np.dtype("u1"), (to.itemsize,))
        return
    if isinstance(value, Mapping):
        if set(value) != set(names):
            raise Misfit(f"a dict of {list(value)}, where the fields are {list(names)}")
        value = [value[name] for name in names]
    for name, item in zip(names, items(value, len(names)), strict=True):
        try:
            store(item, to[name])
        except Misfit as misfit:
            raise Misfit(f"{misfit}, for the field '{name}'") from None


def packed(value: object, dtype: DType, shape: tuple[int, ...] = ()) -> Array:
    """A new array of that value, with zeros in any padding."""
    array = np.zeros(shape, dtype)
    store(value, array)
    return array


def spread(number: object, dtype: DType) -> Array:
    """One element with a number in every field."""
    array = np.zeros((), dtype)
    for name, field, _ in fields_of(dtype):
        array[name] = spread(number, field.base)
    if dtype.kind in "biufc":
        array[...] = number_for(number, dtype)
    elif dtype.names is None:
        array.reshape(1).view("u1")[:] = number_for(number, np.dtype("u1"))
    return array
