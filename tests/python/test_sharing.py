"""DLPack with real libraries. fake_cuda/test_dlpack.py has what needs no GPU."""

import gc
import os
import types

import numpy as np
import pytest

import kiln

# Or JAX takes most of the GPU from the other tests.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

N = 1 << 16
# Slow, so that work which failed to wait for it would come first.
SOURCE = """
kernel void add_late(global const float* x, global float* y, uint rounds) {
  uint state = 1;
  for (uint i = 0; i < rounds; ++i) state = (state ^ state >> 15) * 1664525u;
  if (state != 0) y[get_global_id(0)] += x[get_global_id(0)];
}"""
ROUNDS = 5_000_000


def copied_to_numpy(buffer):
    def export(*_, **asked):
        return buffer.__dlpack__(max_version=asked.get("max_version"), dl_device=(1, 0), copy=True)

    return np.from_dlpack(type("Copying", (), {"__dlpack__": staticmethod(export)})())


def test_numpy_reads_the_capsules(device):
    values = np.arange(24, dtype="i2").reshape(2, 3, 4)
    np.testing.assert_array_equal(copied_to_numpy(device.upload(values)[1]), values[1])
    padded = device.upload(values.astype("f4")).view(kiln.vector("f4", 3))
    np.testing.assert_array_equal(copied_to_numpy(padded)[:, :, 0], values[..., :3])


def test_a_buffer_is_never_copied_unasked(device):
    buffer = device.zeros(4, "f4")
    with pytest.raises((BufferError, RuntimeError), match="(?i)only the cuda|unsupported device"):
        np.from_dlpack(buffer)


def test_an_array_on_the_host_is_never_copied_unasked(device):
    array = np.ones(4, "f4")
    theirs = types.SimpleNamespace(
        __dlpack__=array.__dlpack__, __dlpack_device__=array.__dlpack_device__
    )
    kernel = device.build(SOURCE)[0]
    with pytest.raises(kiln.Error, match=r"parameter 0 \(float\* x\).*host's memory.*upload"):
        kernel(4, theirs, device.zeros(4, "f4"), 1)
    for given in (array, array.__dlpack__()):
        with pytest.raises(kiln.Error, match="host's memory"):
            device.from_dlpack(given)


def test_pinned_memory_is_shared_as_any_numpy_array(device):
    pinned = device.allocate_host(4, "f4")
    theirs, address = np.from_dlpack(pinned), pinned.ctypes.data
    device.upload(np.arange(4, dtype="f4")).read(pinned)
    del pinned
    gc.collect()
    assert (theirs.ctypes.data, theirs.tolist()) == (address, [0, 1, 2, 3])


class Torch:
    def __init__(self):
        self.library = pytest.importorskip("torch", reason="PyTorch is not installed")
        if not self.library.cuda.is_available():
            pytest.skip("this PyTorch has no CUDA")
        self.from_dlpack = self.library.from_dlpack

    def stream(self, side):
        return self.library.cuda.stream(self.library.cuda.Stream() if side else None)

    def full(self, value):
        return self.library.full((N,), float(value), device="cuda")

    def add_late(self, array, value):
        self.library.cuda._sleep(100_000_000)
        array += value

    def address(self, array):
        return array.data_ptr()

    def read(self, array):
        return (array + 0).cpu().numpy()


class Cupy:
    def __init__(self):
        self.library = pytest.importorskip("cupy", reason="CuPy is not installed")
        self.from_dlpack = self.library.from_dlpack
        self.sleep = self.library.RawKernel(
            'extern "C" __global__ void sleep() {'
            "  for (long long start = clock64(); clock64() - start < 100000000;) {}"
            "}",
            "sleep",
        )

    def stream(self, side):
        streams = self.library.cuda.Stream
        return streams(non_blocking=True) if side else streams.null

    def full(self, value):
        return self.library.full(N, value, "f4")

    def add_late(self, array, value):
        self.sleep((1,), (1,), ())
        array += value

    def address(self, array):
        return array.data.ptr

    def read(self, array):
        return (array + 0).get()


@pytest.fixture(params=[(Torch, False), (Torch, True), (Cupy, False), (Cupy, True)])
def theirs(request, cuda):
    """A library, on its default stream or another, with its kernels loaded: loading one waits for
    the whole device, and would hide a race."""
    library = request.param[0]()
    with library.stream(side=request.param[1]):
        array = library.full(0)
        library.add_late(array, 1)
        library.read(array)
        yield library


@pytest.fixture
def add_late(cuda):
    kernel, x = cuda.build(SOURCE)[0], cuda.zeros(1, "f4")
    kernel(1, x, x, 0)
    cuda.finish()
    return kernel


def test_their_arrays_are_arguments_in_order(theirs, add_late):
    x, y = theirs.full(1), theirs.full(10)
    for _ in range(2):
        theirs.add_late(x, 1)
        add_late(N, x, y, 0)
    assert (theirs.read(y) == 15).all(), "the kernel follows their work"
    add_late(N, x, y, ROUNDS)
    assert (theirs.read(y) == 18).all(), "their work follows the kernel"


def test_their_array_outlives_the_launch(theirs, add_late):
    y = add_late.device.zeros(N, "f4")
    x = theirs.full(3)
    address = theirs.address(x)
    add_late(N, x, y, ROUNDS)
    del x
    others = [theirs.full(-1) for _ in range(8)]
    assert address not in map(theirs.address, others)
    assert (y.read() == 3).all()


def test_they_share_a_buffer(theirs, add_late):
    device = add_late.device
    x, y = device.upload(np.ones(N, "f4")), device.zeros((2, N), "f4")[1]
    add_late(N, x, y, ROUNDS)
    array = theirs.from_dlpack(y)
    assert theirs.address(array) == y.native_handle + y.offset_bytes
    assert (theirs.read(array) == 1).all()
    theirs.add_late(array, 1)
    assert (y.read() == 2).all()
    add_late(N, x, y, ROUNDS)
    del y
    assert (theirs.read(array) == 3).all()


def test_an_imported_array_is_replayed_in_order(theirs, add_late):
    device, x, y = add_late.device, theirs.full(1), theirs.full(0)
    buffer = device.from_dlpack(x)
    assert buffer.native_handle == theirs.address(x)
    recording = device.record(lambda queue: queue.launch(add_late, N, buffer, y, ROUNDS))
    theirs.add_late(x, 1)
    recording.replay(2)
    assert (theirs.read(y) == 4).all()


def test_their_arrays_that_do_not_fit_are_refused(theirs, add_late):
    x = theirs.full(1)
    for wrong, message in [
        (x[::2], "not contiguous"),
        (x.reshape(256, -1).T, "not contiguous"),
        (x > 0, "bool"),
    ]:
        with pytest.raises(kiln.Error, match=rf"float\* x.*{message}"):
            add_late(4, wrong, x, 0)


def test_a_tensor_that_needs_gradients_is_refused(add_late):
    x = Torch().full(1).requires_grad_()
    with pytest.raises(kiln.Error, match=r"float\* x.*detach"):
        add_late(4, x, x.detach(), 0)


def test_jax_arrays_go_both_ways_in_order(add_late):
    jax = pytest.importorskip("jax", reason="JAX is not installed")
    if jax.default_backend() != "gpu":
        pytest.skip("this JAX has no CUDA")
    jnp = jax.numpy

    @jax.jit
    def twos(square):  # Each product of matrices of 1/4096 is the same matrix, and takes a while.
        product = jax.lax.fori_loop(0, 100, lambda _, so_far: so_far @ square, square)
        return jnp.round(product.reshape(-1)[:N] * 8192)

    square = jnp.full((4096, 4096), 1 / 4096, "float32")
    (twos(square) + 1).block_until_ready()
    y = add_late.device.zeros(N, "f4")
    add_late(N, twos(square), y, 0)
    assert (y.read() == 2).all()

    add_late(N, y, y, ROUNDS)
    array = jnp.from_dlpack(y)
    assert array.unsafe_buffer_pointer() == y.native_handle
    assert (np.asarray(array + 1) == 5).all()
