"""The work-items of a launch, and their local memory."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

from . import _native
from ._dtypes import Shape, ShapeLike, Type, counts, layout, type_of
from ._errors import Error

if TYPE_CHECKING:
    from ._dtypes import DTypeLike


def extents(what: str, given: ShapeLike) -> Shape:
    numbers = counts(what, given)
    if not 1 <= len(numbers) <= 3:
        raise Error(f"{what} has one, two or three dimensions, not {len(numbers)}: {given!r}")
    return numbers


def padded(numbers: Shape, rest: int) -> Shape:
    return (*numbers, rest, rest)[:3]


@_native.adopt
class Range(_native.Range):
    """The work-items of a launch: `n`, `(x, y)` or `(x, y, z)`, where x is `get_global_id(0)`.

    A launch takes the plain number or tuple too. A `Range` adds:

    group: the work-items in a group, which must divide the range. By default, Kiln chooses.
    offset: added to each global ID, in OpenCL C.
    local_memory: bytes for a CUDA C++ kernel's `extern __shared__` array.
    round_up: see `at_least`.
    """

    __slots__ = ("_settings",)
    _settings: dict[str, Any]

    def __new__(
        cls,
        size: ShapeLike,
        group: ShapeLike | None = None,
        *,
        offset: ShapeLike = 0,
        local_memory: SupportsIndex = 0,
        round_up: bool = False,
    ) -> Range:
        whole = extents("a range", size)
        self = _native.make_range(
            padded(whole, 1),
            len(whole),
            None if group is None else padded(extents("a group", group), 1),
            padded(extents("an offset", offset), 0),
            counts("local memory", local_memory)[0],
            bool(round_up),
        )
        self._settings = dict(
            size=whole, group=group, offset=offset, local_memory=local_memory, round_up=round_up
        )
        return self

    @property
    def size(self) -> Shape:
        """The work-items in each dimension, before any rounding."""
        return tuple(self._settings["size"])

    def replace(self, **settings: Any) -> Range:
        """The same range with other settings, such as `group=64`."""
        return Range(**{**self._settings, **settings})

    def __repr__(self) -> str:
        _, *rest = self._settings.items()
        given = [f", {name}={value}" for name, value in rest if str(value) not in DEFAULTS]
        return f"kiln.Range({self.size}{''.join(given)})"


DEFAULTS = ("None", "0", "False")
RangeLike: TypeAlias = Range | ShapeLike


@functools.lru_cache(maxsize=256, typed=True)
def at_least(*size: Any, group: ShapeLike | None = None) -> Range:
    """A range that Kiln rounds up to whole groups of a fast size, for kernels that check their
    bounds: `at_least(n)`, `at_least(x, y)` or `at_least((x, y))`."""
    return Range(size[0] if len(size) == 1 else size, group, round_up=True)


class LocalMemory:
    """The argument for a `__local` pointer. See `local`."""

    __slots__ = ("_argument", "nbytes")

    def __init__(self, nbytes: int, held: Type) -> None:
        self.nbytes = nbytes
        self._argument = _native.local_argument(nbytes, held)

    def __repr__(self) -> str:
        return f"<kiln.LocalMemory of {self.nbytes} bytes>"


@functools.lru_cache(maxsize=256, typed=True)
def local(count: ShapeLike, dtype: DTypeLike = None) -> LocalMemory:
    """Room for `count` elements in each group's local memory; with no dtype, so many bytes."""
    _, element, nbytes = layout(count, "V1" if dtype is None else dtype)
    return LocalMemory(nbytes, type_of(element))
