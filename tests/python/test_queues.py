import gc
import threading
import weakref

import numpy as np
from common import assert_same, program_on, refused, saxpy_on

import kiln


def test_an_event_orders_two_queues(device):
    saxpy, x, y = saxpy_on(device)
    first, second = device.create_queue(), device.create_queue()
    first.launch(program_on(device)["spin"], 64, device.zeros(1, "u4"), 50_000)
    first.fill(x, 3)
    second.wait(first.mark(flush=False))
    saxpy(4, 2, x, y, 4, queue=second)
    second.copy(y[:2], x)
    done = second.mark()
    done.wait()
    assert done.done() and x.read().tolist() == [7, 7, 3, 3]
    assert device.queue() is device.queue() and first.device is device


def test_a_read_waits_for_any_queue_that_has_the_buffer(device):
    saxpy, x, y = saxpy_on(device)
    queue = device.create_queue()
    for _ in range(50):
        queue.launch(saxpy, 4, 1, x, y, 4)
    assert y.read().tolist() == [1, 51, 101, 151]


def test_events_give_the_devices_time(device):
    spin, out, queue = program_on(device)["spin"], device.zeros(1, "u4"), device.queue()
    start = queue.mark()
    inner = queue.time(lambda: spin(64, out, 50_000))
    assert 0 < inner <= kiln.elapsed(start, queue.mark())


def test_pinned_arrays_move_in_the_background(device):
    queue, buffer = device.create_queue(), device.allocate((2, 3), "f4")
    source, target = device.allocate_host((2, 3), "f4"), device.allocate_host(6, "f4")
    source[:] = [[1, 2, 3], [4, 5, 6]]
    queue.write_async(buffer, source)
    queue.write_async(buffer, [8, 9], region=np.s_[:, 1])
    assert queue.read_async(buffer, target) is target
    corner = queue.read_async(buffer, region=np.s_[:, 1:])
    del source
    queue.finish()
    assert target.tolist() == [1, 8, 3, 4, 9, 6] and corner.tolist() == [[8, 3], [9, 6]]
    for shape, dtype in [(0, "f4"), ((), "f8"), ((2, 1), kiln.vector("i2", 3))]:
        pinned = device.allocate_host(shape, dtype)
        pinned[...] = 0
        assert_same(pinned, np.zeros(shape, dtype))
    with refused("not contiguous"):
        queue.read_async(buffer, np.zeros((3, 2), "f4").T)


def test_a_queued_transfer_keeps_its_array_until_it_is_over(device):
    queue, buffer = device.queue(), device.allocate(1 << 18, "i4")
    program_on(device)["spin"](64, device.zeros(1, "u4"), 50_000)
    array = np.arange(buffer.size, dtype="i4")
    watch = weakref.ref(array)
    queue.write_async(buffer, array)
    del array
    litter = np.full(buffer.size, -1, "i4")  # It would take the memory of a freed array.
    queue.finish()
    del litter
    gc.collect()
    assert watch() is None
    assert_same(buffer.read(), np.arange(buffer.size, dtype="i4"))


def test_wrong_operands_are_refused(any_device):
    queue, buffer = any_device.queue(), any_device.zeros((2, 3), "f4")
    for call, word in [
        (lambda: queue.copy(np.zeros(2), buffer), "ndarray"),
        (lambda: queue.copy(buffer, buffer, region=0, target_region=np.s_[:, 0]), "(2,)"),
        (lambda: queue.fill([0], 0), "list"),
        (lambda: queue.wait(queue), "kiln.Event"),
        (lambda: queue.replay(None), "kiln.Recording"),
    ]:
        with refused(word):
            call()


def test_threads_share_a_kernel_and_a_queue(device):
    results = []

    def work(a):
        saxpy, x, y = saxpy_on(device)
        for step in range(60):
            saxpy(4, a, x, y, 4)
            if step % 20 == 0:
                device.queue().finish()
        results.append(y.read()[1])

    program_on(device)
    threads = [threading.Thread(target=work, args=[a]) for a in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(results) == [1, 61, 121, 181]
