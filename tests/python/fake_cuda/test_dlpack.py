"""Sharing on CUDA, as the stand-in for the driver sees it. No kernel runs."""

import contextlib
import ctypes
import gc
import random
import sys
import threading
import types
import weakref

import fakes
import numpy as np
import pytest
from fakes import Array, Timeline, Unversioned, Versioned, consume, work

import kiln

SOURCE = """
kernel void add(global const float* x, global float* y) { y[get_global_id(0)] += *x; }
"""


@pytest.fixture
def add(cuda):
    assert cuda.name == "Fake"
    kernel = cuda.build(SOURCE, options="-cl-kernel-arg-info")["add"]
    cuda.finish()
    Timeline()
    return kernel


@pytest.fixture(params=["torch", "cupy"])
def known(request, monkeypatch):
    """The class of arrays of a library whose current stream Kiln can ask for."""

    class Known(Array):
        stream = 9

    def current(device):
        return types.SimpleNamespace(cuda_stream=Known.stream, ptr=Known.stream)

    if request.param == "torch":
        cuda = types.SimpleNamespace(is_initialized=lambda: True, current_stream=current)
        library = types.SimpleNamespace(Tensor=Known, cuda=cuda)
    else:
        cuda = types.SimpleNamespace(get_current_stream=current)
        library = types.SimpleNamespace(ndarray=Known, cuda=cuda)
    monkeypatch.setitem(sys.modules, request.param, library)
    return Known


@contextlib.contextmanager
def busy_gpu():
    fakes.driver.set_busy(True)
    try:
        yield
    finally:
        fakes.driver.set_busy(False)


def test_the_timeline_shows_streams_that_do_not_wait(add):
    x = add.device.allocate(4, "f4")
    work(9)
    add(4, x, x)
    work(9)
    assert Timeline().after == [set(), set(), {0}]


@pytest.mark.parametrize("stream", [0, 2, 9])
def test_a_launch_lies_between_their_work_and_does_not_block(add, known, stream):
    known.stream = stream
    x, y = known(), known()
    with busy_gpu():
        for queue in (None, add.device.queue()):
            work(stream)
            add(4, x, y=y, queue=queue)
        work(stream)
        timeline = Timeline()
    assert (len(timeline.after), timeline.is_serial, timeline.seen) == (5, True, set())


def test_a_launch_waits_for_a_library_that_hides_its_stream(add):
    x = Array()
    work(x.stream)
    add(4, x, x)
    work(x.stream)
    timeline = Timeline()
    assert len(timeline.after) == 3 and timeline.is_serial


def test_an_argument_is_kept_until_its_work_ends(add, known):
    x, y = known(), known()
    with busy_gpu():
        for _ in range(3):
            add(4, x, y)
        assert (x.loans, y.loans) == (3, 3)
    for _ in range(4):
        add(4, y, y)
    assert x.loans == 0, "later launches give back what has ended"
    add.device.finish()
    assert y.loans == 0


def test_giving_an_argument_back_does_not_wait_for_later_work(add, known):
    x, own = known(), add.device.allocate(4, "f4")
    with busy_gpu():
        add(4, x, x)
    fakes.driver.take_calls()
    add(4, own, own)
    add(4, known(), own)
    assert x.loans == 0 and b"finish" not in fakes.driver.take_calls()


@pytest.mark.parametrize("version", [None, (1, 0), (1, 3)])
def test_an_imported_array_is_the_same_memory(cuda, version):
    array = Array((2, 1, 3), strides=(3, 99, 1), byte_offset=32, version=version)
    buffer = cuda.from_dlpack(array)
    assert (buffer.shape, buffer.dtype) == ((2, 1, 3), np.float32)
    assert buffer.native_handle + buffer.offset_bytes == array.base + 32
    buffer.write(np.arange(6, dtype="f4"))
    assert array.bytes.view("f4").tolist() == [0, 1, 2, 3, 4, 5]

    view = buffer[1]
    del buffer
    assert array.loans == 1 and view.read().tolist() == [[3, 4, 5]]
    del view
    assert array.loans == 0


@pytest.mark.parametrize(
    "element, shape, dtype",
    [
        ((0, 8, 1), (), "i1"),
        ((1, 64, 1), (0, 3), "u8"),
        ((2, 16, 1), (3,), "f2"),
        ((5, 128, 1), (3,), "c16"),
        ((6, 8, 1), (3,), "?"),
        ((4, 16, 1), (3,), [("bfloat16", "u2")]),
        ((10, 8, 1), (3,), [("float8_e4m3fn", "u1")]),
    ],
)
def test_elements_go_both_ways(cuda, element, shape, dtype):
    buffer = cuda.from_dlpack(Array(shape, element))
    assert (buffer.shape, buffer.dtype) == (shape, np.dtype(dtype))
    capsule = buffer.__dlpack__()
    tensor = Unversioned.from_address(fakes.capsule_pointer(capsule, b"dltensor")).tensor
    assert (tensor.code, tensor.bits, tensor.lanes) == element
    assert tuple(tensor.shape[: tensor.ndim]) == shape


def test_lanes_become_an_axis(cuda):
    assert cuda.from_dlpack(Array((5,), (2, 32, 4))).shape == (5, 4)


def test_only_strides_of_c_order_are_taken(cuda):
    seeded = random.Random(18)
    for _ in range(200):
        whole = np.empty([seeded.randint(1, 3) for _ in range(3)], "f4")
        part = whole[tuple(slice(None, None, seeded.choice([1, 1, 2, -1])) for _ in range(3))]
        part = part.transpose(seeded.sample(range(3), 3))
        array = Array(part.shape, strides=tuple(stride // 4 for stride in part.strides))
        refused = pytest.raises(kiln.Error, match="not contiguous")
        with contextlib.nullcontext() if part.flags.c_contiguous else refused:
            assert cuda.from_dlpack(array).shape == part.shape


@pytest.mark.parametrize(
    "fields, message",
    [
        (dict(strides=(2,)), "not contiguous"),
        (dict(device=(1, 0)), "host's memory; device.upload"),
        (dict(device=(2, 1)), "on cuda:1, not on cuda:0"),
        (dict(device=(10, 0)), "device type 10"),
        (dict(element=(3, 64, 1)), "no element of DLPack's type 3"),
        (dict(element=(2, 64, 1)), "a buffer of float64"),
        (dict(element=(4, 16, 1)), "bfloat16"),
        (dict(flags=2), "gave a copy"),
        (dict(flags=1), "read-only"),
    ],
)
def test_an_array_that_does_not_fit_is_refused_and_given_back(add, fields, message):
    x, y = Array(), Array(**fields)
    with pytest.raises(kiln.Error, match=rf"parameter 1 \(float\* y\).*{message}"):
        add(4, x, y)
    gc.collect()
    add.device.finish()
    assert (x.loans, y.loans, Timeline().after) == (0, 0, [])


def test_a_capsule_serves_once_and_only_in_a_known_version(cuda):
    capsule = Array().__dlpack__(stream=1)
    assert cuda.from_dlpack(capsule).shape == (4,)
    with pytest.raises(BufferError, match="has been used"):
        cuda.from_dlpack(capsule)
    with pytest.raises(kiln.Error, match="version 2"):
        cuda.from_dlpack(Array(version=(2, 0)))
    with pytest.raises(kiln.Error, match="no __dlpack__"):
        cuda.from_dlpack([1.0])


def test_a_read_only_array_is_not_written(add):
    device, queue = add.device, add.device.queue()
    fixed, own = device.from_dlpack(Array(flags=1)), device.zeros(4, "f4")
    add(4, fixed, own)
    fixed.copy_to(own)
    for write in [
        lambda: add(4, own, fixed),
        lambda: fixed.write([1, 2, 3, 4]),
        lambda: fixed[1:].fill(0),
        lambda: own.copy_to(fixed),
        lambda: queue.copy(own, fixed),
        lambda: queue.fill(fixed, 0),
        lambda: queue.write_async(fixed, [1, 2, 3, 4]),
        lambda: device.create_image(1).copy_to(fixed),
        lambda: fixed.__dlpack__(),
    ]:
        with pytest.raises(kiln.Error, match="read-only"):
            write()
    capsule = fixed.__dlpack__(max_version=(1, 0))
    assert Versioned.from_address(fakes.capsule_pointer(capsule, Versioned.name)).flags == 1


@pytest.mark.parametrize("direction", ["imported", "exported"])
def test_every_use_of_a_shared_buffer_lies_between_their_work(add, known, direction):
    device, queue = add.device, add.device.create_queue()
    own = device.allocate(4, "f4")
    shared = device.from_dlpack(known()) if direction == "imported" else device.allocate(4, "f4")
    view = shared[:]
    recording = device.record(lambda queue: queue.launch(add, 4, own, view))
    add(4, own, view)
    if direction == "exported":
        shared.__dlpack__(stream=-1)
    for use in [
        lambda: add(4, own, view),
        lambda: queue.launch(add, 4, shared, own),
        lambda: queue.copy(own, view),
        lambda: queue.fill(view, 1),
        lambda: queue.read_async(view),
        lambda: queue.replay(recording),
        lambda: view.write([1, 2, 3, 4]),
        view.read,
    ]:
        for stream in (known.stream, 1):
            Timeline()
            work(stream)
            use()
            work(stream)
            timeline = Timeline()
            assert len(timeline.after) == 3 and timeline.is_serial


def test_any_queue_follows_the_work_that_was_pending_at_import(add):
    array, queue = Array(), add.device.create_queue()
    work(array.stream)
    buffer = add.device.from_dlpack(array)
    queue.launch(add, 4, buffer, buffer)
    assert Timeline().after == [set(), {0}]


def test_a_recording_keeps_their_arrays_and_orders_its_replays(add, known):
    x = known()
    recording = add.device.record(lambda queue: queue.launch(add, 4, x, x))
    work(x.stream)
    recording.replay()
    work(x.stream)
    timeline = Timeline()
    assert len(timeline.after) == 3 and timeline.is_serial and x.loans == 2
    del recording
    assert x.loans == 0
    with pytest.raises(kiln.Error, match="record device.from_dlpack"):
        add.device.record(lambda queue: queue.launch(add, 4, x, Array()))


@pytest.mark.parametrize("stream", [None, 1, 2, 9, -1])
def test_an_export_makes_their_stream_wait_and_does_not_block(add, stream):
    buffer, queue = add.device.allocate(4, "f4"), add.device.create_queue()
    with busy_gpu():
        queue.launch(add, 4, buffer, buffer)
        capsule = buffer.__dlpack__(stream=stream)
        work(1 if stream in (None, -1) else stream)
        timeline = Timeline()
    assert capsule and timeline.after == [set(), set() if stream == -1 else {0}]


@pytest.mark.parametrize("kind", [Unversioned, Versioned])
def test_an_export_is_the_same_memory_until_any_thread_gives_it_back(cuda, kind):
    view = cuda.upload(np.arange(12, dtype="i2").reshape(2, 2, 3))[1]
    assert view.__dlpack_device__() == (2, 0)
    managed = consume(view.__dlpack__(max_version=(1, 2) if kind is Versioned else None), kind)
    tensor = managed.tensor
    assert (tensor.shape[:2], tensor.strides[:2], tensor.device[:]) == ([2, 3], [3, 1], [2, 0])
    theirs = fakes.at_address(tensor.data + tensor.byte_offset, 12).view("i2")
    theirs[0] = -1
    assert view.read().tolist() == [[-1, 7, 8], [9, 10, 11]]

    gone = threading.Event()
    weakref.finalize(view, gone.set)
    del view
    assert not gone.is_set()
    # This thread waits for the other while it holds the GIL, as a library's own code may.
    thread, libc = ctypes.c_ulong(), ctypes.PyDLL(None)
    libc.pthread_create(ctypes.byref(thread), None, managed.deleter, ctypes.byref(managed))
    libc.pthread_join(thread, None)
    assert any(gone.wait(0.01) for _ in range(6000))


def test_a_capsule_that_nobody_takes_frees_its_buffer(cuda):
    buffer = cuda.zeros(4, "f4")
    capsule, alive = buffer.__dlpack__(max_version=(1, 0)), weakref.ref(buffer)
    del buffer
    assert alive() is not None
    del capsule
    assert alive() is None


def test_an_export_copies_only_when_told_to(cuda):
    buffer = cuda.upload(np.arange(4, dtype="f4"))
    for copy in (None, False):
        with pytest.raises(BufferError, match="makes a copy"):
            buffer.__dlpack__(dl_device=(1, 0), copy=copy)
    capsule = buffer.__dlpack__(max_version=(1, 0), copy=True)
    managed = Versioned.from_address(fakes.capsule_pointer(capsule, Versioned.name))
    assert managed.flags == 2 and managed.tensor.data != buffer.native_handle
    assert fakes.at_address(managed.tensor.data, 16).view("f4").tolist() == [0, 1, 2, 3]


def test_what_dlpack_cannot_describe_is_refused(cuda):
    with pytest.raises(BufferError, match="no element like"):
        cuda.zeros(2, [("a", "f4"), ("b", "i4")]).__dlpack__()
    with pytest.raises(BufferError, match="stream"):
        cuda.zeros(2, "f4").__dlpack__(stream="default")


def test_python_ends_cleanly_with_memory_shared_both_ways(run_python):
    ended = run_python(f"""
        import kiln
        from fake_cuda import fakes
        device = kiln.open_device("cuda")
        theirs, ours = device.from_dlpack(fakes.Array()), device.zeros(4, "f4")
        capsule, managed = ours.__dlpack__(), fakes.consume(ours.__dlpack__(), fakes.Unversioned)
        fakes.driver.set_busy(True)
        device.build({SOURCE!r})["add"](4, theirs, ours)
    """)
    assert (ended.returncode, ended.stderr) == (0, "")
