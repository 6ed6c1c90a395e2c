"""The exception that Kiln raises."""

import enum
import re


class ErrorCode(enum.StrEnum):
    """The kind of a failure. Each equals its name, as a string."""

    invalid_argument = enum.auto()
    not_found = enum.auto()
    unavailable = enum.auto()
    unsupported = enum.auto()
    build_failed = enum.auto()
    out_of_memory = enum.auto()
    device_lost = enum.auto()
    execution_failed = enum.auto()
    io = enum.auto()
    bad_format = enum.auto()
    internal = enum.auto()


class Error(RuntimeError):
    """A failure in Kiln. The message gives the cause and any remedy, and `code` the kind."""

    __module__ = "kiln"

    def __init__(self, message: str, code: ErrorCode = ErrorCode.invalid_argument) -> None:
        super().__init__(message)
        self.code = code


def from_core(number: int, message: str) -> Error:
    """The error for one of libkiln's, whose remedies are spelt as C++."""
    codes = enumerate(ErrorCode.__members__.values(), start=1)
    code = dict(codes).get(number, ErrorCode.internal)
    if code is ErrorCode.invalid_argument:
        message = re.sub(r"\b(kiln|Device|Queue|Range|Recording)::", r"\1.", message)
    return Error(message, code)


def choose(what: str, name: object, names: tuple[str, ...]) -> int:
    """The position of a name among those of an enumeration."""
    if name not in names:
        raise Error(f"{what} cannot be {name!r}; choose one of {', '.join(map(repr, names))}")
    return names.index(name)
