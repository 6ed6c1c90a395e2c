"""An open device."""

from __future__ import annotations

import functools
import os
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _host, _images, _native
from ._buffer import Buffer
from ._device_info import DeviceInfo, PoolStats
from ._dtypes import Array, ShapeLike, counts, layout
from ._errors import Error, choose
from ._program import Program
from ._queue import Queue
from ._recording import Recording, record
from ._sharing import Allocation, release_finished
from ._source import Folder, Source, SourceLike

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

    from ._dtypes import DTypeLike

# In the order of `kiln::DeviceFact`.
FACTS = (
    "vendor_id",
    "clock_megahertz",
    "cache_bytes",
    "cache_line_bytes",
    "error_correction",
    "timer_nanoseconds",
    "float_denormals",
    "sub_group_ballots",
    "pci_address",
    "group_registers",
    "copy_engines",
    "kernel_time_limit",
)

_devices: weakref.WeakValueDictionary[int, Device] = weakref.WeakValueDictionary()
_default_queues: weakref.WeakValueDictionary[int, Queue] = weakref.WeakValueDictionary()


@functools.cache
def builders(process: int) -> Executor:
    """The threads of `build_async`. A forked child needs its own."""
    from concurrent.futures import ThreadPoolExecutor  # Slow to import.

    return ThreadPoolExecutor(len(os.sched_getaffinity(0)), "kiln-build")


@_native.adopt
class Device(_native.Device):
    """A GPU or CPU, seen through one backend, from `open_device`. Threads may share it."""

    def _unique(self) -> Device:
        """The one object for the device that this handle is of."""
        return _devices.setdefault(_native.device_identity(self), self)

    @functools.cached_property
    def info(self) -> DeviceInfo:
        """Its name, limits and languages."""
        return DeviceInfo(*_native.device_info(self))

    @property
    def name(self) -> str:
        """As its driver gives it."""
        return self.info.name

    @property
    def selector(self) -> str:
        """What `open_device` takes for it, such as "cuda:0"."""
        return self.info.selector

    @property
    def backend(self) -> str:
        """Such as "cuda", "opencl" or "spirv"."""
        return self.info.backend

    @property
    def fp16(self) -> bool:
        """Whether OpenCL C kernels may compute with `half`."""
        return _native.device_fp16(self)

    def fact(self, which: str) -> int | None:
        """One of `kiln::DeviceFact`, such as "cache_bytes"; None where the backend does not say."""
        return _native.device_fact(self, choose("a fact", which, FACTS))

    def build(
        self,
        source: SourceLike,
        *,
        defines: Mapping[str, object] | None = None,
        include_folders: Folder | Iterable[Folder] = (),
        headers: Mapping[str, str] | None = None,
        options: str | Iterable[str] = (),
        name_expressions: str | Iterable[str] = (),
        debug: bool = False,
        checks: str | bool | None = None,
        name: str = "",
        language: str = "",
    ) -> Program:
        """Looks for a program in memory, then on disk, and then compiles it.

        A `str` is source text, and a `Path` is a file. `Source` describes the settings. If it does
        not compile, the `Error` holds the compiler's log.
        """
        recipe = Source(
            source,
            defines=defines,
            include_folders=include_folders,
            headers=headers,
            options=options,
            name_expressions=name_expressions,
            debug=debug,
            checks=checks,
            name=name,
            language=language,
        )
        return _native.build(self, recipe)

    def find_cached(self, source: SourceLike, **settings: Any) -> Program | None:
        """`build`, but it asks the caches alone."""
        return _native.find_cached(self, Source(source, **settings))

    def build_async(self, source: SourceLike, **settings: Any) -> Future[Program]:
        """`build` on a pool of threads, one for each core."""
        return builders(os.getpid()).submit(_native.build, self, Source(source, **settings))

    def build_all(self, sources: Iterable[SourceLike], **settings: Any) -> list[Program]:
        """Builds each source, on all cores. After they have all ended, raises the first failure."""
        return _native.build_all(self, each_source(sources, settings))

    def link(self, units: Iterable[SourceLike], **settings: Any) -> Program:
        """Builds one program from units of OpenCL C, each with its own macros and statics."""
        return _native.link(self, each_source(units, settings))

    def check_unit(self, unit: SourceLike, **settings: Any) -> str:
        """Compiles one unit of `link`, keeps nothing, and returns the warnings."""
        return _native.check_unit(self, Source(unit, **settings))

    def self_contained(self, source: SourceLike, **settings: Any) -> Source:
        """The same program with its defines and headers written in, so that it reads no file."""
        return _native.self_contained(self, Source(source, **settings))

    def clear_memory_cache(self) -> None:
        """Empties the memory cache. Programs that are in use stay valid."""
        _native.clear_memory_cache(self)

    def allocate(self, shape: ShapeLike, dtype: DTypeLike) -> Buffer:
        """An uninitialised buffer, from the device's pool."""
        full, element, nbytes = layout(shape, dtype)
        return Buffer._of(_native.allocate(self, nbytes), full, element, Allocation())

    empty = allocate

    def zeros(self, shape: ShapeLike, dtype: DTypeLike) -> Buffer:
        """A buffer of zeros."""
        buffer = self.allocate(shape, dtype)
        _native.fill(buffer, b"\0")
        return buffer

    def upload(self, values: Any, dtype: DTypeLike = None) -> Buffer:
        """A new buffer with the shape, dtype and values of `np.asarray(values, dtype)`, whatever
        its strides and byte order. Blocks."""
        array = _host.contiguous(values, dtype)
        buffer = self.allocate(array.shape, array.dtype)
        _native.write(buffer, array)
        return buffer

    def allocate_host(self, shape: ShapeLike, dtype: DTypeLike) -> Array:
        """An uninitialised NumPy array in pinned memory, whose transfers run at full speed and
        overlap kernels. Dropping it waits for the device's queues."""
        return _host.pinned(self, shape, dtype)

    def from_dlpack(self, array: object) -> Buffer:
        """A buffer on the memory of a PyTorch, CuPy or JAX array, or any other with `__dlpack__`,
        which it keeps alive. It needs CUDA and a contiguous array, and never copies. Kernels also
        take such arrays as they are."""
        from . import _dlpack

        return _dlpack.from_dlpack(self, array)

    def create_image(
        self,
        size: ShapeLike | Buffer,
        format: str = "rgba f32",
        *,
        kind: str | None = None,
        access: str = "read_write",
    ) -> _images.Image:
        """An uninitialised image of `width`, `(width, height)` or `(width, height, depth)` texels,
        or an image1d_buffer on a buffer's memory. See `Image` for the rest."""
        return _images.create(self, size, format, kind, access)

    def upload_image(
        self,
        values: Any,
        format: str | None = None,
        *,
        kind: str | None = None,
        access: str = "read_write",
    ) -> _images.Image:
        """A new image of an array of shape (height, width) or (height, width, channels), or of
        another `kind`. Integers of 8 or 16 bits need their format, which may be normalised."""
        return _images.upload(self, values, format, kind, access)

    def image_support(self, kind: str = "image2d") -> _images.ImageSupport:
        """The formats and the largest size of a kind of image."""
        return _images.support(self, kind)

    def pool_stats(self) -> PoolStats:
        """The state of the memory pool."""
        return PoolStats(*_native.pool_stats(self))

    def trim_pool(self, keep_bytes: int = 0) -> None:
        """Returns the pool's held memory to the driver, until at most so much remains."""
        _native.trim_pool(self, *counts("a size", keep_bytes))

    def set_pool_limit(self, nbytes: int) -> None:
        """Bounds what the pool holds; 0 turns it off. Default: an eighth of the memory."""
        _native.set_pool_limit(self, *counts("a size", nbytes))

    @functools.cached_property
    def _queue(self) -> Queue:
        return _default_queues.setdefault(
            _native.device_identity(self), _native.default_queue(self)
        )

    def queue(self) -> Queue:
        """The default queue, which calling a kernel uses."""
        return self._queue

    def create_queue(self) -> Queue:
        """A new queue, whose work may overlap that of the others."""
        return _native.create_queue(self)

    def finish(self) -> None:
        """Waits for every queue of this device."""
        _native.finish_device(self)
        release_finished()

    def record(self, commands: Callable[[Queue], object]) -> Recording:
        """Captures what `commands(queue)` gives that queue, without running it: launches, copies,
        fills, replays, and transfers of pinned memory. A command for another queue is refused."""
        if not callable(commands):
            raise Error(f"record takes a function of a queue, not a {type(commands).__name__}")
        return record(self, commands)

    @property
    def native_handle(self) -> int:
        """The `CUdevice`, `cl_device_id` or `VkPhysicalDevice`."""
        return _native.device_handle(self)

    @property
    def native_context(self) -> int:
        """The `CUcontext`, `cl_context` or `VkDevice`."""
        return _native.device_context(self)

    def wrap_buffer(
        self, handle: int, shape: ShapeLike, dtype: DTypeLike, *, owner: object = None
    ) -> Buffer:
        """A buffer on another library's `CUdeviceptr` or `cl_mem`, of this device's context. It
        keeps `owner` alive for as long as work may use the memory."""
        full, element, nbytes = layout(shape, dtype)
        memory = _native.wrap_buffer(self, checked_handle(handle), nbytes)
        return Buffer._of(memory, full, element, Allocation(owner))

    def wrap_queue(self, handle: int) -> Queue:
        """A queue on another library's `CUstream` or `cl_command_queue`, which must outlive it."""
        return _native.wrap_queue(self, checked_handle(handle))

    def __repr__(self) -> str:
        return f"<kiln.Device {self.selector}: {self.name}>"


def checked_handle(handle: int) -> int:
    if not (hasattr(handle, "__index__") and 0 <= handle < 2**64):
        raise Error(f"a native handle is an integer from 0 to 2**64 - 1, not {handle!r}")
    return handle


def each_source(sources: Iterable[SourceLike], settings: dict[str, Any]) -> list[Source]:
    if isinstance(sources, (str, bytes, os.PathLike, Source)):
        raise Error("a list of sources is needed here, not one source")
    return [Source(source, **settings) for source in sources]


def open_device(selector: str | DeviceInfo | None = None) -> Device:
    """Opens "BACKEND", "BACKEND:INDEX", "gpu" or "cpu"; by default $KILN_DEVICE, or else the best
    device. It never falls back to another backend. An open device is returned again."""
    name = selector.selector if isinstance(selector, DeviceInfo) else selector
    if not isinstance(name, str | None):
        raise Error(f"a device is chosen by a string such as 'cuda:0' or 'gpu', not by {name!r}")
    return _native.open_device(name or "")._unique()


def wrap_device(backend: str, native_device: int, native_context: int) -> Device:
    """A device on another library's `cl_context` or `CUcontext`, so that they can share memory."""
    handles = checked_handle(native_device), checked_handle(native_context)
    return _native.wrap_device(backend, *handles)._unique()
