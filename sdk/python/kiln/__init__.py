"""Compiles, caches and runs kernels on CUDA, OpenCL and Vulkan.

>>> device = kiln.open_device()
>>> program = device.build(text_or_path, defines={"T": "float"})
>>> x, y = device.upload(np.arange(4, dtype="f4")), device.upload(np.ones(4, "f4"))
>>> program["saxpy"](4, 0.1, x, y, 4)  # The range, then the arguments.
>>> y.read()
"""

from . import _native
from ._algorithms import Operator, compact, exclusive_scan, inclusive_scan, reduce, sort
from ._buffer import Buffer
from ._bundle import Bundle, BundledProgram, TargetKernel, TargetProgram, build_for
from ._cache import (
    CacheEntry,
    CacheOptions,
    CacheStats,
    CacheVerification,
    cache_options,
    cache_stats,
    clear_cache,
    list_cache,
    prune_cache,
    set_cache_options,
    verify_cache,
)
from ._device import Device, open_device, wrap_device
from ._device_info import DeviceInfo, DeviceList, PoolStats, list_devices, load_plugin
from ._dtypes import vector
from ._errors import Error, ErrorCode
from ._images import Image, ImageSupport, Sampler, surface, texture
from ._kernel import Kernel
from ._log import set_log_callback, set_log_level, start_trace, stop_trace, trace, write_log
from ._parameter import Parameter
from ._program import Program
from ._queue import Event, Queue, elapsed
from ._range import LocalMemory, Range, at_least, local
from ._recording import Recording
from ._source import Source
from ._tuner import Candidate, Trial, TuningProgress, TuningResult, find_tuned, tune

__version__ = _native.version

__all__ = [
    "Buffer",
    "Bundle",
    "BundledProgram",
    "CacheEntry",
    "CacheOptions",
    "CacheStats",
    "CacheVerification",
    "Candidate",
    "Device",
    "DeviceInfo",
    "DeviceList",
    "Error",
    "ErrorCode",
    "Event",
    "Image",
    "ImageSupport",
    "Kernel",
    "LocalMemory",
    "Operator",
    "Parameter",
    "PoolStats",
    "Program",
    "Queue",
    "Range",
    "Recording",
    "Sampler",
    "Source",
    "TargetKernel",
    "TargetProgram",
    "Trial",
    "TuningProgress",
    "TuningResult",
    "at_least",
    "build_for",
    "cache_options",
    "cache_stats",
    "clear_cache",
    "compact",
    "elapsed",
    "exclusive_scan",
    "find_tuned",
    "inclusive_scan",
    "list_cache",
    "list_devices",
    "load_plugin",
    "local",
    "open_device",
    "prune_cache",
    "reduce",
    "set_cache_options",
    "set_log_callback",
    "set_log_level",
    "sort",
    "start_trace",
    "stop_trace",
    "surface",
    "texture",
    "trace",
    "tune",
    "vector",
    "verify_cache",
    "wrap_device",
    "write_log",
]
