import gc
import weakref

import numpy as np
import pytest
from common import program_on, refused, saxpy_on


def two_steps(device):
    saxpy, x, y = saxpy_on(device)

    def steps(queue):
        queue.launch(saxpy, 4, 1, x, y, 4)
        saxpy(4, 10, x, y, 4, queue=queue)

    return device.record(steps), saxpy, x, y


def test_a_recording_runs_only_when_replayed(device):
    recording, saxpy, _, y = two_steps(device)
    assert y.read()[1] == 1
    recording.replay()
    device.queue().replay(device.record(lambda queue: queue.replay(recording)), times=2)
    assert y.read()[1] == 34 and recording.device is device
    assert recording.kernels == (saxpy, saxpy) and recording.launches_of(saxpy) == [0, 1]
    with refused("-1 times"):
        recording.replay(-1)


def test_changes_hold_for_later_replays_only(device):
    recording, saxpy, _, y = two_steps(device)
    hundreds = device.upload(np.full(4, 100, "f4"))
    expected = 1
    for change, added in [
        (lambda: None, 11),
        (lambda: recording.set(a=2), 4),
        (lambda: recording.set(1, a=0.5), 2.5),
        (lambda: recording.set(saxpy, a=3), 6),
        (lambda: recording.set(0, 0, np.float64(4)), 7),
        (lambda: recording.set("a", 1), 2),
        (lambda: recording.update([(0, "x", hundreds), (1, "n", 0)]), 100),
    ]:
        change()
        recording.replay()
        expected += added
    assert y.read()[1] == expected


def test_a_refused_change_changes_nothing(device):
    recording, _, x, y = two_steps(device)
    with refused("float* x", "float64"):
        recording.set(a=5, x=device.zeros(4, "f8"))
    with refused("uint n", "-1"):
        recording.set(0, a=5, n=-1)
    with refused("'dt'", code="not_found"):
        recording.set(a=5, dt=1)
    for where in (2, -1, program_on(device)["spin"]):
        with refused("no launch", code="not_found"):
            recording.set(where, a=5)
    with refused("set takes"):
        recording.set(0)
    with refused("int32"):
        recording.swap_buffers(x, device.zeros(4, "i4"))
    recording.replay()
    assert y.read()[1] == 12


def test_buffers_swap_and_pinned_memory_moves_in_each_replay(device):
    saxpy, x, y = saxpy_on(device)
    given, taken = device.allocate_host(4, "f4"), device.allocate_host(4, "f4")

    def step(queue):
        queue.write_async(x, given)
        queue.launch(saxpy, 4, 2, x, y, 4)
        queue.read_async(y, taken)

    recording = device.record(step)
    for value, expected in [(1, 3), (5, 11), (0, 5)]:
        given[:] = value
        recording.replay()
        device.finish()
        assert taken.tolist() == [expected] * 4
        recording.swap_buffers(x, y)
    with refused("pinned"):
        device.record(lambda queue: queue.read_async(y, np.zeros(4, "f4")))


def test_misuse_inside_the_callback_is_raised(device):
    saxpy, x, y = saxpy_on(device)
    with refused("Device.record"):
        device.record(lambda queue: saxpy(4, 1, x, y, 4))
    with refused("recording cannot"):
        device.record(lambda queue: queue.finish())
    with pytest.raises(ZeroDivisionError):
        device.record(lambda queue: 1 / 0)
    kept = []
    device.record(kept.append)
    with refused("has returned"):
        kept[0].launch(saxpy, 4, 1, x, y, 4)
    assert y.read().tolist() == [1] * 4


def test_a_recording_keeps_the_owners_of_wrapped_memory(opencl):
    saxpy, x, y = saxpy_on(opencl)

    def wrapped():
        owner = x.copy()
        return opencl.wrap_buffer(owner.native_handle, 4, "f4", owner=owner), weakref.ref(owner)

    buffers, owners = map(list, zip(wrapped(), wrapped(), strict=True))
    recording = opencl.record(lambda queue: queue.launch(saxpy, 4, 1, buffers.pop(0), y, 4))
    assert owners[0]() is not None
    recording.set(x=buffers.pop())
    recording.replay()
    assert owners[1]() is not None
    recording.set(x=x)
    opencl.finish()
    assert owners[1]() is None and y.read()[1] == 2
    del recording
    gc.collect()
    assert owners[0]() is None
