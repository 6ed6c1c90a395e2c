"""Reductions, scans, sorts and compaction. Each takes a buffer's elements in C order."""

from __future__ import annotations

from typing import Any, NamedTuple

from . import _native
from ._buffer import Buffer, check_buffer
from ._errors import Error, ErrorCode
from ._queue import Queue
from ._sharing import in_order
from ._values import show


class Operator(NamedTuple):
    """How `reduce` and the scans combine values, in OpenCL C. `T` is the output's type.

    expression: of `a` and `b`, where `a` stands for the earlier elements. It must be associative.
    initial: a value that counts once, first. An exclusive scan and an empty reduction need one.
    definitions: functions and macros for those two; for structs, also the typedef of `T`.
    """

    expression: str
    initial: str = ""
    definitions: str = ""


def library() -> Any:
    if _native.algorithms is None:
        raise Error(
            "this package was built without the parallel algorithms; build Kiln with "
            "-DKILN_SAMPLES=ON, or install kiln-libraries, and then build the package again",
            ErrorCode.unavailable,
        )
    return _native.algorithms


def enqueue(name: str, queue: Queue | None, *arguments: Any) -> None:
    buffers = [value for value in arguments if isinstance(value, Buffer)]
    queue = buffers[0].device.queue() if queue is None else queue
    if not isinstance(queue, Queue):
        raise Error(f"{name}'s queue= takes a kiln.Queue, not {show(queue)}")
    with in_order(queue, *buffers):
        getattr(library(), name)(queue, *arguments)


def written(buffer: Buffer) -> Buffer:
    check_buffer(buffer, "write results to")
    buffer._allocation.check_writable()
    return buffer


def check_text(what: str, *parts: object) -> None:
    for part in parts:
        if not isinstance(part, str):
            raise Error(f"{what} is OpenCL C text, not {show(part)}")


def combine(
    name: str, values: Buffer, out: Buffer, op: str | Operator, queue: Queue | None
) -> None:
    parts = op if isinstance(op, Operator) else Operator(op)
    check_text("an operator", *parts)
    enqueue(name, queue, values, written(out), library().operators.get(op, parts))


def reduce(
    values: Buffer,
    op: str | Operator = "sum",
    *,
    out: Buffer | None = None,
    queue: Queue | None = None,
) -> Any:
    """Combines the elements with "sum", "min", "max", an expression such as "a ^ b", or an
    `Operator`. Waits and returns the number. With `out`, it only queues the work, which writes the
    first element there, in that buffer's type; it then returns `out`."""
    check_buffer(values, "reduce")
    result = values.device.allocate((), values.dtype) if out is None else out
    combine("reduce", values, result, op, queue)
    return result.read()[()] if out is None else out


def scan(
    name: str, values: Buffer, op: str | Operator, out: Buffer | None, queue: Queue | None
) -> Buffer:
    check_buffer(values, "scan")
    out = values.device.allocate(values.shape, values.dtype) if out is None else out
    combine(name, values, out, op, queue)
    return out


def inclusive_scan(
    values: Buffer,
    op: str | Operator = "sum",
    *,
    out: Buffer | None = None,
    queue: Queue | None = None,
) -> Buffer:
    """Queues `out[i] = values[0] + ... + values[i]`, with an operator as for `reduce`. Returns
    `out`, which may be `values` itself or of another type, or else a new buffer."""
    return scan("inclusive_scan", values, op, out, queue)


def exclusive_scan(
    values: Buffer,
    op: str | Operator = "sum",
    *,
    out: Buffer | None = None,
    queue: Queue | None = None,
) -> Buffer:
    """As `inclusive_scan`, for `out[i] = initial + values[0] + ... + values[i - 1]`."""
    return scan("exclusive_scan", values, op, out, queue)


def sort(keys: Buffer, values: Buffer | None = None, *, queue: Queue | None = None) -> None:
    """Queues a stable sort of numbers in place, lowest first and NaN last. Each of `values`, which
    may have any dtype, moves with its key."""
    check_buffer(keys, "sort")
    enqueue("sort", queue, written(keys), None if values is None else written(values))


def compact(
    values: Buffer,
    keep: str | Buffer = "x != 0",
    *,
    definitions: str = "",
    out: Buffer | None = None,
    count: Buffer | None = None,
    queue: Queue | None = None,
) -> Buffer:
    """The elements that pass a test, in order. `keep` is OpenCL C, of the element `x` and its
    position `i`, or a buffer of flags.

    Waits, and returns the part of `out`, or of a new buffer, that it has filled. With `count`, a
    buffer of uint32, it only queues the work, which writes their number there; it then returns all
    of that buffer."""
    check_buffer(values, "compact")
    check_text("a test", "" if isinstance(keep, Buffer) else keep, definitions)
    kept = values.device.allocate(values.size, values.dtype) if out is None else written(out)
    counter = values.device.allocate(1, "u4") if count is None else written(count)
    if counter.dtype != "u4":
        raise Error(f"compact's count= takes a buffer of uint32, not of {counter.dtype}")
    enqueue("compact", queue, values, kept, counter, keep, definitions)
    return kept.reshape(-1)[: counter.read()[0]] if count is None else kept
