"""Compiles, caches and runs kernels on CUDA, OpenCL and Vulkan.

>>> device = kiln.open_device()
>>> program = device.build(text_or_path, defines={"T": "float"})
>>> x, y = device.upload(np.arange(4, dtype="f4")), device.upload(np.ones(4, "f4"))
>>> program["saxpy"](4, 0.1, x, y, 4)  # The range, then the arguments.
>>> y.read()
"""

from . import _native
from ._buffer import Buffer
from ._device import Device, open_device, wrap_device
from ._device_info import DeviceInfo, DeviceList, PoolStats, list_devices, load_plugin
from ._dtypes import vector
from ._errors import Error, ErrorCode
from ._kernel import Kernel
from ._parameter import Parameter
from ._program import Program
from ._queue import Event, Queue, elapsed
from ._range import LocalMemory, Range, at_least, local
from ._recording import Recording
from ._source import Source

__version__ = _native.version

__all__ = [
    "Buffer",
    "Device",
    "DeviceInfo",
    "DeviceList",
    "Error",
    "ErrorCode",
    "Event",
    "Kernel",
    "LocalMemory",
    "Parameter",
    "PoolStats",
    "Program",
    "Queue",
    "Range",
    "Recording",
    "Source",
    "at_least",
    "elapsed",
    "list_devices",
    "load_plugin",
    "local",
    "open_device",
    "vector",
    "wrap_device",
]
