"""Kiln's log, and traces."""

from __future__ import annotations

import atexit
import contextlib
import sys
from collections.abc import Callable, Iterator

from . import _native
from ._errors import Error, choose
from ._source import Folder, encoded, path_bytes

LEVELS = ("error", "warning", "info", "debug")

_callback: Callable[[str, str], object] | None = None


def set_log_level(level: str) -> None:
    """Drops messages that are more detailed than "off", "error", "warning", "info" or "debug".
    Default: $KILN_LOG, else "warning"."""
    _native.set_log_level(choose("a log level", level, ("off", *LEVELS)) - 1)


def set_log_callback(callback: Callable[[str, str], object] | None) -> None:
    """Sends messages to `callback(level, message)` instead of standard error; None undoes that.
    It is called once Kiln has left its locks, usually on the main thread, so it may use Kiln."""
    global _callback
    if not (callback is None or callable(callback)):
        raise Error(f"a log callback is a function or None, not a {type(callback).__name__}")
    _callback = _callback or callback
    _native.redirect_log(callback is not None)  # Also delivers what the old one has yet to get.
    _callback = callback


atexit.register(set_log_callback, None)


def deliver(level: int, message: str) -> None:
    try:
        if _callback is not None:
            _callback(LEVELS[level], message)
    except Exception as error:  # It would surface in whatever the main thread is doing.
        sys.excepthook(type(error), error, error.__traceback__)


def write_log(level: str, message: str) -> None:
    """Logs a message of a library that is built on Kiln, as Kiln logs its own."""
    _native.write_log(choose("a message's level", level, LEVELS), encoded(message))


def start_trace(file: Folder) -> None:
    """Starts a trace of builds, transfers and kernels for Perfetto, as KILN_TRACE=FILE does."""
    _native.start_trace(path_bytes(file))


def stop_trace() -> None:
    """Waits for the traced work and completes the file. Happens by itself at exit."""
    _native.stop_trace()


@contextlib.contextmanager
def trace(file: Folder) -> Iterator[None]:
    """`start_trace` and `stop_trace` round a `with` block."""
    start_trace(file)
    try:
        yield
    finally:
        stop_trace()
