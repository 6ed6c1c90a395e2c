"""The devices that there are, and what is known of each."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from . import _native
from ._source import Folder, path_bytes, several


class DeviceInfo(NamedTuple):
    """A device, seen through one backend. Sizes of memory are in bytes."""

    selector: str  # What `open_device` takes, such as "cuda:0".
    backend: str
    name: str
    driver: str
    uuid: str  # Equal for one device seen through several APIs; may be empty.
    target: str
    languages: tuple[str, ...]
    type: str  # "gpu", "integrated-gpu", "cpu" or "other".
    compute_units: int
    sub_group_size: int
    max_group_size: int
    max_group_extent: tuple[int, int, int]
    view_alignment: int  # A buffer argument starts at a multiple of so many bytes.
    fp64: bool
    int64_atomics: bool
    memory: int
    max_allocation: int
    local_memory: int

    @property
    def is_gpu(self) -> bool:
        """Whether it is a GPU, discrete or integrated."""
        return self.type.endswith("gpu")

    def __repr__(self) -> str:
        return f"<kiln.DeviceInfo {self.selector}: {self.name} ({self.type})>"


class DeviceList(list[DeviceInfo]):
    """Devices, best first. `unavailable` maps each backend that could not start to the reason."""

    unavailable: dict[str, str]


class PoolStats(NamedTuple):
    """A device's memory pool: the bytes in use, their peak, the bytes that are held for reuse, and
    how many allocations were served from those or went to the driver."""

    used_bytes: int
    peak_bytes: int
    held_bytes: int
    hits: int
    misses: int


def list_devices(backends: str | Iterable[str] | None = None) -> DeviceList:
    """Starts every backend that KILN_BACKENDS allows, or those named, and lists the devices."""
    found, unavailable = _native.list_devices(None if backends is None else several(backends))
    devices = DeviceList(DeviceInfo(*info) for info in found)
    devices.unavailable = unavailable
    return devices


def load_plugin(file: Folder) -> str:
    """Loads the plugin `kiln-NAME.so` in place of any other backend NAME, and returns NAME."""
    return _native.load_plugin(path_bytes(file))
