"""The caches of compiled programs. These may be called while other processes use the folder."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._dtypes import counts
from ._errors import Error, choose
from ._source import Folder, path_bytes

if TYPE_CHECKING:
    from pathlib import Path

MODES = ("on", "readonly", "off")


class CacheOptions(NamedTuple):
    """See `set_cache_options`. The folder is None if the environment names none."""

    folder: Path | None
    mode: str
    max_bytes: int
    shared: bool
    max_wait: float
    memory_programs: int
    memory_bytes: int


class CacheEntry(NamedTuple):
    """A file of the disk cache."""

    file: Path
    key: str
    kind: str  # "program", "plugin-data" or "tuning".
    name: str
    target: str
    bytes: int
    last_used: float  # As `time.time` counts.
    damage: str  # Why a build would not use it; empty if it is sound.


class CacheStats(NamedTuple):
    """A count of entries, of the programs and tuning results among them, and of their bytes."""

    entries: int
    programs: int
    tunings: int
    bytes: int


class CacheVerification(NamedTuple):
    """How many entries were checked, and those that are damaged."""

    checked: int
    damaged: list[CacheEntry]


def path_of(name: bytes) -> Path:
    from pathlib import Path  # Slow to import.

    return Path(os.fsdecode(name))


def entries_of(found: list[tuple[Any, ...]]) -> list[CacheEntry]:
    return [CacheEntry(path_of(file), *rest) for file, *rest in found]


def byte_size(size: int | str) -> int:
    return _native.parse_byte_size(size) if isinstance(size, str) else counts("a size", [size])[0]


def cache_options() -> CacheOptions:
    """The options in force: those of the environment at first use, until `set_cache_options`."""
    folder, *rest = _native.cache_options()
    return CacheOptions(path_of(folder) if folder else None, *rest)


def set_cache_options(
    options: CacheOptions | None = None,
    /,
    *,
    folder: Folder | None = None,
    mode: str | None = None,
    max_bytes: int | str | None = None,
    shared: bool | None = None,
    max_wait: float | None = None,
    memory_programs: int | None = None,
    memory_bytes: int | str | None = None,
) -> None:
    """Changes those options that are given, for later builds on every device. Passing what
    `cache_options` gave puts them all back.

    folder: of the disk cache.
    mode: "on", "readonly", or "off", which leaves the disk alone.
    max_bytes: the bound on the folder, as a number or such as "500M".
    shared: use a folder that other users can write to, which lets them run code in this process.
    max_wait: seconds to wait for another process to compile a program before compiling it too.
    memory_programs, memory_bytes: the bounds on each device's memory cache.
    """
    old = options or cache_options()
    folder = old.folder if folder is None else folder
    wait = old.max_wait if max_wait is None else max_wait
    if not wait >= 0:
        raise Error(f"max_wait cannot be {wait!r}: it is a number of seconds")
    _native.set_cache_options(
        path_bytes(folder or ""),
        choose("the cache's mode", old.mode if mode is None else mode, MODES),
        byte_size(old.max_bytes if max_bytes is None else max_bytes),
        old.shared if shared is None else bool(shared),
        round(1000 * min(wait, 1e9)),
        byte_size(old.memory_programs if memory_programs is None else memory_programs),
        byte_size(old.memory_bytes if memory_bytes is None else memory_bytes),
    )


def list_cache() -> list[CacheEntry]:
    """Reads and checks every entry. The most recently used comes first."""
    return entries_of(_native.list_cache())


def cache_stats() -> CacheStats:
    """What the disk cache holds."""
    return CacheStats(*_native.cache_stats())


def verify_cache(remove_damaged: bool = False) -> CacheVerification:
    """Checks every entry."""
    checked, damaged = _native.verify_cache(remove_damaged)
    return CacheVerification(checked, entries_of(damaged))


def prune_cache(max_bytes: int | str | None = None) -> CacheStats:
    """Removes the least recently used entries, tuning results last, until the rest fit. Returns
    what it removed."""
    return CacheStats(*_native.prune_cache(None if max_bytes is None else byte_size(max_bytes)))


def clear_cache(tuning_too: bool = False) -> CacheStats:
    """Empties the disk cache, but for tuning results unless asked. Returns what it removed."""
    return CacheStats(*_native.clear_cache(tuning_too))
